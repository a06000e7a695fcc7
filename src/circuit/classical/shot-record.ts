// What a shot leaves at its end, packed into 32-bit words, and the texts that stand for it.

import type { Output } from '../circuit-data.js';
import { countBits, type Readout, type Register } from '../instruction.js';
import type { Scalar } from './operators.js';

const [ZERO, SPACE] = ['0'.charCodeAt(0), ' '.charCodeAt(0)];
const ASCII = new TextDecoder();

/** Bit k is bit k % 32 of word k / 32. The circuit's own bits come first. */
export type ShotRecord = Uint32Array;

/** One measurement's readout error, and the bits of a record that hold copies of its outcome. */
export interface RecordedReadout extends Readout {
  readonly bits: readonly number[];
}

/** How the shots of one history are recorded, once their final measurements have been drawn. */
export interface RecordTemplate {
  /** The bits that they all have. Those of `open` are 0 here. */
  readonly known: ShotRecord;
  /** The bits that take a qubit's outcome. */
  readonly open: readonly { readonly bit: number; readonly qubit: number }[];
  /** The readout errors that have not been drawn. */
  readonly readouts: readonly RecordedReadout[];
}

export function wordsFor(bits: number): number {
  return Math.ceil(bits / 32);
}

export function bitAt(record: ShotRecord, bit: number): 0 | 1 {
  return (record[bit >>> 5] >>> (bit & 31)) & 1 ? 1 : 0;
}

export function flipBit(record: ShotRecord, bit: number): void {
  record[bit >>> 5] ^= 1 << (bit & 31);
}

/** The record of a shot whose qubits have these values, before any readout error. */
export function recordOf(
  { known, open }: RecordTemplate,
  valueOf: (qubit: number) => 0 | 1,
): ShotRecord {
  const record = known.slice();
  for (const { bit, qubit } of open) if (valueOf(qubit)) flipBit(record, bit);
  return record;
}

/** Writes keys as Qiskit does: bit 0 on the right, and a space between registers. */
export class KeyWriter {
  readonly length: number;
  /** The words of a record that a key shows. */
  readonly words: number;
  private readonly positions: Uint32Array;
  private readonly text: Uint8Array;
  /** What `text` shows now. Only the bits that differ from it are written. */
  private readonly shown: ShotRecord;

  constructor(registers: readonly Register[]) {
    const bits = countBits(registers);
    this.length = bits + registers.length - 1;
    this.words = wordsFor(bits);
    this.positions = new Uint32Array(bits);
    this.text = new Uint8Array(this.length).fill(SPACE);
    this.shown = new Uint32Array(this.words);
    let bit = 0;
    registers.forEach(({ size }, spacesToTheRight) => {
      for (const end = bit + size; bit < end; bit++) {
        this.positions[bit] = this.length - 1 - bit - spacesToTheRight;
        this.text[this.positions[bit]] = ZERO;
      }
    });
  }

  /** The key of the record that starts at `first`. */
  keyOf(records: Uint32Array, first = 0): string {
    for (let word = 0; word < this.words; word++) {
      const value = records[first + word];
      for (let changed = value ^ this.shown[word]; changed !== 0; changed &= changed - 1) {
        this.text[this.positions[32 * word + 31 - Math.clz32(changed & -changed)]] ^= 1;
      }
      this.shown[word] = value;
    }
    return ASCII.decode(this.text);
  }
}

/** An output's value as OpenQASM would write it, such as `3`, `true` or `{0.5, 1}`. */
export function formatOutput({ type, shape }: Output, parts: readonly Scalar[]): string {
  let taken = 0;
  const next = () => parts[taken++];
  const element = (): string => {
    const value = next();
    if (type === 'bool') return String(Boolean(value));
    if (type === 'int' || type === 'real') return String(value);
    const second = Number(next());
    const withSecond = (unit: string) => `${second < 0 ? '-' : '+'}${Math.abs(second)}${unit}`;
    if (type === 'complex') return `${value}${withSecond('im')}`;
    return `${value}ns${second === 0 ? '' : withSecond('dt')}`;
  };
  const write = (depth: number): string =>
    depth === shape.length
      ? element()
      : `{${Array.from({ length: shape[depth] }, () => write(depth + 1)).join(', ')}}`;
  return write(0);
}
