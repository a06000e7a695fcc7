import type { KeyReading } from '../circuit/shot-memory.js';
import type { Ending } from '../statevec/branching.js';
import { forEachIndex, type Counts } from '../statevec/counts.js';
import type { Engine } from '../statevec/engine.js';
import { readoutKey } from '../statevec/history.js';
import type { Report } from '../statevec/progress.js';
import type { StoredQubits } from '../statevec/stored-qubits.js';
import { misread } from './readout.js';

export interface Counting {
  readonly engine: Engine;
  readonly stored: StoredQubits;
  /** The readout errors of a circuit that measures nothing, and so is sampled on all its qubits. */
  readonly qubitReadings?: readonly KeyReading[];
}

/** Draws the final measurements of the shots that share a history. */
export async function countShots(
  { execution, shots, sampleKey, key }: Ending,
  counts: Counts,
  { engine, stored, qubitReadings = [] }: Counting,
  report?: Report,
): Promise<void> {
  const readings = execution.samplesAllQubits ? qubitReadings : execution.finalReadings;
  let batch = 0;
  let drawn = 0;
  const add = (index: number, alike: number) => {
    const trueKey = execution.keyOf(stored.bitsOf(index));
    if (readings.length === 0) counts.add(trueKey, alike);
    else misread(trueKey, alike, readings, readoutKey(key, batch, index), counts);
  };
  if (!execution.samplesAllQubits && execution.finalQubits.length === 0) return add(0, shots);
  for await (const indices of engine.sample(shots, sampleKey)) {
    await forEachIndex(indices, add, engine.brake.rest);
    batch++;
    report?.((drawn += indices.length) / shots);
  }
}
