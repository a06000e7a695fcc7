// The counts and the classical outputs of a run's shots.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { keyRegisters, type Execution } from '../../circuit/classical/execution.js';
import { KeyWriter, type ShotRecord } from '../../circuit/classical/shot-record.js';
import type { ReadoutErrors } from '../../circuit/noise/attach.js';
import type { ProgressSink } from '../../control/progress.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { OutputCounts } from '../results.js';
import { Counts, type Yield } from './counts.js';
import { OutputTally } from './output-tally.js';
import { ShotRecorder, type AddShots } from './recorder.js';
import { misreadIndices } from './joint-readout.js';

/** The end of one history. */
export interface History {
  readonly execution: Execution;
  readonly shots: number;
  /** What to draw the final measurements and their readout errors with. */
  readonly key: number;
}

/** The stored index of each of a history's shots, in batches. */
export type Sampler = (shots: number, key: number) => AsyncIterable<Float64Array>;

export class ShotCounter {
  readonly counts: Counts;
  private readonly outputs: OutputTally;
  private readonly keyWords: number;

  constructor(
    private readonly circuit: CircuitData,
    private readonly stored: StoredQubits,
    private readonly errors: ReadoutErrors,
    private readonly sample: Sampler,
    private readonly rest: Yield,
  ) {
    const writer = new KeyWriter(keyRegisters(circuit));
    this.counts = new Counts(writer);
    this.keyWords = writer.words;
    this.outputs = new OutputTally(circuit.outputs);
  }

  /** Nothing may be added afterwards. */
  async finish(): Promise<[Counts, OutputCounts | undefined]> {
    return [await this.counts.finish(this.rest), this.outputs.finish()];
  }

  /** Draws the final measurements of the shots that share a history. */
  async add({ execution, shots, key }: History, report?: ProgressSink): Promise<void> {
    const { stored, rest } = this;
    const { readouts, jointReadouts } = this.errors;
    const template = execution.template(readouts);
    const variants = new Map<string, { record: ShotRecord; shots: number }>();
    const add: AddShots = (record, alike) => {
      this.counts.add(record, alike);
      if (this.circuit.outputs.length === 0) return;
      const variables = record.subarray(this.keyWords).join();
      if (!variants.has(variables)) variants.set(variables, { record: record.slice(), shots: 0 });
      variants.get(variables)!.shots += alike;
    };
    if (template.open.length === 0 && template.readouts.length === 0) {
      add(template.known, shots);
    } else {
      const tally = new ShotRecorder(template, stored, key, add);
      let [drawn, lots] = [0, 0];
      for await (const indices of this.sample(shots, key)) {
        for (const joint of jointReadouts)
          misreadIndices(indices, joint, stored.positionsOf(joint.qubits), key, lots++);
        const isFirst = this.counts.size === 0;
        await tally.addIndices(indices, rest);
        if (isFirst) this.counts.checkRoomFor(shots);
        report?.((drawn += indices.length) / shots);
      }
    }
    for (const { record, shots } of variants.values()) {
      this.outputs.add(execution.outputsOf(record), shots);
      await rest();
    }
  }
}
