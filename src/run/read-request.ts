// Checks a caller's options, which may come from untyped code, and makes a request of them.

import type { CircuitData } from '../circuit/circuit-data.js';
import { someInstruction, type Instruction } from '../circuit/instruction.js';
import { NO_READOUT_ERRORS, attachNoise } from '../circuit/noise/attach.js';
import type { AerNoiseModel, NoiseModel } from '../circuit/noise/model.js';
import { checkParameterNames, type ParameterValues } from '../circuit/parameters/binding.js';
import { titleOfPoint, type Points } from '../circuit/parameters/points.js';
import {
  READING_NAMES,
  readReadings,
  type Observables,
  type ReadingOptions,
} from '../circuit/readings/read-readings.js';
import {
  followsFinalMeasurement,
  resolveSnapshots,
  withoutSnapshots,
} from '../circuit/readings/snapshots.js';
import { MONITOR_OPTION_NAMES, type MonitorOptions } from '../control/monitor.js';
import { ArgumentError, LimitError } from '../errors.js';
import {
  DEFAULT_SHOTS,
  METHODS,
  readsState,
  type Outputs,
  type RunRequest,
} from '../methods/request.js';
import { MAX_MEMORY_SHOTS } from '../methods/shots/memory.js';
import { checkChoice, checkOptionNames, copyList, isRecord } from '../options.js';
import { PLACEMENT_OPTION_NAMES, checkPlacementOptions } from '../placement/options.js';
import type { PlacementOptions } from '../placement/options.js';
import { describeList, describeValue, plural } from '../wording.js';
import { checkOutcomeCount, checkPath, checkSeed, checkShots, copyNumbers } from './arguments.js';
import { readPoint, readPointList, readPointTable } from './read-points.js';

/** What to read from the state before the final measurements. */
export interface OutputOptions<
  Asked extends Observables = Observables,
> extends ReadingOptions<Asked> {
  /** How many of the likeliest values of all the qubits to list. */
  readonly mostLikely?: number;
  /** Estimate `expectation` from `shots` measurements of each commuting group, readout errors included. */
  readonly estimate?: boolean;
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
  /** Also list each shot's key. */
  readonly memory?: boolean;
  /** Errors after gates and in measurements, in qsim's format or in Aer's. */
  readonly noise?: NoiseModel | AerNoiseModel;
  /** How chance is simulated. `auto` takes the faster, and a density matrix where an exact output needs it. */
  readonly method?: 'auto' | 'trajectories' | 'density-matrix';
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
  'shots', 'seed', 'params', ...READING_NAMES, 'mostLikely', 'gradient', 'estimate', 'memory', 'noise', 'method',
  ...MONITOR_OPTION_NAMES, 'load', 'save', ...PLACEMENT_OPTION_NAMES,
];
const TABLE_OPTION_NAMES = ['states', 'weights'];

