import type { CircuitData } from '../circuit-data.js';
import { markMidCircuit } from '../classical/mid-circuit.js';
import {
  forEachInstruction,
  isMeasurement,
  mapBlocks,
  someInstruction,
  type Instruction,
} from '../instruction.js';
import { qubitsRead, type Readings } from './readings.js';

export function hasSnapshots({ instructions }: CircuitData): boolean {
  return someInstruction(instructions, ({ kind }) => kind === 'snapshot');
}

/** Whether a snapshot does, and so needs the whole state vector. */
export function takesAmplitudes({ instructions }: CircuitData): boolean {
  return someInstruction(
    instructions,
    (step) => step.kind === 'snapshot' && !!step.readings?.amplitudes,
  );
}

/** The circuit in which every snapshot has its qubits, and its own readings or else `usual`. */
export function resolveSnapshots(circuit: CircuitData, usual: Readings): CircuitData {
  if (!hasSnapshots(circuit)) return circuit;
  const known = new Map<Readings, number[]>();
  const resolve = (block: readonly Instruction[]): Instruction[] =>
    block.map((step) => {
      if (step.kind !== 'snapshot') return mapBlocks(step, resolve);
      const { readings = usual } = step;
      if (!known.has(readings)) known.set(readings, qubitsRead(readings, circuit.qubits));
      return { ...step, readings, qubits: known.get(readings)! };
    });
  return { ...circuit, instructions: resolve(circuit.instructions) };
}

export function withoutSnapshots(block: readonly Instruction[]): Instruction[] {
  return block
    .filter(({ kind }) => kind !== 'snapshot')
    .map((step) => mapBlocks(step, withoutSnapshots));
}

/** Whether a resolved snapshot reads a qubit after a measurement that is otherwise final. */
export function followsFinalMeasurement({ instructions }: CircuitData): boolean {
  const [own, without] = [instructions, withoutSnapshots(instructions)].map((block) => {
    let count = 0;
    forEachInstruction(markMidCircuit(block), (step) => {
      if (isMeasurement(step) && step.isMidCircuit) count++;
    });
    return count;
  });
  return own > without;
}
