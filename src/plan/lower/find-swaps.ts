// Finds the SWAP gates of a routed circuit, each of which a compiler has made three entangling gates
// with one-qubit gates between. A SWAP only renames wires, where its parts would bring both into a tile.

import { gateMatrix, type Gate, type KrausOperator } from '../../circuit/gates.js';
import { identity } from '../../circuit/matrix.js';
import { mixRows, product, relabel, swapTwoBits } from '../small-matrix.js';
import { applyLocal, splitIntoLocals, type Locals } from './two-qubit.js';

type Action = Gate | KrausOperator;
type Axis = 'x' | 'z';
type Entangler = Gate & { readonly name: Axis | 'ecr' };

/** A gate on each of two qubits, and then a SWAP. */
export interface FoundSwap {
  readonly kind: 'found-swap';
  readonly qubits: readonly [number, number];
  readonly before: Locals;
}

/** Entangling gates on one pair, by their places, with nothing between but one-qubit gates. */
interface Run {
  readonly entanglers: number[];
  readonly places: number[];
}

export function findSwaps(
  actions: readonly Action[],
  qubits: number,
): (Action | FoundSwap | undefined)[] {
  const output: (Action | FoundSwap | undefined)[] = actions.slice();
  const runs = new Array<Run | undefined>(qubits).fill(undefined);
  // For each qubit, the axis about which its last gate turns it, if that gate is an entangler.
  const axes = new Array<Axis | undefined>(qubits).fill(undefined);
  for (let place = 0; place < actions.length; place++) {
    const action = actions[place];
    const { targets, controls = [] } = action;
    if (action.kind === 'gate' && targets.length === 1 && controls.length === 0) {
      runs[targets[0]]?.places.push(place);
      axes[targets[0]] = undefined;
      continue;
    }
    if (!isEntangler(action)) {
      for (const qubit of targets) runs[qubit] = undefined;
      for (const { qubit } of controls) runs[qubit] = undefined;
      continue;
    }
    const a = targets[0];
    const b = targets[1] ?? controls[0].qubit;
    const axisOfA = action.name === 'ecr' ? undefined : action.name;
    const axisOfB = axisOfA && 'z';
    // Two entanglers that share an axis are one controlled gate, and a SWAP takes three of those.
    const sharesAxis = axisOfA !== undefined && (axes[a] === axisOfA || axes[b] === axisOfB);
    axes[a] = axisOfA;
    axes[b] = axisOfB;
    let run = runs[a];
    if (run !== runs[b] || !run || sharesAxis)
      run = runs[a] = runs[b] = { entanglers: [], places: [] };
    const { entanglers, places } = run;
    entanglers.push(places.push(place) - 1);
    if (entanglers.length < 3) continue;
    const parts = places.slice(entanglers.at(-3));
    const gates = parts.map((at) => actions[at] as Gate);
    const before = keepsProductState(gates, a) && splitIntoLocals(unswapped(gates, a));
    if (!before) continue;
    for (const at of parts) output[at] = undefined;
    output[place] = { kind: 'found-swap', qubits: [a, b], before };
    runs[a] = runs[b] = undefined;
  }
  return output;
}

function isEntangler(action: Action): action is Entangler {
  if (action.kind !== 'gate') return false;
  const { name, controls } = action;
  if (name === 'ecr') return controls.length === 0;
  return (name === 'x' || name === 'z') && controls.length === 1 && controls[0].value === 1;
}

/** A product of two states that lie on no axis, and room to work on it. */
const PROBE = Float64Array.of(0.48, 0, 0.216, 0.288, 0.384, -0.512, 0.48, 0);
const state = new Float64Array(8);

/** A quick test, which most gates on `first` and one other qubit fail. */
function keepsProductState(gates: readonly Gate[], first: number): boolean {
  state.set(PROBE);
  for (const gate of gates) {
    if (gate.targets.length === 2) return true;
    const own = gateMatrix(gate);
    const target = Number(gate.targets[0] !== first);
    if (gate.controls.length === 0) mixRows(state, 1, 0, 1 << target, own);
    mixRows(state, 1, 2 >> target, 3, own);
  }
  const determinant =
    state[0] * state[6] - state[1] * state[7] - state[2] * state[4] + state[3] * state[5];
  return Math.abs(determinant) < 1e-9;
}

/** The product of gates on `first` and one other qubit, followed by a SWAP. */
function unswapped(gates: readonly Gate[], first: number) {
  let matrix = identity(4);
  for (const gate of gates) {
    const own = gateMatrix(gate);
    const target = Number(gate.targets[0] !== first);
    if (gate.targets.length === 2)
      matrix = product(target === 0 ? own : relabel(own, swapTwoBits), matrix);
    else if (gate.controls.length === 1) mixRows(matrix, 4, 2 >> target, 3, own);
    else applyLocal(matrix, target, own);
  }
  return relabel(matrix, swapTwoBits, (column) => column);
}
