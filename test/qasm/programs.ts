import type { Circuit } from '../../src/circuit/circuit.js';
import { parseQasm } from '../../src/qasm/parse.js';

export const HEADER = 'OPENQASM 2.0; include "qelib1.inc";\n';

/** Reads statements that start on line 2, after the usual header. */
export function read(statements: string): Circuit {
  return parseQasm(HEADER + statements, { file: 'test.qasm' });
}

/** What an action throws. */
export function failureOf(action: () => unknown): Error {
  try {
    action();
  } catch (error) {
    return error as Error;
  }
  throw new Error('nothing was thrown');
}
