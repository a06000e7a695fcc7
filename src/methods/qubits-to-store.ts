import type { CircuitData } from '../circuit/circuit-data.js';
import { samplesAllQubits } from '../circuit/classical/execution.js';
import { forEachInstruction, qubitsOf, type Instruction } from '../circuit/instruction.js';
import { keepsZero } from '../circuit/noise/channel.js';
import { shardsAskedFor } from '../placement/candidates.js';
import { checkPlacementOptions, type PlacementOptions } from '../placement/options.js';
import { StoredQubits } from '../statevec/stored-qubits.js';

/** The qubits that a run looks at, apart from those that the circuit measures. */
export interface Watched {
  /** Whether it draws shots. */
  readonly hasCounts: boolean;
  readonly has: (qubit: number) => boolean;
}

const EVERYTHING: Watched = { hasCounts: true, has: () => true };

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
  checkPlacementOptions(options);
  const least = Math.min(Math.max(Math.log2(shardsAskedFor(options)), 1), circuit.qubits);
  const [qubits, disturbed, measured] = [new Set<number>(), new Set<number>(), new Set<number>()];
  forEachInstruction(circuit.instructions, (step) => {
    if (step.kind === 'measure' || step.kind === 'measure-variable') measured.add(step.qubit);
    else if (step.kind === 'reset' || step.kind === 'delay') return;
    else if ('targets' in step || qubitsOf(step).length > 1)
      for (const qubit of qubitsOf(step)) qubits.add(qubit);
    else if (movesZero(step)) disturbed.add(qubitsOf(step)[0]);
  });
  const areAllSampled = disturbed.size > 0 && watched.hasCounts && samplesAllQubits(circuit);
  for (const qubit of disturbed) {
    if (areAllSampled || measured.has(qubit) || watched.has(qubit)) qubits.add(qubit);
  }
  for (let qubit = 0; qubits.size < least; qubit++) qubits.add(qubit);
  return new StoredQubits([...qubits].sort((a, b) => a - b));
}

function movesZero(step: Instruction): boolean {
  if (step.kind === 'channel') return !keepsZero(step.channel);
  return step.kind === 'computed-channel' && !keepsZero(step.channelFor(1));
}
