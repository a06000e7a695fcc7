// Turns the basis states that shots were drawn in into records, with their readout errors.

import { bitAt, flipBit } from '../../circuit/classical/shot-record.js';
import type {
  RecordTemplate,
  RecordedReadout,
  ShotRecord,
} from '../../circuit/classical/shot-record.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { Yield } from './counts.js';
import { RandomStream, readoutKey, type HistoryKey } from './random.js';

/** Indices are tallied in an array, and not sorted, if it has at most this many places for each. */
const MAX_PLACES_PER_SHOT = 8;
/** So many words and bits of records are handled between two rests. */
const WORK_AT_ONCE = 2 ** 17;

/** Takes so many shots with one record, which is good only during the call. */
export type AddShots = (record: ShotRecord, shots: number) => void;

/** Records the shots of one history, a batch of sampled indices at a time. */
export class ShotRecorder {
  private readonly open: readonly { bit: number; position: number }[];
  /** No readout error is more likely than this. */
  private readonly bound: number;
  private batch = 0;

  constructor(
    private readonly template: RecordTemplate,
    stored: StoredQubits,
    private readonly key: HistoryKey,
    private readonly add: AddShots,
  ) {
    this.open = template.open.flatMap(({ bit, qubit }) => {
      const position = stored.positionOf(qubit);
      return position === undefined ? [] : { bit, position };
    });
    this.bound = template.readouts.reduce(
      (most, { zeroToOne, oneToZero }) => Math.max(most, zeroToOne, oneToZero),
      0,
    );
  }

  /** Takes each shot's index. It may sort `indices`. */
  async addIndices(indices: Float64Array, rest: Yield): Promise<void> {
    const { different, shots } = distinct(indices);
    await this.addGroups(different, shots, rest);
  }

  /** Takes different indices, and the shots of each. */
  async addGroups(
    indices: readonly number[],
    shots: readonly number[],
    rest: Yield,
  ): Promise<void> {
    const { known, readouts } = this.template;
    const batch = this.batch++;
    const atOnce = Math.ceil(WORK_AT_ONCE / (8 + known.length + readouts.length));
    const record = known.slice();
    let added = 0;
    for (let at = 0, shown = 0; at < indices.length; shown = indices[at++]) {
      this.change(record, shown, indices[at]);
      if (readouts.length === 0) {
        this.add(record, shots[at]);
        if (++added % atOnce === 0) await rest();
        continue;
      }
      const draws = new RandomStream(readoutKey(this.key, batch, indices[at]), 0);
      const groups = [{ record: record.slice(), shots: shots[at], next: 0 }];
      for (let group; (group = groups.pop());) {
        this.misread(group, groups, draws);
        if (++added % atOnce === 0 || group.shots > atOnce) await rest();
      }
    }
  }

  /** Turns the record of one index into that of another. */
  private change(record: ShotRecord, from: number, to: number): void {
    // JavaScript's bit operators stop at 32 bits.
    const low = from ^ to;
    const high = Math.floor(from / 2 ** 32) ^ Math.floor(to / 2 ** 32);
    for (const { bit, position } of this.open) {
      record[bit >>> 5] ^= (((position < 32 ? low : high) >>> (position & 31)) & 1) << (bit & 31);
    }
  }

  /**
   * Draws the readout errors from `next` on for shots that have been read alike so far. Those with
   * a further error become groups of their own.
   */
  private misread(
    { record, shots, next }: AlikeShots,
    groups: AlikeShots[],
    draws: RandomStream,
  ): void {
    const { readouts } = this.template;
    const chanceOf = ({ bits, zeroToOne, oneToZero }: RecordedReadout) =>
      bitAt(record, bits[0]) ? oneToZero : zeroToOne;
    let [left, at] = [shots, next];
    for (; at < readouts.length && left > 1; at++) {
      const wrong = draws.successes(left, chanceOf(readouts[at]));
      if (wrong === 0) continue;
      left -= wrong;
      const copy = record.slice();
      for (const bit of readouts[at].bits) flipBit(copy, bit);
      groups.push({ record: copy, shots: wrong, next: at + 1 });
    }
    if (left === 0) return;
    // A lone shot skips from one candidate to the next, and keeps each with its share of the bound.
    for (; (at += draws.failures(this.bound)) < readouts.length; at++) {
      if (draws.uniform() * this.bound >= chanceOf(readouts[at])) continue;
      for (const bit of readouts[at].bits) flipBit(record, bit);
    }
    this.add(record, left);
  }
}

interface AlikeShots {
  readonly record: ShotRecord;
  readonly shots: number;
  /** The first readout error that has not been drawn for it. */
  readonly next: number;
}

/** The different indices in rising order, and how often each occurs. */
function distinct(indices: Float64Array): { different: number[]; shots: number[] } {
  const [different, shots]: number[][] = [[], []];
  let places = 0;
  for (let at = 0; at < indices.length; at++) places = Math.max(places, indices[at] + 1);
  if (places <= MAX_PLACES_PER_SHOT * indices.length) {
    const byIndex = new Uint32Array(places);
    for (let at = 0; at < indices.length; at++) byIndex[indices[at]]++;
    for (let index = 0; index < places; index++) {
      if (byIndex[index] === 0) continue;
      different.push(index);
      shots.push(byIndex[index]);
    }
    return { different, shots };
  }
  indices.sort();
  for (let first = 0, end = 1; first < indices.length; end++) {
    if (end < indices.length && indices[end] === indices[first]) continue;
    different.push(indices[first]);
    shots.push(end - first);
    first = end;
  }
  return { different, shots };
}
