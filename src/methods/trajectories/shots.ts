// The counts and the classical outputs of a run's shots.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { keyRegisters } from '../../circuit/classical/execution.js';
import { KeyWriter, type ShotRecord } from '../../circuit/classical/shot-record.js';
import type { Readout } from '../../circuit/instruction.js';
import type { ProgressSink } from '../../control/progress.js';
import { sampleBatches } from '../../statevec/observe/sample.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { Counts } from '../shots/counts.js';
import { OutputTally } from '../shots/output-tally.js';
import { ShotRecorder, type AddShots } from '../shots/recorder.js';
import type { History } from './histories.js';

export class ShotCounter {
  readonly counts: Counts;
  readonly outputs: OutputTally;
  private readonly keyWords: number;

  constructor(
    private readonly circuit: CircuitData,
    private readonly state: ShardedState,
    private readonly stored: StoredQubits,
    /** The readout error of each qubit that has one. */
    private readonly readouts: ReadonlyMap<number, Readout>,
  ) {
    const writer = new KeyWriter(keyRegisters(circuit));
    this.counts = new Counts(writer);
    this.keyWords = writer.words;
    this.outputs = new OutputTally(circuit.outputs);
  }

  /** Draws the final measurements of the shots that share a history. */
  async add({ execution, shots, key }: History, report?: ProgressSink): Promise<void> {
    const { state, stored, readouts } = this;
    const { yieldIfBusy } = state.cancellation;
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
      let drawn = 0;
      for await (const indices of sampleBatches(state, shots, key)) {
        const isFirst = this.counts.size === 0;
        await tally.addIndices(indices, yieldIfBusy);
        if (isFirst) this.counts.checkRoomFor(shots);
        report?.((drawn += indices.length) / shots);
      }
    }
    for (const { record, shots } of variants.values()) {
      this.outputs.add(execution.outputsOf(record), shots);
      await yieldIfBusy();
    }
  }
}
