import { splitFinalMeasurements } from '#internal/circuit/final-measurements.js';
import type { Placement } from '#internal/devices/placement-types.js';
import { Engine } from '#internal/statevec/engine.js';
import { denseCircuit } from './dense-state.js';
import { median } from './statistics.js';
import type { Workload } from './workloads.js';

export interface Measurement {
  readonly ms: number;
  readonly passes: number;
  readonly exchanges: number;
  /** Where the peers' states are compared with ours. */
  readonly indices: readonly number[];
  /** At those indices, from |0...0>, as re, im, re, im, ... */
  readonly amplitudes: readonly number[];
}

/**
 * The median wall time of a circuit on an allocated state, planning included. From |0...0> it
 * includes the reset. An untimed run from |0...0> comes first and gives the amplitudes.
 */
export async function measure(
  { qubits, gates }: Workload,
  placement: Placement,
  { runs, dense }: { runs: number; dense: boolean },
): Promise<Measurement> {
  const engine = await Engine.create(qubits, placement);
  try {
    await engine.apply(gates);
    // Sampled indices have large amplitudes, so the comparison is never one of zeros.
    const indices = [0, 1, 2 ** qubits - 1, ...(await engine.sampleIndices(13, 1))];
    const amplitudes = [...(await engine.amplitudes(indices))];

    const timed = [];
    for (let run = 0; run < runs; run++) {
      let startedAt = performance.now();
      await engine.reset();
      if (dense) {
        await engine.apply(splitFinalMeasurements(denseCircuit(qubits)).gates);
        startedAt = performance.now();
      }
      const before = { ...engine.stats };
      await engine.apply(gates);
      timed.push({
        ms: performance.now() - startedAt,
        passes: engine.stats.passes - before.passes,
        exchanges: engine.stats.exchanges - before.exchanges,
      });
    }
    return { ...timed[0], ms: median(timed.map(({ ms }) => ms)), indices, amplitudes };
  } finally {
    await engine.dispose();
  }
}
