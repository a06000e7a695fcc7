import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Gate } from '#internal/circuit/gate.js';
import { gateMatrix } from '#internal/circuit/gates.js';
import type { Placement } from '#internal/devices/placement-types.js';

/** Another simulator, driven by a Python script that speaks the protocol of peers/protocol.py. */
export interface Peer {
  readonly name: string;
  readonly python: string;
  readonly script: string;
}

export interface PeerRequest extends Pick<Placement, 'precision' | 'threads'> {
  readonly qubits: number;
  readonly gates: readonly Gate[];
  readonly runs: number;
  readonly indices: readonly number[];
}

export interface PeerResult {
  /** The median at the best fusion size. */
  readonly ms: number;
  readonly msByFusion: Readonly<Record<string, number>>;
  readonly amplitudes: readonly number[];
}

const X: Gate = { kind: 'gate', name: 'x', params: [], targets: [], controls: [] };

const PEERS = [
  { name: 'cuStateVec', script: 'custatevec_peer.py', backend: 'cuda', precisions: ['f32', 'f64'] },
  { name: "Google's qsim", script: 'qsimcirq_peer.py', backend: 'cpu', precisions: ['f32'] },
];

/** The peers that run on our kind of device in our precision, and why any of them cannot. */
export async function findPeers(
  { backend, precision }: Placement,
  python: string,
): Promise<{ peers: Peer[]; notices: string[] }> {
  const peers: Peer[] = [];
  const notices: string[] = [];
  for (const { name, script, precisions } of PEERS.filter((peer) => peer.backend === backend)) {
    const peer = { name, python, script };
    try {
      if (!precisions.includes(precision)) throw new Error(`it has no ${precision}`);
      await runScript(peer, '');
      peers.push(peer);
    } catch (error) {
      notices.push(`${name} is left out: ${(error as Error).message.split('\n').at(-1)}`);
    }
  }
  return { peers, notices };
}

export async function runPeer(peer: Peer, request: PeerRequest): Promise<PeerResult> {
  const line = JSON.stringify({ ...request, gates: request.gates.flatMap(toPeerGates) });
  return JSON.parse(await runScript(peer, `${line}\n`)) as PeerResult;
}

/** A peer's gate has at least one target, and only closed controls. */
function toPeerGates(gate: Gate): object[] {
  const { name, params, targets } = gate;
  const controls = gate.controls.map(({ qubit }) => qubit);
  const matrix = [...gateMatrix(gate)];
  const flips = gate.controls
    .filter(({ value }) => value === 0)
    .flatMap(({ qubit }) => toPeerGates({ ...X, targets: [qubit] }));
  if (targets.length > 0) return [...flips, { name, params, matrix, targets, controls }, ...flips];

  // A phase acts on the half where its last control is 1, or else on both halves of any qubit.
  const last = controls.pop();
  const diagonal = [...(last === undefined ? matrix : [1, 0]), 0, 0, 0, 0, ...matrix];
  const phase = { name: 'unitary', params: [], matrix: diagonal, targets: [last ?? 0], controls };
  return [...flips, phase, ...flips];
}

function runScript({ python, script }: Peer, input: string): Promise<string> {
  // This file runs from dist/benchmarks, and the scripts stay with the sources.
  const path = fileURLToPath(new URL(`../../benchmarks/peers/${script}`, import.meta.url));
  return new Promise((resolve, reject) => {
    const child = execFile(python, [path], (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim() || error.message.trim(), { cause: error }));
      else resolve(stdout);
    });
    // A script that ends without reading has already been reported above.
    child.stdin?.on('error', () => undefined).end(input);
  });
}
