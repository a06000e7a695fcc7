// Takes a circuit from a caller, who may go on changing it.

import { inspect } from 'node:util';
import { ArgumentError } from '../errors.js';
import { assembleCircuit, declaredParameters, isCircuit, type Circuit } from './circuit.js';
import { bindParameters, type ParameterValues } from './parameters.js';

export function checkCircuit(circuit: unknown, caller: string): void {
  if (isCircuit(circuit)) return;
  const remedy = typeof circuit === 'string' ? ' Read OpenQASM with parseQasm(text) first.' : '';
  const given = inspect(circuit, { depth: 0, maxStringLength: 40, breakLength: Infinity });
  throw new ArgumentError(`${caller} needs a Circuit, not ${given}.${remedy}`);
}

/** The circuit with its parameters bound, and safe from what its owner adds while it runs. */
export function snapshotOf(circuit: Circuit, params: ParameterValues | undefined): Circuit {
  return copyOf(bindParameters(circuit, params));
}

export function copyOf(circuit: Circuit): Circuit {
  const { qubits, registers, instructions } = circuit;
  return assembleCircuit(qubits, registers, instructions.slice(), declaredParameters(circuit));
}
