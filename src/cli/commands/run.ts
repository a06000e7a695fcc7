import { dataOf } from '../../circuit/circuit.js';
import type { ParameterValues } from '../../circuit/parameters/binding.js';
import { Monitor } from '../../control/monitor.js';
import { ArgumentError } from '../../errors.js';
import { RunContext } from '../../methods/context.js';
import { toMicrosecond } from '../../methods/results.js';
import { DEFAULT_SHOTS, METHODS } from '../../methods/request.js';
import { parseProgram } from '../../qasm/parse.js';
import { answer } from '../../run/answer.js';
import { readRequest } from '../../run/read-request.js';
import { fileCommand } from '../command.js';
import { LateFailure } from '../failure.js';
import {
  bigintFlag,
  choiceFlag,
  listFlag,
  numberFlag,
  repeatedFlag,
  switchFlag,
  textFlag,
} from '../flags.js';
import { formatJson } from '../format/json.js';
import { formatResult, formatSweep } from '../format/result.js';
import { interruptibly } from '../interrupt.js';
import { notify, onWarning } from '../notify.js';
import { PLACEMENT_FLAGS } from '../placement-flags.js';
import { withProgressBar } from '../progress-bar.js';
import { readNoise } from '../read-noise.js';
import { PARAM_FLAG, parsing, readProgram } from '../read-program.js';

const FLAGS = {
  shots: numberFlag('N', `Outcomes to draw; ${DEFAULT_SHOTS} if nothing else is asked`),
  seed: numberFlag('S', 'Fix the counts; by default a seed is drawn'),
  amplitudes: listFlag(bigintFlag('I,J,...', 'Amplitudes before the final measurements')),
  probabilities: listFlag(numberFlag('Q,R,...', 'The joint probabilities of these qubits')),
  mostLikely: numberFlag('N', 'The N likeliest outcomes, with their probabilities'),
  observable: repeatedFlag(textFlag('TEXT|@FILE', "An expectation value, such as of 'Z0 Z1 - X2'")),
  gradient: switchFlag("Its derivative by each of the program's real inputs"),
  gradientOf: listFlag(textFlag('A,B,...', 'Its derivative by these inputs alone')),
  estimate: switchFlag('Estimate it from --shots measurements of each commuting group'),
  densityMatrix: listFlag(numberFlag('Q,R,...', 'The reduced density matrix of these qubits')),
  entropy: listFlag(numberFlag('Q,R,...', 'Their von Neumann entropy, in bits')),
  memory: switchFlag("Also list each shot's outcome"),
  sweep: textFlag('FILE', 'Run once for each set of inputs in this JSON or CSV file'),
  noise: textFlag('FILE', "A noise model in JSON: qsim's, or Qiskit Aer's"),
  method: choiceFlag(METHODS, 'How noise is simulated; auto by default'),
  param: PARAM_FLAG,
  load: textFlag('FILE', 'Start from a saved state'),
  save: textFlag('FILE', "Save the state before the final measurements; .npy is NumPy's format"),
  report: textFlag('FILE.html', 'Also write a page with the results, circuit, shards and timeline'),
  json: switchFlag('Print the result as one JSON object'),
  ...PLACEMENT_FLAGS,
};

const MANUAL = {
  name: 'run',
  about: 'Runs an OpenQASM program. FILE may be - for stdin.',
  flags: FLAGS,
  examples: [
    ['qsim run examples/ghz.qasm --shots 1e6 --seed 7', 'Draw a million shots, the same each time'],
    ['qsim run examples/ghz.qasm --gpus 4 --precision f32', 'Spread the state over four GPUs'],
    ['qsim run examples/ghz.qasm --amplitudes 0,31 --json', 'Read two amplitudes'],
    ['qsim run examples/ghz.qasm --shards 4 --report ghz.html', 'Make a page about the run'],
    [
      "qsim run examples/ghz.qasm --observable 'Z0 Z4' --noise examples/noise.json",
      'Find an expectation value under noise',
    ],
  ],
} as const;

