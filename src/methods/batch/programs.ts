// Compiles the programs of a batch, and keeps those that may be needed again.

import type { CircuitData } from '../../circuit/circuit-data.js';
import type { BatchPlacement } from '../../placement/choose-for-batch.js';
import { loadAddon, type NativeProgram } from '../../platform/index.js';
import type { Encoded } from './encode/statements.js';

/** So many programs are kept, each of at most so many words and numbers. */
const MAX_KEPT = 8;
const MAX_KEPT_SIZE = 2 ** 19;

export interface Program extends NativeProgram, Encoded {}

interface Entry {
  readonly program: Program;
  readonly kernel: string;
  readonly addon: unknown;
}

/** It compares whole programs, so no change to a circuit can escape it. */
export class ProgramCache {
  /** The latest first. */
  private entries: Entry[] = [];

  compile(
    encoded: Encoded,
    circuit: CircuitData,
    placement: BatchPlacement,
    searches: boolean,
  ): Program {
    const { backend, precision, instructionSet, sharedBytes } = placement;
    const [addon, kernel] = [
      loadAddon(),
      `${backend} ${precision} ${instructionSet} ${sharedBytes} ${searches}`,
    ];
    const { words, numbers } = encoded;
    const known = this.entries.find(
      (entry) =>
        entry.kernel === kernel &&
        entry.addon === addon &&
        areSame(entry.program.numbers, numbers) &&
        areSame(entry.program.words, words),
    );
    if (known) return { ...known.program, ...encoded };
    const spec = { backend, precision, instructionSet, sharedBytes, searches };
    const program = {
      ...addon.batch.compile(new Uint32Array(words), new Float64Array(numbers), spec),
      ...encoded,
    };
    if (circuit.parameters.length > 0 && words.length + numbers.length <= MAX_KEPT_SIZE) {
      this.entries = [{ program, kernel, addon }, ...this.entries.slice(0, MAX_KEPT - 1)];
    }
    return program;
  }
}

function areSame(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((value, at) => Object.is(value, b[at]));
}
