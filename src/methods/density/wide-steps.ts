// Steps on more than two qubits of a density matrix, as gates and operators on the engine's qubits.

import { gateMatrix, type Control, type Gate, type KrausOperator } from '../../circuit/gates.js';
import { qubitsOf } from '../../circuit/instruction.js';
import { adjoint } from '../../circuit/matrix.js';
import { probabilityOf } from '../../circuit/noise/channel.js';
import { LimitError } from '../../errors.js';
import {
  and,
  bit,
  count,
  has,
  lowest,
  members,
  permute,
  without,
  xor,
  type Mask,
} from '../../plan/bits.js';
import type { PauliStep, Step } from './steps.js';

type Action = Gate | KrausOperator;

/** A mixture takes a factor for each value of its independent strings' signs. */
const MAX_INDEPENDENT_STRINGS = 12;
const ROOT = Math.SQRT1_2;
const REAL_GATES = ['id', 'x', 'z', 'h', 'swap'];

/** Takes a qubit's I, X, Y and Z to the entries of its 2x2 matrix, with the row as the lower bit. */
// prettier-ignore
const TO_ENTRIES = Float64Array.of(
  ROOT, 0, 0, 0, 0, 0, ROOT, 0,
  0, 0, ROOT, 0, 0, ROOT, 0, 0,
  0, 0, ROOT, 0, 0, -ROOT, 0, 0,
  ROOT, 0, 0, 0, 0, 0, -ROOT, 0,
);
const TO_STRINGS = adjoint(TO_ENTRIES);

/** The state is complex on the way, and real again at the end. */
export function wideActions(steps: readonly Step[]): Action[] {
  const actions: Action[] = [];
  const inEntries = new Set<number>();
  const change = (qubit: number, toEntries: boolean) => {
    if (inEntries.has(qubit) === toEntries) return;
    if (!inEntries.delete(qubit)) inEntries.add(qubit);
    const matrix = toEntries ? TO_ENTRIES : TO_STRINGS;
    actions.push({
      kind: 'gate',
      name: 'unitary',
      params: [],
      targets: wiresOf([qubit]),
      controls: [],
      matrix,
    });
  };
  for (const step of steps) {
    for (const qubit of step.kind === 'gate' ? qubitsOf(step) : step.qubits)
      change(qubit, step.kind === 'gate');
    if (step.kind === 'gate') {
      actions.push(onWires(step, 0), onWires(conjugate(step), 1));
    } else if (step.kind === 'paulis') {
      for (const action of pauliActions(step)) actions.push(action);
    } else {
      const matrix = new Float64Array(2 * step.matrix.length).map((_, at) =>
        at & 1 ? 0 : step.matrix[at >> 1],
      );
      actions.push({ kind: 'kraus', targets: wiresOf(step.qubits), matrix });
    }
  }
  for (const qubit of inEntries) change(qubit, false);
  return actions;
}

function wiresOf(qubits: readonly number[]): number[] {
  return qubits.flatMap((qubit) => [2 * qubit, 2 * qubit + 1]);
}

/** On the rows' bits, or with the offset 1 on the columns'. */
function onWires(gate: Gate, offset: number): Gate {
  return {
    ...gate,
    targets: gate.targets.map((qubit) => 2 * qubit + offset),
    controls: gate.controls.map(({ qubit, value }) => ({ qubit: 2 * qubit + offset, value })),
  };
}

function conjugate(gate: Gate): Gate {
  if (REAL_GATES.includes(gate.name)) return gate;
  if (gate.name === 'gphase') return { ...gate, params: [-gate.params[0]] };
  return {
    ...gate,
    name: 'unitary',
    params: [],
    matrix: gateMatrix(gate).map((part, at) => (at & 1 ? 0 - part : part)),
  };
}

function scaled(factor: number, controls: Control[]): KrausOperator {
  return { kind: 'kraus', targets: [], matrix: Float64Array.of(factor, 0), controls };
}

/** A mixture of Pauli strings shrinks each entry by twice the chance of a string that anticommutes with it. */
function pauliActions({ qubits, mixture }: PauliStep): Action[] {
  const wires = wiresOf(qubits);
  const { codes, chance, outcomes } = mixture;
  if (!codes) {
    // Every entry but the identity's has a first wire that is 1.
    const factor = 1 - (chance * outcomes) / (outcomes - 1);
    return wires.map((_, first) =>
      scaled(
        factor,
        wires.slice(0, first + 1).map((qubit, at) => ({ qubit, value: at === first ? 1 : 0 })),
      ),
    );
  }
  // An entry anticommutes with a string where these wires have odd parity. CX gates gather the parities on a few wires.
  const partners = wires.map((wire) => wire ^ 1);
  let masks = codes.map((code) => permute(code, partners));
  const gathering: Gate[] = [];
  let pivots: Mask = 0;
  for (let at = 0; at < masks.length; at++) {
    if (without(masks[at], pivots) === 0) continue;
    const pivot = lowest(without(masks[at], pivots));
    const others = masks[at] - bit(pivot);
    for (const qubit of members(others))
      gathering.push({
        kind: 'gate',
        name: 'x',
        params: [],
        targets: [pivot],
        controls: [{ qubit, value: 1 }],
      });
    masks = masks.map((mask) => (has(mask, pivot) ? xor(mask, others) : mask));
    pivots += bit(pivot);
  }
  if (count(pivots) > MAX_INDEPENDENT_STRINGS) {
    throw new LimitError(
      `a channel on ${qubits.length} qubits has ${count(pivots)} independent Pauli strings, and the limit for a density matrix is ` +
        `${MAX_INDEPENDENT_STRINGS}.\n  Split it into several channels, or use \`method: 'trajectories'\`.`,
    );
  }
  const places = members(pivots);
  const scalings = Array.from({ length: bit(places.length) - 1 }, (_, at) => {
    const ones = permute(at + 1, places);
    const factor = masks.reduce(
      (rest, mask, outcome) =>
        rest - 2 * (count(and(mask, ones)) % 2) * probabilityOf(mixture, outcome),
      1,
    );
    return scaled(
      factor,
      places.map((qubit) => ({ qubit, value: has(ones, qubit) ? 1 : 0 })),
    );
  });
  return [...gathering, ...scalings, ...gathering.toReversed()];
}
