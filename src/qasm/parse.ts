import type { Circuit } from '../circuit/circuit.js';
import { describeValue } from '../circuit/wording.js';
import { ArgumentError } from '../errors.js';
import { Evaluator } from './evaluator.js';
import { Source } from './source.js';
import { parseStatements } from './statement-grammar.js';

export interface ParseOptions {
  /** The name that errors give the program. No file is opened. */
  readonly file?: string;
}

/**
 * Reads an OpenQASM 2 program, with its gate definitions and broadcasts expanded.
 *
 * @throws ProgramError for a mistake or an unsupported feature, with its place.
 * @throws LimitError for a program that is past one of the stated limits.
 */
export function parseQasm(text: string, options: ParseOptions = {}): Circuit {
  if (typeof text !== 'string') {
    throw new ArgumentError(
      `parseQasm: the program must be a string, not ${describeValue(text)}; ` +
        "read a file with readFile(path, 'utf8')",
    );
  }
  const source = new Source(text, readFileName(options));
  const evaluator = new Evaluator(source);
  for (const statement of parseStatements(source)) evaluator.evaluate(statement);
  return evaluator.finish();
}

function readFileName(options: unknown): string {
  if (typeof options === 'object' && options !== null) {
    const { file = '<input>', ...others }: { file?: unknown } = options;
    if (typeof file === 'string' && Object.keys(others).length === 0) return file;
  }
  throw new ArgumentError("parseQasm: the only option is file, as in { file: 'bell.qasm' }");
}
