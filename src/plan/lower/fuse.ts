// Multiplies each run of operations on one pair of wires into a 4x4 matrix, where that is cheaper.

import { identity, type Matrix } from '../../circuit/matrix.js';
import { and, bit, count, lowest, members, withoutLowest, type Mask } from '../bits.js';
import { OperationKind, costOf, dense, rotation, type Operation } from '../operation.js';
import { mixRows, product, relabel, swapTwoBits, turnEntries } from '../small-matrix.js';
import type { Costs } from '../target.js';
import { splitOffAxes } from './two-qubit.js';

const NONE: readonly Operation[] = [];

interface PairRun {
  readonly wires: Mask;
  /** The operations on one of them alone that come first. */
  readonly leading: readonly Operation[];
  readonly operations: Operation[];
  cost: number;
}

export function fusePairs(input: readonly Operation[], wires: number, costs: Costs): Operation[] {
  const output: Operation[] = [];
  const runs = new Array<PairRun | undefined>(wires).fill(undefined);
  // For each wire, the operations on it alone that follow its run, after any gate that the run left over.
  const loose = Array.from({ length: wires }, (): Operation[] => []);
  const leftOver = new Array<Matrix | undefined>(wires).fill(undefined);

  const takeLoose = (wire: number): readonly Operation[] => {
    const operations = loose[wire];
    const first = leftOver[wire];
    if (operations.length === 0 && !first) return NONE;
    loose[wire] = [];
    leftOver[wire] = undefined;
    return first ? merged(first, operations, wire) : operations;
  };

  const append = (run: PairRun, operations: readonly Operation[]): void => {
    for (const op of operations) {
      run.operations.push(op);
      run.cost += costOf(op, costs);
    }
  };

  const emit = (operations: readonly Operation[]): void => {
    for (const op of operations) output.push(op);
  };

  const close = (wire: number): void => {
    const run = runs[wire];
    if (run === undefined) return;
    const low = lowest(run.wires);
    const high = lowest(withoutLowest(run.wires));
    runs[low] = runs[high] = undefined;
    const { leading } = run;
    if (leading.reduce((sum, op) => sum + costOf(op, costs), run.cost) < costs.pairMatrix) {
      emit(leading);
      return emit(run.operations);
    }
    // What one gate of a Trotter step leaves over usually cancels with what leads up to the next.
    let matrix = multiplyOut(leading.concat(run.operations), low, high, identity(4));
    let after = splitOffAxes(matrix);
    if (!after && leading.length > 0) {
      const inner = multiplyOut(run.operations, low, high, identity(4));
      after = splitOffAxes(inner);
      if (after) {
        emit(leading);
        matrix = inner;
      }
    }
    if (after) [leftOver[low], leftOver[high]] = after;
    else matrix = multiplyOut(takeLoose(low).concat(takeLoose(high)), low, high, matrix);
    output.push(dense([low, high], matrix));
  };

  const drain = (wire: number): void => {
    close(wire);
    emit(takeLoose(wire));
  };

  for (const op of input) {
    const touched = op.moves + op.reads;
    const width = op.kind <= OperationKind.Matrix ? count(touched) : Infinity;
    if (width === 1) {
      loose[lowest(touched)].push(op);
    } else if (width === 2) {
      const low = lowest(touched);
      const high = lowest(withoutLowest(touched));
      let run = runs[low];
      if (run?.wires !== touched) {
        close(low);
        close(high);
        run =
          runs[low] =
          runs[high] =
            {
              wires: touched,
              leading: takeLoose(low).concat(takeLoose(high)),
              operations: [],
              cost: 0,
            };
      }
      append(run, takeLoose(low));
      append(run, takeLoose(high));
      append(run, [op]);
    } else {
      members(touched).forEach(drain);
      output.push(op);
    }
  }
  for (let wire = 0; wire < wires; wire++) drain(wire);
  return output;
}

/** The gate `first` and then operations on its wire, of which those that are unitary become one. */
function merged(first: Matrix, operations: Operation[], wire: number): Operation[] {
  if (operations.some(({ kind }) => kind === OperationKind.Matrix))
    return [rotation(wire, first), ...operations];
  let matrix = first;
  for (const op of operations) {
    if (op.kind === OperationKind.Rotation) matrix = product(op.matrix, matrix);
    for (const { turns } of op.terms) turnEntries(matrix, 2, 1, 2, turns);
  }
  return [rotation(wire, matrix)];
}

/** Multiplies `matrix`, which it may overwrite, by the operations that follow it. */
function multiplyOut(
  operations: readonly Operation[],
  low: number,
  high: number,
  matrix: Matrix,
): Matrix {
  const inPair = (wires: Mask): number =>
    (and(wires, bit(low)) === 0 ? 0 : 1) | (and(wires, bit(high)) === 0 ? 0 : 2);
  for (const op of operations) {
    if (op.kind === OperationKind.Diagonal) {
      for (const { wires, turns } of op.terms) {
        const subset = inPair(wires);
        turnEntries(matrix, subset === 2 ? 8 : 4, 1, 4, turns);
        turnEntries(matrix, subset === 3 ? 8 : 12, 1, 4, turns);
      }
    } else if (op.targets.length === 2) {
      matrix = product(op.targets[0] === low ? op.matrix : relabel(op.matrix, swapTwoBits), matrix);
    } else {
      const target = inPair(op.moves);
      const other = 3 - target;
      if (op.ones === 0) applyToRows(op, matrix, 0, target);
      if (op.ones === op.reads) applyToRows(op, matrix, other, 3);
    }
  }
  return matrix;
}

function applyToRows(op: Operation, matrix: Matrix, first: number, second: number): void {
  if (op.kind !== OperationKind.Not) return mixRows(matrix, 4, first, second, op.matrix);
  for (let at = 0; at < 8; at++) {
    const held = matrix[8 * first + at];
    matrix[8 * first + at] = matrix[8 * second + at];
    matrix[8 * second + at] = held;
  }
}
