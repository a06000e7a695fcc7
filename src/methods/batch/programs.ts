// Compiles the programs of a batch, and keeps those that may be needed again.

import type { BatchPlacement } from '../../placement/choose-for-batch.js';
import { engineFor, type NativeProgram } from '../../platform/index.js';
import type { Encoded } from './encode/statements.js';

/** So many programs are kept, each of at most so many words and numbers. */
const MAX_KEPT = 8;
const MAX_KEPT_SIZE = 2 ** 19;

export interface Program {
  readonly native: NativeProgram;
  readonly source: Encoded;
}

interface Entry extends Program {
  readonly kernel: string;
  readonly engine: unknown;
}

/** It compares whole programs, so no change to a circuit can escape it. */
export class ProgramCache {
  /** The latest first. */
  private entries: Entry[] = [];
  /** Small programs are handed over in these, which saves making arrays for each. */
  private readonly words = new Uint32Array(2 ** 14);
  private readonly numbers = new Float64Array(2 ** 12);

  /** Only a program that `isReusable` is looked for and kept. */
  compile(
    source: Encoded,
    isReusable: boolean,
    placement: BatchPlacement,
    searches: boolean,
  ): Program {
    const { backend, precision, instructionSet, sharedBytes } = placement;
    const { words, numbers } = source;
    const engine = engineFor(backend);
    const compile = () =>
      engine.batch.compile(
        words.length > this.words.length ? new Uint32Array(words) : filled(this.words, words),
        numbers.length > this.numbers.length
          ? new Float64Array(numbers)
          : filled(this.numbers, numbers),
        placement,
        searches,
      );
    if (!isReusable || words.length + numbers.length > MAX_KEPT_SIZE)
      return { native: compile(), source };
    const kernel = `${backend} ${precision} ${instructionSet} ${sharedBytes} ${searches}`;
    const known = this.entries.find(
      (entry) =>
        entry.kernel === kernel &&
        entry.engine === engine &&
        areSame(entry.source.numbers, numbers) &&
        areSame(entry.source.words, words),
    );
    const entry: Entry = { native: known?.native ?? compile(), source, kernel, engine };
    this.entries = [entry].concat(
      this.entries.filter((other) => other !== known).slice(0, MAX_KEPT - 1),
    );
    return entry;
  }
}

function filled<Room extends Uint32Array | Float64Array>(
  room: Room,
  items: readonly number[],
): Room {
  room.set(items);
  return room.subarray(0, items.length) as Room;
}

function areSame(a: readonly number[], b: readonly number[]): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at])) return false;
  return true;
}
