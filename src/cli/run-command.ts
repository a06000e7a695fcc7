import { ArgumentError } from '../errors.js';
import { parseQasm } from '../qasm/parse.js';
import { DEFAULT_SHOTS, simulate } from '../simulate/run.js';
import {
  HELP_FLAG,
  bigintFlag,
  describeFlags,
  listFlag,
  numberFlag,
  parseFlags,
  switchFlag,
  textFlag,
} from './flags.js';
import { formatResult } from './format-result.js';
import { notify, onWarning } from './notify.js';
import { PLACEMENT_FLAGS } from './placement-flags.js';
import { PARAM_FLAG, readProgram } from './read-program.js';

const FLAGS = {
  shots: numberFlag('N', `Outcomes to draw; ${DEFAULT_SHOTS} if nothing else is asked`),
  seed: numberFlag('S', 'Fix the counts; by default a seed is drawn'),
  amplitudes: listFlag(bigintFlag('I,J,...', 'Amplitudes before the final measurements')),
  param: PARAM_FLAG,
  load: textFlag('FILE', 'Start from a saved state'),
  save: textFlag('FILE', "Save the state before the final measurements; .npy is NumPy's format"),
  json: switchFlag('Print the result as one JSON object'),
  ...PLACEMENT_FLAGS,
  help: HELP_FLAG,
};

const USAGE = 'qsim run FILE [flags]';

/** `qsim run`. Resolves to the text for stdout. */
export async function runCommand(words: readonly string[], signal: AbortSignal): Promise<string> {
  const { values, operands } = parseFlags(words, FLAGS);
  const { help, json, param: params, ...options } = values;
  if (help) {
    return [
      `Usage: ${USAGE}`,
      'Runs an OpenQASM program. FILE may be - for stdin.',
      describeFlags(FLAGS),
    ].join('\n\n');
  }
  if (operands.length !== 1) {
    const given = operands.length === 0 ? 'none' : operands.join(', ');
    throw new ArgumentError(
      `run needs one file, or - for stdin, and was given ${given}.\n  Usage: ${USAGE}`,
    );
  }

  const { file, text } = await readProgram(operands[0], signal);
  const startedAt = performance.now();
  const circuit = parseQasm(text, { file, params, onWarning });
  const parseMs = performance.now() - startedAt;
  const result = await simulate(circuit, { ...options, signal }, { notify, parseMs });
  return json ? JSON.stringify(result) : formatResult(result);
}
