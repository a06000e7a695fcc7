// Rotations about Pauli strings, and product formulas of them, as base gates.

import { ArgumentError, LimitError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import { checkWholeNumber, type GateOptions } from './arguments.js';
import { constant, operation, type Expression } from './classical/expression.js';
import { gateWith } from './computed-gate.js';
import { BASE_GATES, inverseGate, type BaseGateName, type Control, type Gate } from './gates.js';
import type { ComputedGate } from './instruction.js';
import type { Observable, PauliTerm } from './readings/readings.js';

export interface EvolveOptions extends GateOptions {
  /** How many Trotter steps; 1 by default. */
  readonly steps?: number;
  /** The error falls as `steps` to the power of minus this; 1 by default. */
  readonly order?: 1 | 2 | 4;
}

const MAX_EVOLUTION_GATES = 10_000_000;
/** The shares of a step that Suzuki's fourth-order formula gives to five second-order steps. */
const OUTER = 1 / (4 - Math.cbrt(4));
const SUZUKI_SHARES = [OUTER, OUTER, 1 - 4 * OUTER, OUTER, OUTER];

/**
 * exp(-i angle term / 2). A long string is turned into Z on each qubit, and CX gates gather its
 * parity on the last. The planner makes one phase of that ladder and the `rz` in it.
 */
export function rotationGates(
  { coefficient, paulis, qubits }: PauliTerm,
  angle: Expression,
  controls: readonly Control[],
): (Gate | ComputedGate)[] {
  const turn = (name: BaseGateName, targets: readonly number[], factor = coefficient) => {
    const scaled = factor === 1 ? angle : operation('*', [constant(factor), angle]);
    return gateWith(name, [scaled], targets, controls);
  };
  if (paulis === '') return [turn('gphase', [], -coefficient / 2)];
  const own = `r${paulis.toLowerCase()}`;
  if (own in BASE_GATES) return [turn(own as BaseGateName, qubits)];

  const before: Gate[] = [];
  const add = (name: BaseGateName, target: number, ...ones: number[]) => {
    const controls = ones.map((qubit): Control => ({ qubit, value: 1 }));
    before.push({ kind: 'gate', name, params: [], targets: [target], controls });
  };
  qubits.forEach((qubit, at) => paulis[at] !== 'Z' && add(paulis[at] === 'X' ? 'h' : 'sx', qubit));
  qubits.slice(1).forEach((qubit, at) => add('x', qubit, qubits[at]));
  return [...before, turn('rz', qubits.slice(-1)), ...before.map(inverseGate).reverse()];
}

/** Trotter steps for exp(-i time terms), with the first term acting first. */
export function evolutionGates(
  terms: Observable,
  time: Expression,
  controls: readonly Control[],
  { steps = 1, order = 1 }: EvolveOptions,
): (Gate | ComputedGate)[] {
  checkWholeNumber('evolve', 'steps', steps, 1);
  if (order !== 1 && order !== 2 && order !== 4) {
    throw new ArgumentError(`evolve: order must be 1, 2 or 4, not ${describeValue(order)}`);
  }
  const step = sharesOfStep(terms, order).flatMap(({ term, share }) => {
    const coefficient = (2 * share * term.coefficient) / steps;
    return rotationGates({ ...term, coefficient }, time, controls);
  });
  if (step.length * steps > MAX_EVOLUTION_GATES) {
    throw new LimitError(
      `evolve: ${plural(steps, 'step')} of ${plural(step.length, 'gate')} are too many; ` +
        `the limit is ${plural(MAX_EVOLUTION_GATES, 'gate')}`,
    );
  }
  return Array.from({ length: step.length * steps }, (_, at) => step[at % step.length]);
}

/** The rotations of one step, with neighbours about one string joined. */
function sharesOfStep(terms: Observable, order: number): { term: PauliTerm; share: number }[] {
  if (order === 1) return terms.map((term) => ({ term, share: 1 }));
  const rotations: { term: PauliTerm; share: number }[] = [];
  for (const share of order === 2 ? [1] : SUZUKI_SHARES) {
    for (const term of terms.concat(terms.toReversed())) {
      const last = rotations.at(-1);
      if (last?.term === term) last.share += share / 2;
      else rotations.push({ term, share: share / 2 });
    }
  }
  return rotations;
}
