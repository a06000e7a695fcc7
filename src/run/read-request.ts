// Checks a caller's options, which may come from untyped code, and makes a request of them.

import type { CircuitData } from '../circuit/circuit-data.js';
import { dataOf, type Circuit } from '../circuit/circuit.js';
import type { Readout } from '../circuit/instruction.js';
import { attachNoise } from '../circuit/noise/attach.js';
import type { NoiseModel } from '../circuit/noise/model.js';
import { isObservableList, readObservables } from '../circuit/observable.js';
import { byElement, readBinding, readParameterValue } from '../circuit/parameters.js';
import type { Binding, ParameterValues } from '../circuit/parameters.js';
import { MONITOR_OPTION_NAMES, type MonitorOptions } from '../control/monitor.js';
import { ArgumentError } from '../errors.js';
import type { Observables } from '../methods/method.js';
import { DEFAULT_SHOTS, readsState, type Outputs, type RunRequest } from '../methods/request.js';
import { checkOptionNames } from '../options.js';
import { PLACEMENT_OPTION_NAMES, checkPlacementOptions } from '../placement/options.js';
import type { PlacementOptions } from '../placement/options.js';
import { describeValue } from '../wording.js';
import {
  checkIndices,
  checkMarginalQubits,
  checkOutcomeCount,
  checkPath,
  checkSeed,
  checkShots,
} from './arguments.js';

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
  /** Also find the expectation value's derivative by each real parameter. It doubles the memory. */
  readonly gradient?: boolean;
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
}

const OPTION_NAMES = [
  ...[
    'shots',
    'seed',
    'params',
    'amplitudes',
    'probabilities',
    'mostLikely',
    'observable',
    'gradient',
    'noise',
  ],
  ...[...MONITOR_OPTION_NAMES, 'load', 'save', ...PLACEMENT_OPTION_NAMES],
];

/** The request of a run, or with `sweep`, of a sweep. */
export function readRequest(
  given: Circuit,
  options: RunOptions,
  sweep?: { points: unknown },
): RunRequest {
  const circuit = dataOf(given, sweep ? 'sweep' : 'run');
  checkOptionNames(options, OPTION_NAMES);
  const points = sweep
    ? readPoints(circuit, sweep.points, options.params)
    : [readBinding(circuit.parameters, options.params)];
  const outputs = readOutputs(options, circuit);
  const defaultShots = readsState(outputs) ? undefined : DEFAULT_SHOTS;
  const shots = options.shots === undefined ? defaultShots : checkShots(options.shots);
  const seed = checkSeed(options.seed);
  const load = options.load === undefined ? undefined : checkPath(options.load, 'load');
  if (outputs.gradient && (load ?? outputs.save) !== undefined) {
    throw new ArgumentError('a run with a gradient can neither load nor save; leave one out.');
  }
  if (points.length > 1 && outputs.save !== undefined) {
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
  const placement: PlacementOptions = Object.fromEntries(
    PLACEMENT_OPTION_NAMES.map((name) => [name, options[name]]),
  );
  checkPlacementOptions(placement);
  return { ...noisy, points, shots, outputs, seed, load, placement };
}

function readOutputs(options: RunOptions, circuit: CircuitData): Outputs {
  const { amplitudes, probabilities, mostLikely, observable, gradient = false, save } = options;
  if (typeof gradient !== 'boolean') {
    throw new ArgumentError(`gradient must be true or false, not ${describeValue(gradient)}.`);
  }
  if (gradient && observable === undefined) {
    throw new ArgumentError('a gradient is that of an expectation value; give `observable` too.');
  }
  return {
    ...(amplitudes !== undefined && { amplitudes: checkIndices(amplitudes, circuit.qubits) }),
    ...(probabilities !== undefined && {
      probabilities: checkMarginalQubits(probabilities, circuit.qubits),
    }),
    ...(mostLikely !== undefined && { mostLikely: checkOutcomeCount(mostLikely) }),
    observables: observable === undefined ? [] : readObservables(observable, circuit),
    areSeveral: isObservableList(observable),
    gradient,
    ...(save !== undefined && { save: checkPath(save, 'save') }),
  };
}

/** A sweep's points with the `shared` values added. A bad one fails before any runs. */
function readPoints({ parameters }: CircuitData, points: unknown, shared: unknown = {}): Binding[] {
  if (!Array.isArray(points)) {
    throw new ArgumentError(
      `sweep needs an array of points, such as [{ theta: 0.1 }], not ${describeValue(points)}.`,
    );
  }
  const common = byElement(shared, parameters);
  return Array.from(points, (point: unknown, at) => {
    try {
      const values = { ...common, ...byElement(point, parameters) };
      return new Map(
        parameters.map(({ name, integer }) => {
          if (Object.hasOwn(values, name)) {
            return [name, readParameterValue({ name, integer }, values[name])];
          }
          throw new ArgumentError(`the parameter ${name} has no value; give it one at every point`);
        }),
      );
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error;
      throw new ArgumentError(`point ${at + 1} of the sweep: ${error.message}`);
    }
  });
}
