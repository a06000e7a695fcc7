// The counts and the classical outputs of a run's shots.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { keyRegisters } from '../../circuit/classical/execution.js';
import { wordsFor, type ShotRecord } from '../../circuit/classical/shot-record.js';
import type { Readout } from '../../circuit/instruction.js';
import type { ProgressSink } from '../../control/progress.js';
import { sampleBatches } from '../../statevec/observe/sample.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { OutputCounts } from '../method.js';
import { Counts } from '../shots/counts.js';
import { ShotRecorder } from '../shots/recorder.js';
import type { History } from './histories.js';

export class ShotCounter {
  readonly counts: Counts;
  private readonly keyWords: number;
  private readonly shotsByValue: Map<string, number>[];

  constructor(
    private readonly circuit: CircuitData,
    private readonly state: ShardedState,
    private readonly stored: StoredQubits,
    /** The readout error of each qubit that has one. */
    private readonly readouts: ReadonlyMap<number, Readout>,
  ) {
    const registers = keyRegisters(circuit);
    this.counts = new Counts(registers);
    this.keyWords = wordsFor(registers.reduce((bits, { size }) => bits + size, 0));
    this.shotsByValue = circuit.outputs.map(() => new Map<string, number>());
  }

  /** Absent if the circuit has none. */
  get outputs(): OutputCounts | undefined {
    if (this.shotsByValue.length === 0) return undefined;
    const byValue = new Intl.Collator('en', { numeric: true });
    const inOrder = ([a]: [string, number], [b]: [string, number]) =>
      Number(a) - Number(b) || byValue.compare(a, b);
    return Object.fromEntries(
      this.circuit.outputs.map(({ name }, at) => [
        name,
        Object.fromEntries([...this.shotsByValue[at]].sort(inOrder)),
      ]),
    );
  }

  /** Draws the final measurements of the shots that share a history. */
  async add({ execution, shots, sampleKey, key }: History, report?: ProgressSink): Promise<void> {
    const { state, stored, readouts } = this;
    const { yieldIfBusy } = state.cancellation;
    const template = execution.template(readouts);
    const variants = new Map<string, { record: ShotRecord; shots: number }>();
    const tally = new ShotRecorder(template, stored, key, (record, alike) => {
      this.counts.add(record, alike);
      if (this.shotsByValue.length === 0) return;
      const variables = record.subarray(this.keyWords).join();
      if (!variants.has(variables)) variants.set(variables, { record: record.slice(), shots: 0 });
      variants.get(variables)!.shots += alike;
    });
    if (template.open.length === 0) {
      await tally.addGroups([0], [shots], yieldIfBusy);
    } else {
      let drawn = 0;
      for await (const indices of sampleBatches(state, shots, sampleKey)) {
        const isFirst = this.counts.size === 0;
        await tally.addIndices(indices, yieldIfBusy);
        if (isFirst) this.counts.checkRoomFor(shots);
        report?.((drawn += indices.length) / shots);
      }
    }
    for (const { record, shots } of variants.values()) {
      execution.outputsOf(record).forEach((value, at) => {
        this.shotsByValue[at].set(value, (this.shotsByValue[at].get(value) ?? 0) + shots);
      });
      await yieldIfBusy();
    }
  }
}
