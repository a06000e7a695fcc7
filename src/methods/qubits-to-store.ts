import type { CircuitData } from '../circuit/circuit-data.js';
import { samplesAllQubits } from '../circuit/classical/execution.js';
import { forEachInstruction, isMeasurement } from '../circuit/instruction.js';
import type { ChannelInstruction, ComputedChannel } from '../circuit/instruction.js';
import { keepsZero } from '../circuit/noise/channel.js';
import { bindingAt } from '../circuit/parameters/points.js';
import { bindStructure } from '../circuit/parameters/structure.js';
import { shardsAskedFor } from '../placement/candidates.js';
import type { PlacementOptions } from '../placement/options.js';
import { StoredQubits } from '../statevec/stored-qubits.js';
import { watchedQubits, type RunRequest } from './request.js';

/** The qubits that a run looks at, apart from those that the circuit measures. */
export interface Watched {
  /** Whether it draws shots. */
  readonly hasCounts: boolean;
  readonly has: (qubit: number) => boolean;
  /** Those that must be stored even if they stay 0. */
  readonly needed: readonly number[];
}

/** What may happen to a qubit, as flags. Noise that may move it from 0 disturbs it. */
const [TOUCHED, DISTURBED, MEASURED] = [1, 2, 4];

const EVERYTHING: Watched = { hasCounts: true, has: () => true, needed: [] };

/** As in native/kernels/batch/program.hpp. */
export const MAX_BATCH_QUBITS = 24;

/**
 * Shots are drawn by their stored indices. So that `run` repeats a sweep's point, the values of the
 * parameters count only where a large state may gain from them.
 */
export function storedQubitsOf(request: RunRequest): StoredQubits {
  const { circuit, points, shots, outputs, load, placement, jointReadouts } = request;
  if (load ?? outputs.save) return StoredQubits.all(circuit.qubits);
  let read: ReadonlySet<number> | undefined;
  const watched = {
    hasCounts: shots !== undefined,
    has: (qubit: number) => (read ??= new Set(watchedQubits(request))).has(qubit),
    needed: shots ? jointReadouts.flatMap(({ qubits }) => qubits) : [],
  };
  const stored = qubitsToStore(circuit, placement, watched);
  if (stored.count <= MAX_BATCH_QUBITS || points.count > 1 || circuit.parameters.length === 0)
    return stored;
  return qubitsToStore(bindStructure(circuit, bindingAt(points, 0)), placement, watched);
}

/**
 * The qubits that a run of `circuit` needs memory for: those that a gate touches, since any other is
 * 0 even when it is measured, and as many more as it takes to fill the shards that were asked for.
 * A schedule has delays on all of a chip's qubits, so noise alone counts only where it can show.
 */
export function qubitsToStore(
  circuit: CircuitData,
  options: PlacementOptions,
  watched = EVERYTHING,
): StoredQubits {
  const least = Math.min(Math.max(Math.log2(shardsAskedFor(options)), 1), circuit.qubits);
  const uses = new Uint8Array(circuit.qubits);
  for (const qubit of watched.needed) uses[qubit] = TOUCHED;
  forEachInstruction(circuit.instructions, (step) => {
    if (step.kind === 'gate' || step.kind === 'computed-gate') {
      for (const target of step.targets) uses[target] |= TOUCHED;
      for (const { qubit } of step.controls) uses[qubit] |= TOUCHED;
    } else if (isMeasurement(step)) {
      uses[step.qubit] |= MEASURED;
    } else if (step.kind === 'snapshot') {
      for (const qubit of step.qubits) uses[qubit] |= MEASURED;
    } else if (step.kind === 'channel' || step.kind === 'computed-channel') {
      for (const qubit of step.qubits) {
        if (step.qubits.length > 1) uses[qubit] |= TOUCHED;
        else if (!(uses[qubit] & (TOUCHED | DISTURBED)) && movesZero(step))
          uses[qubit] |= DISTURBED;
      }
    }
  });
  let areAllSampled: boolean | undefined;
  const shows = (qubit: number) =>
    uses[qubit] & MEASURED ||
    watched.has(qubit) ||
    (areAllSampled ??= watched.hasCounts && samplesAllQubits(circuit));
  const stored: number[] = [];
  for (let qubit = 0; qubit < uses.length; qubit++) {
    if (uses[qubit] & TOUCHED || (uses[qubit] & DISTURBED && shows(qubit))) stored.push(qubit);
  }
  const used = stored.length;
  for (let qubit = 0; stored.length < least; qubit++)
    if (!stored.includes(qubit)) stored.push(qubit);
  return new StoredQubits(stored, used);
}

function movesZero(step: ChannelInstruction | ComputedChannel): boolean {
  return !keepsZero(step.kind === 'channel' ? step.channel : step.channelFor(1));
}
