// Checks a caller's options, which may come from untyped code, and makes a request of them.

import type { CircuitData } from '../circuit/circuit-data.js';
import type { Readout } from '../circuit/instruction.js';
import { attachNoise } from '../circuit/noise/attach.js';
import type { NoiseModel } from '../circuit/noise/model.js';
import { isObservableList, readObservables } from '../circuit/observable.js';
import { checkParameterNames, type ParameterValues } from '../circuit/parameters/binding.js';
import { titleOfPoint, type Points } from '../circuit/parameters/points.js';
import { MONITOR_OPTION_NAMES, type MonitorOptions } from '../control/monitor.js';
import { ArgumentError } from '../errors.js';
import type { Observables } from '../methods/method.js';
import { DEFAULT_SHOTS, readsState, type Outputs, type RunRequest } from '../methods/request.js';
import { checkChoice, checkOptionNames, copyList, isRecord } from '../options.js';
import { PLACEMENT_OPTION_NAMES, checkPlacementOptions } from '../placement/options.js';
import type { PlacementOptions } from '../placement/options.js';
import { describeList, describeValue, plural } from '../wording.js';
import {
  checkIndices,
  checkMarginalQubits,
  checkOutcomeCount,
  checkPath,
  checkSeed,
  checkShots,
  copyNumbers,
} from './arguments.js';
import { readPoint, readPointList, readPointTable } from './read-points.js';

/** What to read from the state before the final measurements. */
export interface OutputOptions<Asked extends Observables = Observables> {
  /** Indices to read from the state before the final measurements. Shots must not branch. */
  readonly amplitudes?: readonly (number | bigint)[];
  /** Qubits whose joint distribution is wanted, the first least significant. */
  readonly probabilities?: readonly number[];
  /** How many of the likeliest values of all the qubits to list. */
  readonly mostLikely?: number;
  /** A sum of Pauli strings, or an array of them, whose expectation value is wanted. */
  readonly observable?: Asked;
  /** Also find the expectation value's derivative by each real parameter, or by those named. It doubles the memory. */
  readonly gradient?: boolean | readonly string[];
}

/** The checkpoints of a run. */
export interface StateFileOptions {
  /** The path of a saved state to start from, in place of |0...0>. */
  readonly load?: string;
  /** Where to save the state before the final measurements. Shots must not branch. */
  readonly save?: string;
}

/** What to compute, and where. */
export interface RunOptions<Asked extends Observables = Observables>
  extends PlacementOptions, OutputOptions<Asked>, StateFileOptions, MonitorOptions {
  /** How many outcomes to draw; 1,024 if no other output is asked for. */
  readonly shots?: number;
  /** Fixes the counts. Without it one is drawn, and reported in the result. */
  readonly seed?: number;
  /** A value for each of the circuit's parameters. */
  readonly params?: ParameterValues;
  /** Errors after gates and in measurements, which each shot draws for itself. */
  readonly noise?: NoiseModel;
  /** How chance is simulated. */
  readonly method?: 'auto' | 'trajectories';
}

/** The options of `sweepTable`. */
export interface TableOptions extends RunOptions {
  /** Also give each point's whole state, before the final measurements. Shots must not branch. */
  readonly states?: boolean;
  /** A number for each point and observable. `gradient` is then that of each point's weighted sum. */
  readonly weights?: Float64Array | Float32Array | readonly number[];
}

// prettier-ignore
const OPTION_NAMES = [
  'shots', 'seed', 'params', 'amplitudes', 'probabilities', 'mostLikely', 'observable', 'gradient', 'noise', 'method',
  ...MONITOR_OPTION_NAMES, 'load', 'save', ...PLACEMENT_OPTION_NAMES,
];
const TABLE_OPTION_NAMES = ['states', 'weights'];

/** The points of a sweep, as its caller gave them. */
export type GivenPoints = { readonly list: unknown } | { readonly table: unknown };

export function checkRunOptionNames(options: RunOptions, isForTable = false): void {
  const misplaced =
    isRecord(options) && !isForTable && TABLE_OPTION_NAMES.find((name) => name in options);
  if (misplaced)
    throw new ArgumentError(`only sweepTable takes \`${misplaced}\`. Use that, or leave it out.`);
  checkOptionNames(options, isForTable ? OPTION_NAMES.concat(TABLE_OPTION_NAMES) : OPTION_NAMES);
}

