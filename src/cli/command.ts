// What all commands share: reading their words, and their help.

import { ArgumentError } from '../errors.js';
import { HELP_FLAG, describeFlags, parseFlags, type FlagValues, type Flags } from './flags.js';
import type { Printout } from './stdout.js';

/** Does what the words after its name ask. Resolves to the text for stdout, or to `NOTHING`. */
export type Command = (words: readonly string[], signal: AbortSignal) => Promise<Printout>;

/** A command line, and what it does. */
export type Example = readonly [line: string, effect: string];

export interface Manual<Table extends Flags> {
  readonly name: string;
  readonly about: string;
  /** All but `--help`. */
  readonly flags: Table;
  readonly examples: readonly Example[];
}

/** A command that takes only flags. */
export function plainCommand<Table extends Flags>(
  manual: Manual<Table>,
  act: (values: FlagValues<Table>, signal: AbortSignal) => Promise<Printout>,
): Command {
  const usage = `Usage: qsim ${manual.name} [flags]`;
  return command(manual, usage, (operands, values, signal) => {
    if (operands.length === 0) return act(values, signal);
    throw new ArgumentError(`${manual.name} takes only flags, not '${operands[0]}'.\n  ${usage}`);
  });
}

/** A command that takes one file, which may be `-`. */
export function fileCommand<Table extends Flags>(
  manual: Manual<Table>,
  act: (path: string, values: FlagValues<Table>, signal: AbortSignal) => Promise<Printout>,
): Command {
  const usage = `Usage: qsim ${manual.name} FILE [flags]`;
  return command(manual, usage, (operands, values, signal) => {
    if (operands.length === 1) return act(operands[0], values, signal);
    const given = operands.length === 0 ? 'none' : operands.join(', ');
    throw new ArgumentError(
      `${manual.name} needs one file, or - for stdin, and was given ${given}.\n  ${usage}`,
    );
  });
}

export function describeExamples(examples: readonly Example[]): string {
  return `Examples:\n${examples.map(([line, effect]) => `  # ${effect}\n  ${line}`).join('\n')}`;
}

function command<Table extends Flags>(
  { about, flags: own, examples }: Manual<Table>,
  usage: string,
  act: (operands: string[], values: FlagValues<Table>, signal: AbortSignal) => Promise<Printout>,
): Command {
  const flags = { ...own, help: HELP_FLAG };
  return async (words, signal) => {
    const { values, operands } = parseFlags(words, flags);
    if (!values.help) return act(operands, values, signal);
    return [usage, about, describeFlags(flags), describeExamples(examples)].join('\n\n');
  };
}
