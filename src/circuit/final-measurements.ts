import { ArgumentError } from '../errors.js';
import type { Circuit } from './circuit.js';
import type { Gate } from './gate.js';
import type { Measurement } from './instruction.js';

/** The first qubit of `gate`, target or control, that is in `measured`. */
export function findMeasuredQubit(
  gate: Gate,
  measured: { has(qubit: number): boolean },
): number | undefined {
  for (const target of gate.targets) if (measured.has(target)) return target;
  for (const { qubit } of gate.controls) if (measured.has(qubit)) return qubit;
  return undefined;
}

/**
 * Separates a circuit's gates from its final measurements, keeping the order of each. A measurement
 * is final if no later gate touches its qubit, even when gates on other qubits follow, so all of
 * them can be sampled from the state that the gates leave. Any other measurement is refused.
 */
export function splitFinalMeasurements(circuit: Circuit): {
  gates: Gate[];
  measurements: Measurement[];
} {
  const gates: Gate[] = [];
  const measurements: Measurement[] = [];
  const measured = new Set<number>();
  for (const instruction of circuit.instructions) {
    if (instruction.kind === 'measure') {
      measurements.push(instruction);
      measured.add(instruction.qubit);
      continue;
    }
    if (instruction.kind !== 'gate') {
      throw new ArgumentError(
        `the circuit has more than gates and final measurements: ${instruction.kind}`,
      );
    }
    const qubit = findMeasuredQubit(instruction, measured);
    if (qubit !== undefined) {
      throw new ArgumentError(
        `instruction ${gates.length + measurements.length} (${instruction.name}) uses qubit ` +
          `${qubit} after it is measured, and mid-circuit measurement is not supported; ` +
          'measure each qubit after its last gate',
      );
    }
    gates.push(instruction);
  }
  return { gates, measurements };
}
