import { describeFailure } from '#internal/cli/failure.js';
import {
  HELP_FLAG,
  describeFlags,
  parseFlags,
  type FlagValues,
  type Flags,
} from '#internal/cli/flags.js';
import { ArgumentError } from '#internal/errors.js';

/** Runs a benchmark on the process's flags, and reports errors as `qsim` does. */
export async function runBenchmark<Table extends Flags>(
  flags: Table,
  benchmark: (values: FlagValues<Table>) => Promise<void>,
): Promise<void> {
  try {
    const withHelp: Flags = { ...flags, help: HELP_FLAG };
    const { values, operands } = parseFlags(process.argv.slice(2), withHelp);
    if (operands.length > 0) {
      throw new ArgumentError(`'${operands[0]}' is not a flag. With npm run, put -- before flags.`);
    }
    if (values.help) console.log(describeFlags(withHelp));
    else await benchmark(values as FlagValues<Table>);
  } catch (error) {
    const { message, status } = describeFailure(error);
    console.error(message);
    process.exitCode = status;
  }
}
