import { Circuit } from '../../src/circuit/circuit.js';
import { randomUnitary } from './random.js';
import type { Step } from './reference.js';

/** The circuit that a user would build for these steps. */
export function buildCircuit(width: number, steps: readonly Step[]): Circuit {
  const circuit = new Circuit(width);
  for (const step of steps) {
    const { qubits, controls, openControls } = step;
    const options = { controls, openControls };
    if (step.gate === 'unitary') {
      circuit.unitary(randomUnitary(step.shape, qubits.length, step.seed), qubits, options);
    } else {
      const method = circuit[step.gate].bind(circuit) as (...operands: unknown[]) => Circuit;
      method(...step.angles, ...qubits, options);
    }
  }
  return circuit;
}