export const runCommand = fileCommand(MANUAL, async (path, values, signal) => {
  const {
    json,
    param: params,
    observable: observables,
    sweep,
    noise,
    report,
    gradientOf,
    ...options
  } = values;
  if (gradientOf && options.gradient)
    throw new ArgumentError(
      '--gradient is by all inputs, and --gradient-of by some. Give only one of them.',
    );
  const gradient = gradientOf ?? options.gradient;
  const { file, text } = await readProgram(path, signal);
  const observable = observables && (await readObservableFlags(observables, signal));
  const table = sweep === undefined ? undefined : await readProgram(sweep, signal);
  const model = noise === undefined ? undefined : await readNoise(noise, signal);
  const startedAt = performance.now();
  const openValues = gradient ? new Map<string, number>() : undefined;
  const included: string[] = [];
  const circuit = parsing(text, () =>
    parseProgram(text, { file, params, onWarning }, openValues, included),
  );
  const parseMs = toMicrosecond(performance.now() - startedAt);
  const runOptions = {
    ...options,
    params: Object.fromEntries(openValues ?? []),
    observable,
    gradient,
    noise: model,
  };
  const points = table && (await readPoints(table, circuit.parameters, Object.keys(params ?? {})));
  const inputs = {
    'the program': [path],
    'included by the program': included,
    'an observable': observables?.flatMap((text) => (text[0] === '@' ? text.slice(1) : [])) ?? [],
    'the list of points': [sweep],
    'the noise model': [noise],
  };
  const { load, save } = options;
  if (save !== undefined) {
    const { checkOnRankZero, refuseOverwrite } = await import('../own-files.js');
    await checkOnRankZero(save, () =>
      refuseOverwrite(save, inputs, 'the save', '--save state.qsim'),
    );
  }
  const others = { ...inputs, 'the state to load': [load], 'the state to save': [save] };
  const page =
    report === undefined
      ? undefined
      : await (await import('../report-file.js')).startReport(report, others);
  const request = readRequest(dataOf(circuit), runOptions, points && { list: points });
  const { seed } = request;
  const [found] = await withProgressBar((onProgress) =>
    answer(
      [request],
      new RunContext(page?.notify ?? notify),
      new Monitor({ signal, onProgress }, page?.timeline),
    ),
  );
  const results = [...found.results()];
  for (const { timings } of results.slice(0, 1)) {
    Object.assign(timings, { parseMs, totalMs: toMicrosecond(timings.totalMs + parseMs) });
  }
  const hasBits = circuit.registers.length > 0;
  const output = json
    ? formatJson(points ? results : results[0])
    : points
      ? formatSweep(points, results, seed, hasBits)
      : interruptibly(() => formatResult(results[0], hasBits));
  try {
    await page?.write({
      file,
      circuit,
      results,
      seed,
      points: points?.map((point) => ({ ...runOptions.params, ...point })),
      observables: [observable ?? []].flat(),
      probabilityQubits: options.probabilities,
    });
  } catch (error) {
    throw new LateFailure(output, error);
  }
  return output;
});

/** `open` are the circuit's parameters, and `given` the inputs that `--param` names. */
async function readPoints(
  { file, text }: { file: string; text: string },
  open: readonly string[],
  given: readonly string[],
): Promise<ParameterValues[]> {
  const stemOf = (name: string) => name.replace(/\[.*/, '');
  const points = (await import('../read-sweep.js')).parseSweep(
    text,
    file,
    { open: open.filter((name) => !given.includes(stemOf(name))), given },
    notify,
  );
  for (const name of new Set(points.flatMap((point) => Object.keys(point ?? {})))) {
    if (!given.some((each) => each === name || each === stemOf(name) || stemOf(each) === name))
      continue;
    throw new ArgumentError(
      `${name} has a value from --param and others from ${file}. Leave one out.`,
    );
  }
  return points;
}

/** One text, or several if the flag was given more than once. */
async function readObservableFlags(
  values: readonly string[],
  signal: AbortSignal,
): Promise<string | string[]> {
  const texts: string[] = [];
  for (const value of values) {
    texts.push(value.startsWith('@') ? (await readProgram(value.slice(1), signal)).text : value);
  }
  return texts.length === 1 ? texts[0] : texts;
}
