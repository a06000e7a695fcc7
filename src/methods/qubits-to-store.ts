import type { CircuitData } from '../circuit/circuit-data.js';
import { samplesAllQubits } from '../circuit/classical/execution.js';
import { forEachInstruction, isMeasurement, qubitsOf } from '../circuit/instruction.js';
import type { Instruction } from '../circuit/instruction.js';
import { keepsZero } from '../circuit/noise/channel.js';
import { bindingAt } from '../circuit/parameters/points.js';
import { bindStructure } from '../circuit/parameters/structure.js';
import { shardsAskedFor } from '../placement/candidates.js';
import type { PlacementOptions } from '../placement/options.js';
import { StoredQubits } from '../statevec/stored-qubits.js';
import { dependsOn, type RunRequest } from './request.js';

/** The qubits that a run looks at, apart from those that the circuit measures. */
export interface Watched {
  /** Whether it draws shots. */
  readonly hasCounts: boolean;
  readonly has: (qubit: number) => boolean;
}

const EVERYTHING: Watched = { hasCounts: true, has: () => true };

/** As in native/kernels/batch/program.hpp. */
export const MAX_BATCH_QUBITS = 24;

/**
 * Shots are drawn by their stored indices. So that `run` repeats a sweep's point, the values of the
 * parameters count only where a large state may gain from them.
 */
export function storedQubitsOf({
  circuit,
  points,
  shots,
  outputs,
  load,
  placement,
}: RunRequest): StoredQubits {
  if (load ?? outputs.save) return StoredQubits.all(circuit.qubits);
  const watched = {
    hasCounts: shots !== undefined,
    has: (qubit: number) => dependsOn(outputs, qubit),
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
  const [qubits, disturbed, measured] = [new Set<number>(), new Set<number>(), new Set<number>()];
  forEachInstruction(circuit.instructions, (step) => {
    if (isMeasurement(step)) measured.add(step.qubit);
    else if (step.kind === 'reset' || step.kind === 'delay') return;
    else if ('targets' in step || qubitsOf(step).length > 1)
      for (const qubit of qubitsOf(step)) qubits.add(qubit);
    else if (movesZero(step)) disturbed.add(qubitsOf(step)[0]);
  });
  const areAllSampled = disturbed.size > 0 && watched.hasCounts && samplesAllQubits(circuit);
  for (const qubit of disturbed) {
    if (areAllSampled || measured.has(qubit) || watched.has(qubit)) qubits.add(qubit);
  }
  const stored = [...qubits].sort((a, b) => a - b);
  for (let qubit = 0; stored.length < least; qubit++) if (!qubits.has(qubit)) stored.push(qubit);
  return new StoredQubits(stored, qubits.size);
}

function movesZero(step: Instruction): boolean {
  if (step.kind === 'channel') return !keepsZero(step.channel);
  return step.kind === 'computed-channel' && !keepsZero(step.channelFor(1));
}
