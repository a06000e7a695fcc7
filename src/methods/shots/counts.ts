import type { KeyWriter, ShotRecord } from '../../circuit/classical/shot-record.js';
import { LimitError } from '../../errors.js';
import { plural } from '../../wording.js';

/** JavaScript objects become too slow to use at 2^23 properties. */
const MAX_KEYS = 8_000_000;
/** The characters of all the keys together. More could exhaust the heap. */
const MAX_KEY_CHARACTERS = 2 ** 30;
/** V8 hashes a longer string by its length alone, so each new key is compared with all the others. */
const MAX_HASHED_LENGTH = 16_383;
/** So many words or characters are handled between two rests. */
const WORK_AT_ONCE = 2 ** 17;
/** Fewer records than this are sorted by comparison, and more by their next byte. */
const MIN_RADIX_SORTED = 64;

/** Lets the event loop turn, and rejects if the work is to stop. */
export type Yield = () => Promise<void>;

/** Outcomes in the order of their keys, and the shots of each. */
export interface Histogram {
  readonly size: number;
  keyAt(at: number): string;
  shotsAt(at: number): number;
}

export function histogramOf(
  entries: readonly (readonly [key: string, shots: number])[],
): Histogram {
  return { size: entries.length, keyAt: (at) => entries[at][0], shotsAt: (at) => entries[at][1] };
}

export async function toObject(histogram: Histogram, rest: Yield): Promise<Record<string, number>> {
  const { length } = histogram.keyAt(0);
  const atOnce = length > MAX_HASHED_LENGTH ? 1 : Math.ceil(WORK_AT_ONCE / length);
  const counts: Record<string, number> = {};
  for (let at = 0; at < histogram.size; at++) {
    counts[histogram.keyAt(at)] = histogram.shotsAt(at);
    if ((at + 1) % atOnce === 0) await rest();
  }
  return counts;
}

/** Shots by outcome. Outcomes stay packed as records until a caller wants their keys. */
export class Counts implements Histogram {
  /** The number of different outcomes. */
  size = 0;
  private readonly words: number;
  private readonly limit: number;
  private records: Uint32Array;
  private shots = new Uint32Array(16);
  /** A hash table of positions plus 1. There is none for as long as records come in rising order. */
  private table: Uint32Array | undefined;
  /** The positions in the order of their keys, if they did not come so. */
  private order: Uint32Array | undefined;

  constructor(private readonly writer: KeyWriter) {
    this.words = this.writer.words;
    this.limit = Math.min(MAX_KEYS, Math.floor(MAX_KEY_CHARACTERS / this.writer.length));
    this.records = new Uint32Array(this.shots.length * this.words);
  }

  /** Takes the key that starts at word `first`. Other words are ignored. */
  add(record: ShotRecord, shots: number, first = 0): void {
    if (!this.table && (this.size === 0 || this.compare(record, first, this.size - 1) > 0)) {
      return this.append(record, first, shots);
    }
    if (!this.table || 2 * this.size > this.table.length) this.table = this.newTable();
    const slot = this.slotOf(this.table, record, first);
    if (this.table[slot] > 0) {
      this.shots[this.table[slot] - 1] += shots;
    } else {
      this.append(record, first, shots);
      this.table[slot] = this.size;
    }
  }

  /**
   * Refuses early if the shots so far, which were drawn alike, show that `total` of them must pass
   * the limit. Among distributions in which two shots agree as often, the even one has the fewest
   * outcomes. The margins make a wrong refusal far less likely than a fault of the hardware.
   */
  checkRoomFor(total: number): void {
    if (total <= this.limit) return;
    let [drawn, pairs] = [0, 0];
    for (const shots of this.shots.subarray(0, this.size)) {
      drawn += shots;
      pairs += (shots * (shots - 1)) / 2;
    }
    const outcomes = (drawn * (drawn - 1)) / 2 / (pairs + 10 * Math.sqrt(pairs) + 100);
    if (-outcomes * Math.expm1(-total / outcomes) > 1.05 * this.limit) throw this.tooManyKeys();
  }

  /** Puts the outcomes in the order of their keys. Nothing may be added afterwards. */
  async finish(rest: Yield): Promise<this> {
    if (this.table) this.order = await this.sort(rest);
    this.table = undefined;
    return this;
  }