export const EMPTY_SNAPSHOT_NOTICE =
  'a snapshot has nothing to read; give it, or the run if it names no outputs, an observable, probabilities, amplitudes, a density matrix or an entropy';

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
  isForTable = given && 'table' in given,
): RunRequest {
  checkRunOptionNames(options, isForTable);
  const points = !given
    ? readPoint(circuit.parameters, options.params)
    : 'list' in given
      ? readPointList(circuit.parameters, given.list, options.params)
      : readPointTable(circuit.parameters, given.table, options.params);
  checkChoice('method', options.method, METHODS);
  const outputs = readOutputs(options, circuit, points);
  const memory = readSwitch('memory', options.memory);
  const hasCounts =
    memory || !readsState(outputs) || (options.shots !== undefined && !outputs.estimate);
  const shots = hasCounts ? readShots(options) : undefined;
  if (memory && shots! * points.count > MAX_MEMORY_SHOTS) {
    throw new LimitError(
      `memory lists at most ${plural(MAX_MEMORY_SHOTS, 'shot')} in a call. Ask for fewer, or for counts alone.`,
    );
  }
  const seed = checkSeed(options.seed);
  const load = options.load === undefined ? undefined : checkPath(options.load, 'load');
  if (outputs.gradient && outputs.save !== undefined) {
    throw new ArgumentError('a run with a gradient cannot save its state; leave one out.');
  }
  if (given && outputs.save !== undefined) {
    throw new ArgumentError('a sweep has many final states; save one of them with a single run.');
  }
  const { amplitudes, probabilities, observables, areSeveral, densityMatrix, entropy } = outputs;
  const resolved = resolveSnapshots(circuit, {
    amplitudes,
    probabilities,
    observables,
    areSeveral,
    densityMatrix,
    entropy,
  });
  const withNoise = (own: CircuitData) =>
    options.noise === undefined
      ? { circuit: own, ...NO_READOUT_ERRORS, notices: [] }
      : attachNoise(own, options.noise);
  const noisy = withNoise(resolved);
  const { readouts, jointReadouts, measurementErrors } = noisy;
  const misread =
    readouts.keys().next().value ??
    measurementErrors.keys().next().value ??
    jointReadouts.at(0)?.qubits[0];
  if (outputs.mostLikely !== undefined && misread !== undefined) {
    throw new ArgumentError(
      `mostLikely cannot include the readout error of qubit ${misread}.\n` +
        '  Ask for shots or probabilities instead, or leave out the noise.',
    );
  }
  const placement: Record<string, unknown> = {};
  for (const name of PLACEMENT_OPTION_NAMES) placement[name] = options[name];
  checkPlacementOptions(placement);
  const isEmpty = (step: Instruction) =>
    step.kind === 'snapshot' && step.qubits.length === 0 && !step.readings?.observables.length;
  const hasEmpty = resolved !== circuit && someInstruction(resolved.instructions, isEmpty);
  return {
    circuit: noisy.circuit,
    undisturbed:
      resolved !== circuit && followsFinalMeasurement(resolved)
        ? withNoise({ ...circuit, instructions: withoutSnapshots(circuit.instructions) }).circuit
        : undefined,
    readouts,
    jointReadouts,
    measurementErrors,
    notices: hasEmpty ? [...noisy.notices, EMPTY_SNAPSHOT_NOTICE] : noisy.notices,
    points,
    shots,
    memory,
    outputs,
    method: options.method ?? 'auto',
    seed,
    load,
    placement,
  };
}

function readShots({ shots }: TableOptions): number {
  return shots === undefined ? DEFAULT_SHOTS : checkShots(shots);
}

export function readSwitch(name: string, given: unknown = false): boolean {
  if (typeof given === 'boolean') return given;
  throw new ArgumentError(`${name} must be true or false, not ${describeValue(given)}.`);
}

function readOutputs(options: TableOptions, circuit: CircuitData, points: Points): Outputs {
  const { mostLikely, observable, save } = options;
  const gradient = readGradient(options.gradient, circuit, points);
  if (gradient && observable === undefined) {
    throw new ArgumentError('a gradient is that of an expectation value; give `observable` too.');
  }
  const estimate = readSwitch('estimate', options.estimate) ? readShots(options) : undefined;
  if (estimate && observable === undefined)
    throw new ArgumentError('an estimate is that of an expectation value; give `observable` too.');
  if (estimate === 1)
    throw new ArgumentError(
      'the standard error of an estimate needs at least 2 shots. Ask for more.',
    );
  const readings = readReadings(options, circuit);
  const { observables, areSeveral, amplitudes, probabilities, densityMatrix, entropy } = readings;
  if (options.weights !== undefined && !gradient) {
    throw new ArgumentError('weights are for the gradient of a weighted sum; give `gradient` too.');
  }
  return {
    observables,
    areSeveral,
    amplitudes,
    probabilities,
    densityMatrix,
    entropy,
    mostLikely: mostLikely === undefined ? undefined : checkOutcomeCount(mostLikely),
    estimate,
    gradient,
    weights:
      options.weights === undefined
        ? undefined
        : readWeights(options.weights, points.count, observables.length),
    states: readSwitch('states', options.states),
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
