// Other simulators, each driven by a Python script that speaks the protocol of peers/protocol.py.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { gateMatrix, type Gate } from '#internal/circuit/gates.js';
import type { Placement } from '#internal/placement/types.js';
import type { Repeats } from './repeat.js';

export interface PeerRequest extends Repeats, Pick<Placement, 'precision' | 'threads'> {
  readonly qubits: number;
  readonly gates: readonly Gate[];
  readonly indices: readonly number[];
}

export interface PeerTiming {
  /** The median at the best fusion size. */
  readonly ms: number;
  readonly runs: number;
  readonly fusion: string;
  /** The shortest time of each size during the search. */
  readonly msByFusion: Readonly<Record<string, number>>;
}

export interface PeerGate extends Pick<Gate, 'params' | 'targets'> {
  readonly name: string;
  /** Row by row, as re, im, re, im, ... */
  readonly matrix: readonly number[];
  readonly controls: readonly number[];
}

type PeerAnswer = PeerTiming & { readonly amplitudes: readonly number[] };

const X: Gate = { kind: 'gate', name: 'x', params: [], targets: [], controls: [] };

const PEERS = {
  custatevec: { name: 'cuStateVec', backend: 'cuda', precisions: ['f32', 'f64'] },
  qsimcirq: { name: "Google's qsim", backend: 'cpu', precisions: ['f32'] },
  aer: { name: 'Qiskit Aer', backend: 'cpu', precisions: ['f32', 'f64'] },
};

export type PeerKey = keyof typeof PEERS;
export const PEER_KEYS = Object.keys(PEERS) as PeerKey[];

/** One process serves every circuit, so that a peer's libraries are loaded once. */
export class Peer {
  readonly name: string;
  private script: Script | undefined;

  constructor(
    private readonly key: PeerKey,
    private readonly python: string,
  ) {
    this.name = PEERS[key].name;
  }

  /** Rejects if this Python cannot load the simulator. */
  async start(): Promise<Script> {
    const script = startScript(this.python, `${this.key}_peer.py`);
    await script.readLine();
    return (this.script = script);
  }

  /** After a failure, the next call starts a new process. */
  async run(request: PeerRequest): Promise<PeerAnswer> {
    const script = this.script ?? (await this.start());
    script.writeLine(JSON.stringify({ ...request, gates: request.gates.flatMap(toPeerGates) }));
    try {
      return JSON.parse(await script.readLine()) as PeerAnswer;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    await this.script?.end();
    this.script = undefined;
  }
}

/** The peers for our kind of device, each in the first Python that has it. Notes any left out. */
export async function startPeers(
  keys: readonly PeerKey[],
  pythons: readonly string[],
  { backend, precision }: Placement,
): Promise<Peer[]> {
  const peers: Peer[] = [];
  for (const key of keys.filter(
    (key) => PEERS[key].backend === (backend === 'wasm' ? 'cpu' : backend),
  )) {
    try {
      if (!PEERS[key].precisions.includes(precision)) throw new Error(`it has no ${precision}`);
      peers.push(await startInAny(key, pythons));
    } catch (error) {
      console.error(`note: ${PEERS[key].name} is left out: ${(error as Error).message}`);
    }
  }
  return peers;
}

async function startInAny(key: PeerKey, pythons: readonly string[]): Promise<Peer> {
  const reasons = new Set<string>();
  for (const python of pythons) {
    const peer = new Peer(key, python);
    try {
      await peer.start();
      return peer;
    } catch (error) {
      reasons.add((error as Error).message);
    }
  }
  throw new Error([...reasons].join('; '));
}

/** A peer's gate has at least one target, and only closed controls. */
export function toPeerGates(gate: Gate): PeerGate[] {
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
  const phase: PeerGate = {
    name: 'unitary',
    params: [],
    matrix: diagonal,
    targets: [last ?? 0],
    controls,
  };
  return [...flips, phase, ...flips];
}

interface Script {
  writeLine(line: string): void;
  /** If the script has ended, rejects with the last line that it wrote to stderr. */
  readLine(): Promise<string>;
  end(): Promise<unknown>;
}

function startScript(python: string, file: string): Script {
  // This file runs from dist/benchmarks, and the scripts stay with the sources.
  const path = fileURLToPath(new URL(`../../benchmarks/peers/${file}`, import.meta.url));
  const child = spawn(python, [path]);
  let complaints = '';
  child.stderr.on('data', (chunk) => (complaints += String(chunk)));
  // A script that ends without reading is reported by `readLine`.
  child.stdin.on('error', () => undefined);
  const ended = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(message));
    child.on('close', (status, signal) => {
      resolve(complaints.trim().split('\n').at(-1) || `it ended with ${signal ?? status}`);
    });
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    writeLine: (line) => child.stdin.write(`${line}\n`),
    async readLine() {
      const line = await lines.next();
      if (line.done) throw new Error(await ended);
      return line.value;
    },
    end() {
      child.stdin.end();
      return ended;
    },
  };
}