  /** All that it holds, for ranks to compare. */
  get bytes(): Uint32Array[] {
    return [this.records, this.shots];
  }

  keyAt(at: number): string {
    return this.writer.keyOf(this.records, (this.order?.[at] ?? at) * this.words);
  }

  shotsAt(at: number): number {
    return this.shots[this.order?.[at] ?? at];
  }

  private tooManyKeys(): LimitError {
    const kind =
      this.limit < MAX_KEYS ? ` for keys of ${plural(this.writer.length, 'character')}` : '';
    return new LimitError(
      `the shots have more different outcomes than the limit of ${this.limit}${kind}.\n` +
        "  Ask for fewer shots, measure fewer qubits, or use StateVector's sampleIndices.",
    );
  }

  private append(record: ShotRecord, first: number, shots: number): void {
    if (this.size === this.limit) throw this.tooManyKeys();
    if (this.size === this.shots.length) {
      [this.records, this.shots] = [doubled(this.records), doubled(this.shots)];
    }
    const end = this.size * this.words;
    for (let word = 0; word < this.words; word++) this.records[end + word] = record[first + word];
    this.shots[this.size++] = shots;
  }

  /** Compares the record that starts at `first` with the one at a position. */
  private compare(records: Uint32Array, first: number, position: number): number {
    for (let word = this.words - 1; word >= 0; word--) {
      const difference = records[first + word] - this.records[position * this.words + word];
      if (difference !== 0) return difference;
    }
    return 0;
  }

  /** The slot that has the record, or the empty one where it belongs. */
  private slotOf(table: Uint32Array, records: Uint32Array, first: number): number {
    let hash = 0;
    for (let word = 0; word < this.words; word++) {
      hash = Math.imul(hash ^ records[first + word], 0x9e3779b1);
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
      hash ^= hash >>> 13;
    }
    let slot = hash & (table.length - 1);
    while (table[slot] > 0 && this.compare(records, first, table[slot] - 1) !== 0) {
      slot = (slot + 1) & (table.length - 1);
    }
    return slot;
  }

  private newTable(): Uint32Array {
    const table = new Uint32Array(2 ** Math.ceil(Math.log2(3 * this.size + 16)));
    for (let position = 0; position < this.size; position++) {
      table[this.slotOf(table, this.records, position * this.words)] = position + 1;
    }
    return table;
  }

  /** A radix sort from the highest byte down, over the bytes in which some records differ. */
  private async sort(rest: Yield): Promise<Uint32Array> {
    const [records, words] = [this.records, this.words];
    const varying = new Uint32Array(words);
    for (let at = 0; at < this.size * words; at++)
      varying[at % words] |= records[at] ^ records[at % words];
    const byteOf = (from: Uint32Array, position: number, byte: number) =>
      (from[position * words + (byte >> 2)] >>> (8 * (byte & 3))) & 255;
    const bytes = Array.from({ length: 4 * words }, (_, at) => 4 * words - 1 - at).filter(
      (byte) => byteOf(varying, 0, byte) !== 0,
    );
    const order = new Uint32Array(this.size).map((_, at) => at);
    const parts = [{ part: order, depth: 0 }];
    for (let work = 0, next; (next = parts.pop());) {
      const { part, depth } = next;
      if (part.length < MIN_RADIX_SORTED) {
        part.sort((a, b) => this.compare(records, a * words, b));
      } else {
        const ends = new Uint32Array(257);
        for (const position of part) ends[byteOf(records, position, bytes[depth]) + 1]++;
        for (let value = 0; value < 256; value++) {
          const size = ends[value + 1];
          ends[value + 1] += ends[value];
          if (size > 1)
            parts.push({ part: part.subarray(ends[value], ends[value + 1]), depth: depth + 1 });
        }
        for (const position of part.slice())
          part[ends[byteOf(records, position, bytes[depth])]++] = position;
      }
      if ((work += part.length) < WORK_AT_ONCE) continue;
      work = 0;
      await rest();
    }
    return order;
  }
}

function doubled(array: Uint32Array): Uint32Array<ArrayBuffer> {
  const larger = new Uint32Array(2 * array.length);
  larger.set(array);
  return larger;
}