/** The request of a run, or with `given` points, of a sweep. */
export function readRequest(
  circuit: CircuitData,
  options: TableOptions,
  given?: GivenPoints,
): RunRequest {
  checkRunOptionNames(options, given && 'table' in given);
  const points = !given
    ? readPoint(circuit.parameters, options.params)
    : 'list' in given
      ? readPointList(circuit.parameters, given.list, options.params)
      : readPointTable(circuit.parameters, given.table, options.params);
  checkChoice('method', options.method, ['auto', 'trajectories']);
  const outputs = readOutputs(options, circuit, points);
  const defaultShots = readsState(outputs) ? undefined : DEFAULT_SHOTS;
  const shots = options.shots === undefined ? defaultShots : checkShots(options.shots);
  const seed = checkSeed(options.seed);
  const load = options.load === undefined ? undefined : checkPath(options.load, 'load');
  if (outputs.gradient && outputs.save !== undefined) {
    throw new ArgumentError('a run with a gradient cannot save its state; leave one out.');
  }
  if (points.count > 1 && outputs.save !== undefined) {
    throw new ArgumentError('a sweep has many final states; save one of them with a single run.');
  }
  const noisy =
    options.noise === undefined
      ? { circuit, readouts: new Map<number, Readout>(), notices: [] }
      : attachNoise(circuit, options.noise);
  const [misread] = noisy.readouts.keys();
  if (outputs.mostLikely !== undefined && misread !== undefined) {
    throw new ArgumentError(
      `mostLikely cannot include the readout error of qubit ${misread}.\n` +
        '  Ask for shots or probabilities instead, or leave out the noise.',
    );
  }
  const placement: Record<string, unknown> = {};
  for (const name of PLACEMENT_OPTION_NAMES) placement[name] = options[name];
  checkPlacementOptions(placement);
  const { readouts, notices } = noisy;
  return {
    circuit: noisy.circuit,
    readouts,
    notices,
    points,
    shots,
    outputs,
    seed,
    load,
    placement,
  };
}

function readOutputs(options: TableOptions, circuit: CircuitData, points: Points): Outputs {
  const { amplitudes, probabilities, mostLikely, observable, states = false, save } = options;
  const gradient = readGradient(options.gradient, circuit, points);
  if (gradient && observable === undefined) {
    throw new ArgumentError('a gradient is that of an expectation value; give `observable` too.');
  }
  if (typeof states !== 'boolean')
    throw new ArgumentError(`states must be true or false, not ${describeValue(states)}.`);
  const observables = observable === undefined ? [] : readObservables(observable, circuit);
  if (options.weights !== undefined && !gradient) {
    throw new ArgumentError('weights are for the gradient of a weighted sum; give `gradient` too.');
  }
  return {
    amplitudes: amplitudes === undefined ? undefined : checkIndices(amplitudes, circuit.qubits),
    probabilities:
      probabilities === undefined ? undefined : checkMarginalQubits(probabilities, circuit.qubits),
    mostLikely: mostLikely === undefined ? undefined : checkOutcomeCount(mostLikely),
    observables,
    areSeveral: isObservableList(observable),
    gradient,
    weights:
      options.weights === undefined
        ? undefined
        : readWeights(options.weights, points.count, observables.length),
    states,
    save: save === undefined ? undefined : checkPath(save, 'save'),
  };
}

/** The names to differentiate by: for `true`, the points' real parameters. An array stands for its elements. */
function readGradient(
  given: unknown = false,
  { parameters }: CircuitData,
  points: Points,
): string[] | undefined {
  if (given === false) return undefined;
  if (given === true)
    return points.parameters.filter(({ integer }) => !integer).map(({ name }) => name);
  const names = Array.isArray(given) ? copyList<unknown>(given) : [];
  if (names.length === 0 || !names.every((name) => typeof name === 'string')) {
    throw new ArgumentError(
      `gradient must be true, false or a list of parameters, such as ['theta'], not ${describeList(given)}.`,
    );
  }
  const byName = new Map(parameters.map((parameter) => [parameter.name, [parameter]]));
  const chosen = new Set<string>();
  for (const wanted of names) {
    const found =
      byName.get(wanted) ?? parameters.filter(({ name }) => name.startsWith(`${wanted}[`));
    if (found.length === 0) checkParameterNames({ [wanted]: 0 }, [...byName.keys()]);
    for (const { name, integer } of found) {
      if (integer)
        throw new ArgumentError(
          `gradient: ${name} is a whole number, so there is no derivative by it; leave it out.`,
        );
      if (chosen.has(name)) throw new ArgumentError(`gradient: ${name} is named twice.`);
      chosen.add(name);
    }
  }
  return [...chosen];
}

function readWeights(given: unknown, points: number, observables: number): Float64Array {
  const { numbers: weights, bad } = copyNumbers('weights', given);
  if (weights.length !== points * observables) {
    throw new ArgumentError(
      `weights has ${plural(weights.length, 'number')}; give ${points * observables}, ` +
        `for ${plural(points, 'point')} of ${plural(observables, 'observable')}.`,
    );
  }
  if (bad < 0) return weights;
  throw new ArgumentError(
    `${titleOfPoint(Math.floor(bad / observables))}: the weight of observable ${(bad % observables) + 1} must be a finite number.`,
  );
}
