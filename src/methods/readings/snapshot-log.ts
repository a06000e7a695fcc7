import type { SnapshotVisit } from '../../circuit/classical/execution.js';
import { NO_READINGS, type Readings } from '../../circuit/readings/readings.js';
import { ArgumentError, LimitError } from '../../errors.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { describeValue } from '../../wording.js';
import type { SnapshotResult } from '../results.js';
import type { Yield } from '../shots/counts.js';
import { ReadingMeans, type Spread, type StateReader } from './means.js';

/** The most numbers in all the snapshots of a point. More could exhaust the heap. */
const MAX_NUMBERS = 2 ** 24;

/** The snapshots of one point. */
export class SnapshotLog {
  private readonly entries = new Map<string, { means: ReadingMeans; spread: Spread }[]>();
  private numbers = 0;

  /** `total` is the weight of all the histories together. */
  constructor(
    private readonly stored: StoredQubits,
    private readonly total: number,
    private readonly rest: Yield,
  ) {}

  /** `spread` is that of the histories so far. */
  async add(
    { snapshot, earlier }: SnapshotVisit,
    reader: StateReader,
    weight: number,
    spread: Spread,
  ): Promise<void> {
    const { label, readings = NO_READINGS } = snapshot;
    const name = `the snapshot ${describeValue(label)}`;
    if (readings.amplitudes && spread !== 'none') {
      throw new ArgumentError(
        `${name} takes amplitudes, which need one state vector, but ${spread === 'exact' ? 'the state is a density matrix' : 'the shots branch before it'}.\n  Take its \`densityMatrix\` or \`probabilities\` instead.`,
      );
    }
    const entries = this.entries.get(label) ?? [];
    this.entries.set(label, entries);
    if (earlier === entries.length) {
      checkNumbers((this.numbers += numbersOf(readings, weight === this.total)), label);
      entries.push({ means: new ReadingMeans(readings, this.stored, this.rest), spread });
    }
    const { means } = entries[earlier];
    if (means.readings !== readings && textOf(means.readings) !== textOf(readings)) {
      throw new ArgumentError(
        `${name} takes other outputs in some shots than in others. Give each its own label.`,
      );
    }
    await means.add(reader, weight, weight === this.total);
  }

  async finish(): Promise<Record<string, SnapshotResult[]>> {
    const labels: [string, SnapshotResult[]][] = [];
    for (const [label, entries] of this.entries) {
      const results = [];
      for (const { means, spread } of entries)
        results.push({ ...(await means.finish(spread)), share: means.weight / this.total });
      labels.push([label, results]);
    }
    return Object.fromEntries(labels);
  }
}

export function checkNumbers(numbers: number, label: string): void {
  if (numbers <= MAX_NUMBERS) return;
  throw new LimitError(
    `with the snapshot ${describeValue(label)}, the snapshots pass the limit of 2^24 numbers.\n  Take fewer of them, or read fewer qubits.`,
  );
}

export function numbersOf(
  { amplitudes = [], probabilities, observables, densityMatrix, entropy = [] }: Readings,
  isOnly: boolean,
): number {
  // The entropy of a mean keeps its matrix until the end, outside the heap.
  const kept = isOnly ? 0 : 4 ** Math.min(entropy.length, 11) / 16;
  const entries =
    (probabilities ? 2 ** probabilities.length : 0) +
    (densityMatrix ? 2 * 4 ** densityMatrix.length : 0);
  return 16 + 3 * amplitudes.length + 2 * observables.length + entries + kept;
}

function textOf(readings: Readings): string {
  return JSON.stringify({ ...readings, amplitudes: readings.amplitudes?.join() });
}
