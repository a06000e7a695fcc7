import type { Output } from '../../circuit/circuit-data.js';
import type { OutputCounts } from '../results.js';

/** Counts the shots by the value of each of a program's classical outputs. */
export class OutputTally {
  private readonly shotsByValue: Map<string, number>[];

  constructor(private readonly outputs: readonly Output[]) {
    this.shotsByValue = outputs.map(() => new Map<string, number>());
  }

  /** Takes the text of each output. */
  add(values: readonly string[], shots: number): void {
    values.forEach((value, at) => {
      this.shotsByValue[at].set(value, (this.shotsByValue[at].get(value) ?? 0) + shots);
    });
  }

  /** Absent if the program has no outputs. */
  finish(): OutputCounts | undefined {
    if (this.outputs.length === 0) return undefined;
    const byValue = new Intl.Collator('en', { numeric: true });
    const inOrder = ([a]: [string, number], [b]: [string, number]) =>
      Number(a) - Number(b) || byValue.compare(a, b);
    return Object.fromEntries(
      this.outputs.map(({ name }, at) => [
        name,
        Object.fromEntries([...this.shotsByValue[at]].sort(inOrder)),
      ]),
    );
  }
}
