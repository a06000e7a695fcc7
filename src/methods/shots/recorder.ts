// Turns the basis states that shots were drawn in into records, with their readout errors.

import { bitAt, flipBit } from '../../circuit/classical/shot-record.js';
import type { RecordTemplate, ShotRecord } from '../../circuit/classical/shot-record.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { Yield } from './counts.js';
import { generator } from './random.js';

/** Indices are tallied in an array, and not sorted, if it has at most this many places for each. */
const MAX_PLACES_PER_SHOT = 8;
/** So many words and bits of records are handled between two rests. */
const WORK_AT_ONCE = 2 ** 17;
/** As in native/kernels/random.hpp. */
const READOUT_LOT = 256;

/** Takes so many shots with one record, which is good only during the call. */
export type AddShots = (record: ShotRecord, shots: number) => void;

/** Records the shots of one history, a batch of sampled indices at a time. */
export class ShotRecorder {
  private readonly open: readonly { bit: number; position: number }[];
  /** No readout error is more likely than this. */
  private readonly bound: number;
  private lots = 0;

  constructor(
    private readonly template: RecordTemplate,
    stored: StoredQubits,
    private readonly key: number,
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

  /** Takes each shot's index, in the order drawn. It may change `indices`. */
  async addIndices(indices: Float64Array, rest: Yield): Promise<void> {
    const { different, shots } = distinct(await this.addMisread(indices, rest));
    const record = this.template.known.slice();
    const atOnce = Math.ceil(WORK_AT_ONCE / (8 + record.length));
    for (let at = 0, shown = 0; at < different.length; shown = different[at++]) {
      this.change(record, shown, different[at]);
      this.add(record, shots[at]);
      if ((at + 1) % atOnce === 0) await rest();
    }
  }

  /** Records the shots that may have a readout error, and gives the indices of the others. */
  private async addMisread(indices: Float64Array, rest: Yield): Promise<Float64Array> {
    if (this.bound === 0) return indices;
    const { known, readouts } = this.template;
    const record = known.slice();
    let [kept, work] = [0, 0];
    for (let first = 0; first < indices.length; first += READOUT_LOT) {
      const shots = Math.min(READOUT_LOT, indices.length - first);
      const rows = generator().readoutCandidates(
        this.key,
        this.lots++,
        shots * readouts.length,
        this.bound,
      );
      for (let shot = 0, at = 0; shot < shots; shot++) {
        const start = shot * readouts.length;
        const isOwn = () => at < rows.length && rows[at] < start + readouts.length;
        if (!isOwn()) {
          indices[kept++] = indices[first + shot];
          continue;
        }
        record.set(known);
        this.change(record, 0, indices[first + shot]);
        for (; isOwn(); at += 2) {
          const { bits, zeroToOne, oneToZero } = readouts[rows[at] - start];
          if (rows[at + 1] >= (bitAt(record, bits[0]) ? oneToZero : zeroToOne)) continue;
          for (const bit of bits) flipBit(record, bit);
        }
        this.add(record, 1);
      }
      if ((work += shots + rows.length * (8 + known.length)) < WORK_AT_ONCE) continue;
      work = 0;
      await rest();
    }
    return indices.subarray(0, kept);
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
