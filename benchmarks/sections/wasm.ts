// The circuits on one thread of WebAssembly, beside the native kernels and npm's quantum-circuit.

import { formatTable } from '#internal/cli/format/table.js';
import { wasmSystem } from '#internal/platform/wasm-in-node.js';
import { findMismatch } from '../cross-check.js';
import { measure, probeAmplitudes } from '../measure.js';
import { loadQuantumCircuit, type PeerRun } from '../peers/quantum-circuit.js';
import { geometricMean } from '../statistics.js';
import { formatMs, reportFault, type Section } from './section.js';

/** A circuit of 20 qubits would take the peer many minutes. */
const PEER_LIMIT_MS = 20_000;

interface WasmRow {
  readonly circuit: string;
  readonly nativeMs: number;
  readonly wasmMs: number;
  /** In f64, which is all that it has. `done` is below 1 if it was stopped. */
  readonly peer?: { readonly ms: number; readonly done: number };
}

export const wasm: Section<WasmRow> = {
  async *measure(settings) {
    if (!wasmSystem().isBuilt)
      return console.error('note: the section wasm is left out: run npm run build:wasm');
    const runPeer = settings.peers.length > 0 ? findPeer() : undefined;
    for (const workload of settings.workloads(settings.qubits)) {
      const { name, qubits, gates } = workload;
      const native = await settings.placeWith(qubits, { backend: 'cpu', threads: 1 });
      const own = await settings.placeWith(qubits, { backend: 'wasm', threads: 1 });
      const nativeMs = (await measure(workload, 'zero', native, settings)).ms;
      const wasmMs = (await measure(workload, 'zero', own, settings)).ms;
      const peer = runPeer?.(qubits, gates, PEER_LIMIT_MS);
      if (peer?.done === 1) {
        const { indices, amplitudes } = await probeAmplitudes(workload, own);
        const mismatch = findMismatch(indices, amplitudes, peer.amplitudes(indices), own.precision);
        if (mismatch) reportFault(`${name} disagrees with quantum-circuit: ${mismatch}`);
      }
      yield { circuit: name, nativeMs, wasmMs, peer: peer && { ms: peer.ms, done: peer.done } };
    }
  },
  format(rows) {
    const slowDown = ({ wasmMs, nativeMs }: WasmRow) => wasmMs / nativeMs;
    const peerCells = ({ peer, wasmMs }: WasmRow) => {
      if (!peer) return ['', '', ''];
      const over = peer.done < 1 ? 'over ' : '';
      return [
        over + formatMs(peer.ms),
        `${Math.floor(100 * peer.done)}%`,
        over + (peer.ms / wasmMs).toFixed(0),
      ];
    };
    const table = formatTable([
      [
        'circuit',
        'native ms',
        'wasm ms',
        'over native',
        'quantum-circuit ms',
        'gates done',
        'speed-up',
      ],
      ...rows.map((row) => [
        row.circuit,
        ...[row.nativeMs, row.wasmMs].map(formatMs),
        slowDown(row).toFixed(2),
        ...peerCells(row),
      ]),
      ['geometric mean', '', '', geometricMean(rows.map(slowDown)).toFixed(2), '', '', ''],
    ]);
    return `WebAssembly on one thread\n${table}`;
  },
};

function findPeer(): PeerRun | undefined {
  try {
    return loadQuantumCircuit();
  } catch {
    console.error('note: quantum-circuit is left out: npm install --no-save quantum-circuit');
    return undefined;
  }
}
