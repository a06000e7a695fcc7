// The counts and the classical outputs of a run's shots.

import type { CircuitData } from '../circuit/circuit-data.js';
import { keyRegisters } from '../circuit/execution.js';
import type { Readout } from '../circuit/instruction.js';
import { wordsFor, type ShotRecord } from '../circuit/shot-record.js';
import type { Ending } from '../statevec/branching.js';
import { Counts } from '../statevec/counts.js';
import type { Engine } from '../statevec/engine.js';
import type { Report } from '../statevec/progress.js';
import type { StoredQubits } from '../statevec/stored-qubits.js';
import { Tally } from '../statevec/tally.js';

/** For each output, the shots by its value. */
export type OutputCounts = Record<string, Record<string, number>>;

export interface Counting {
  readonly engine: Engine;
  readonly stored: StoredQubits;
  /** The readout error of each qubit that has one. */
  readonly readouts?: ReadonlyMap<number, Readout>;
}

export class ShotCounter {
  readonly counts: Counts;
  readonly #keyWords: number;
  readonly #outputs: Map<string, number>[];

  constructor(
    private readonly circuit: CircuitData,
    private readonly counting: Counting,
  ) {
    const registers = keyRegisters(circuit);
    this.counts = new Counts(registers);
    this.#keyWords = wordsFor(registers.reduce((bits, { size }) => bits + size, 0));
    this.#outputs = circuit.outputs.map(() => new Map<string, number>());
  }

  /** Absent if the circuit has none. */
  get outputs(): OutputCounts | undefined {
    if (this.#outputs.length === 0) return undefined;
    const byValue = new Intl.Collator('en', { numeric: true });
    const inOrder = ([a]: [string, number], [b]: [string, number]) =>
      Number(a) - Number(b) || byValue.compare(a, b);
    return Object.fromEntries(
      this.circuit.outputs.map(({ name }, at) => [
        name,
        Object.fromEntries([...this.#outputs[at]].sort(inOrder)),
      ]),
    );
  }

  /** Draws the final measurements of the shots that share a history. */
  async add({ execution, shots, sampleKey, key }: Ending, report?: Report): Promise<void> {
    const { engine, stored, readouts } = this.counting;
    const { rest } = engine.brake;
    const template = execution.template(readouts);
    const variants = new Map<string, { record: ShotRecord; shots: number }>();
    const tally = new Tally(template, stored, key, (record, alike) => {
      this.counts.add(record, alike);
      if (this.#outputs.length === 0) return;
      const variables = record.subarray(this.#keyWords).join();
      if (!variants.has(variables)) variants.set(variables, { record: record.slice(), shots: 0 });
      variants.get(variables)!.shots += alike;
    });
    if (template.open.length === 0) {
      await tally.addGroups([0], [shots], rest);
    } else {
      let drawn = 0;
      for await (const indices of engine.sample(shots, sampleKey)) {
        const isFirst = this.counts.size === 0;
        await tally.addIndices(indices, rest);
        if (isFirst) this.counts.checkRoomFor(shots);
        report?.((drawn += indices.length) / shots);
      }
    }
    for (const { record, shots } of variants.values()) {
      execution.outputsOf(record).forEach((value, at) => {
        this.#outputs[at].set(value, (this.#outputs[at].get(value) ?? 0) + shots);
      });
      await rest();
    }
  }
}
