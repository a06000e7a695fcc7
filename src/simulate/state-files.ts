// The checkpoints of a run: the state that it starts from, and the one that it leaves.

import type { PlacementOptions } from '../devices/options.js';
import { ArgumentError } from '../errors.js';
import { checkPath } from '../statevec/arguments.js';
import type { Engine } from '../statevec/engine.js';
import { describeChance, type Chance } from '../statevec/stops.js';

/** The checkpoints of a run. */
export interface StateFileOptions {
  /** The path of a saved state to start from, in place of |0...0>. */
  readonly load?: string;
  /** Where to save the state before the final measurements. Shots must not branch. */
  readonly save?: string;
}

/** A gradient's state has a qubit more than a file, and a sweep has many final states. */
export function checkFilesSuit(
  { load, save, gradient }: StateFileOptions & { readonly gradient?: boolean },
  points: number,
): void {
  if (gradient && (load ?? save) !== undefined) {
    throw new ArgumentError('a run with a gradient can neither load nor save; leave one out.');
  }
  if (points > 1 && save !== undefined) {
    throw new ArgumentError('a sweep has many final states; save one of them with a single run.');
  }
}

/** Checks the files of a run on `qubits`. Gives the placement, by default in the loaded precision. */
export async function placementWithFiles(
  { load, save }: StateFileOptions,
  qubits: number,
  options: PlacementOptions,
): Promise<PlacementOptions> {
  if (save !== undefined) checkPath(save, 'save');
  if (load === undefined) return options;
  checkPath(load, 'load');
  const contents = (await import('../statevec/checkpoint/index.js')).readContents(load);
  if (contents.qubits !== qubits) {
    throw new ArgumentError(
      `${load} holds a state of ${contents.qubits} qubits, and the circuit has ${qubits}.\n` +
        '  Declare as many qubits as were saved.',
    );
  }
  return { ...options, precision: options.precision ?? contents.precision };
}

/** Loads the first state, having refused a path that the last could not be saved to. */
export async function startWithFiles(
  engine: Engine,
  { load, save }: StateFileOptions,
): Promise<void> {
  if (save !== undefined) await engine.checkDestination(save);
  if (load !== undefined) await engine.startFrom(load);
}

export function refuseSave(chance: Chance): never {
  throw new ArgumentError(
    `a save needs one final state, but the shots branch at ${describeChance(chance)}.\n` +
      "  Follow one history with StateVector's apply, and save that.",
  );
}
