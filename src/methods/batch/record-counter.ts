// Turns the records of a batch's shots into counts and classical outputs.

import { keyRegisters } from '../../circuit/classical/execution.js';
import { evaluate, type Leaf, type Variable } from '../../circuit/classical/expression.js';
import { KeyWriter, formatOutput } from '../../circuit/classical/shot-record.js';
import { bindingAt } from '../../circuit/parameters/points.js';
import type { ResultTable } from '../result-table.js';
import { Counts, type Yield } from '../shots/counts.js';
import { OutputTally } from '../shots/output-tally.js';
import type { Encoded } from './encode/statements.js';

/** The words before a record's key: its task, its point and its shots. Its variables follow the key. */
export const RECORD_HEAD = 3;

/** The shots so far of a point that is not finished. */
interface Open {
  readonly counts: Counts;
  /** By the values of the variables. */
  readonly variants: Map<string, { words: Uint32Array; shots: number }>;
}

export class RecordCounter {
  private readonly writer: KeyWriter;
  private readonly open = new Map<number, Open>();

  constructor(private readonly table: ResultTable) {
    this.writer = new KeyWriter(keyRegisters(table.request.circuit));
  }

  /** Takes the record from `first` up to `end`. */
  add(point: number, records: Uint32Array, first: number, end: number): void {
    let open = this.open.get(point);
    if (!open)
      this.open.set(point, (open = { counts: new Counts(this.writer), variants: new Map() }));
    const shots = records[first + 2];
    open.counts.add(records, shots, first + RECORD_HEAD);
    if (this.table.request.circuit.outputs.length === 0) return;
    const words = records.slice(first + RECORD_HEAD + this.writer.words, end);
    const variant = open.variants.get(words.join());
    if (variant) variant.shots += shots;
    else open.variants.set(words.join(), { words, shots });
  }

  checkRoomFor(point: number, shots: number): void {
    this.open.get(point)!.counts.checkRoomFor(shots);
  }

  async finish(point: number, { variables }: Encoded, rest: Yield): Promise<void> {
    const { circuit, points } = this.table.request;
    const { counts, variants } = this.open.get(point)!;
    this.open.delete(point);
    this.table.counts[point] = await counts.finish(rest);
    await rest();
    if (circuit.outputs.length === 0) return;
    const [tally, binding] = [new OutputTally(circuit.outputs), bindingAt(points, point)];
    for (const { words, shots } of variants.values()) {
      const numbers = new Float64Array(words.buffer);
      const values = new Map(
        variables.map(({ index, isReal }, at) => [
          index,
          isReal ? numbers[at] : BigInt(numbers[at]),
        ]),
      );
      const read = (leaf: Leaf) =>
        leaf.kind === 'parameter' ? binding.get(leaf.name)! : values.get((leaf as Variable).index)!;
      tally.add(
        circuit.outputs.map((output) =>
          formatOutput(
            output,
            output.parts.map((part) => evaluate(part, read)),
          ),
        ),
        shots,
      );
      await rest();
    }
    this.table.outputs[point] = tally.finish();
  }
}
