import type { Circuit } from '../../src/circuit/circuit.js';
import { parseQasm, type ParseOptions } from '../../src/qasm/parse.js';

export const HEADER = 'OPENQASM 2.0; include "qelib1.inc";\n';

export const HEADER_3 = 'OPENQASM 3.0; include "stdgates.inc";\n';

/** Reads statements that start on line 2, after the usual header. */
export function read(statements: string): Circuit {
  return parseQasm(HEADER + statements, { file: 'test.qasm' });
}

/** The same for version 3. */
export function read3(statements: string, params?: ParseOptions['params']): Circuit {
  return parseQasm(HEADER_3 + statements, { file: 'test.qasm', params, onWarning: () => {} });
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
