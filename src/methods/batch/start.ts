// The saved state that a batch starts from.

import type { Monitor } from '../../control/monitor.js';
import type { Precision } from '../../placement/precision.js';
import { readRange } from '../../statevec/access.js';
import { loadState, precisionOf } from '../../statevec/checkpoint/index.js';
import type { RunContext } from '../context.js';
import type { Workload } from './workload.js';

/** A length squared that is further from 1 is not rounding. */
const TOLERANCE = { f32: 1e-5, f64: 1e-12 };

/** The state must have each circuit's number of qubits. */
export function savedPrecision(path: string, workloads: readonly Workload[]): Precision {
  const widths = new Set(workloads.map(({ request }) => request.circuit.qubits));
  return Array.from(widths, (qubits) => precisionOf(path, qubits))[0];
}

/** Its amplitudes, or nothing if its length is not 1, which only the general method allows for. */
export async function readStart(
  path: string,
  qubits: number,
  precision: Precision,
  context: RunContext,
  monitor: Monitor,
): Promise<Float64Array | undefined> {
  const state = await context.allocate(qubits, { backend: 'cpu', mpi: 'off', threads: 1 }, monitor);
  try {
    await loadState(state, path);
    if (Math.abs(state.layout.norm ** 2 - 1) > TOLERANCE[precision]) return undefined;
    return (await readRange(state, 0, 2 ** qubits)) as Float64Array;
  } finally {
    await state.dispose();
  }
}
