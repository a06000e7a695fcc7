// Multiplies each run of operations on one pair of wires into a 4x4 matrix, where that is cheaper.

import { identity, type Matrix } from '../../circuit/matrix.js';
import { and, bit, count, lowest, members, withoutLowest, type Mask } from '../bits.js';
import { OperationKind, costOf, dense, type Operation } from '../operation.js';
import { PAULI_X, mixRows, product, relabel, swapTwoBits, turnEntries } from '../small-matrix.js';
import type { Costs } from '../target.js';

interface PairRun {
  readonly wires: Mask;
  readonly operations: Operation[];
  cost: number;
}

export function fusePairs(input: readonly Operation[], wires: number, costs: Costs): Operation[] {
  const output: Operation[] = [];
  const runs = new Array<PairRun | undefined>(wires).fill(undefined);
  // For each wire, the operations on it alone that follow its run.
  const loose = Array.from({ length: wires }, (): Operation[] => []);

  const append = (run: PairRun, op: Operation): void => {
    run.operations.push(op);
    run.cost += costOf(op, costs);
  };

  const absorbLoose = (run: PairRun, wire: number): void => {
    if (loose[wire].length === 0) return;
    for (const op of loose[wire]) append(run, op);
    loose[wire] = [];
  };

  const close = (wire: number): void => {
    const run = runs[wire];
    if (run === undefined) return;
    const low = lowest(run.wires);
    const high = lowest(withoutLowest(run.wires));
    runs[low] = runs[high] = undefined;
    if (run.cost < costs.pairMatrix) {
      for (const op of run.operations) output.push(op);
      return;
    }
    absorbLoose(run, low);
    absorbLoose(run, high);
    output.push(dense([low, high], multiplyOut(run.operations, low, high)));
  };

  const drain = (wire: number): void => {
    close(wire);
    for (const op of loose[wire]) output.push(op);
    loose[wire] = [];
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
        run = runs[low] = runs[high] = { wires: touched, operations: [], cost: 0 };
      }
      absorbLoose(run, low);
      absorbLoose(run, high);
      append(run, op);
    } else {
      members(touched).forEach(drain);
      output.push(op);
    }
  }
  for (let wire = 0; wire < wires; wire++) drain(wire);
  return output;
}

function multiplyOut(operations: readonly Operation[], low: number, high: number): Matrix {
  const inPair = (wires: Mask): number =>
    (and(wires, bit(low)) === 0 ? 0 : 1) | (and(wires, bit(high)) === 0 ? 0 : 2);
  let matrix = identity(4);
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
      const factor = op.kind === OperationKind.Not ? PAULI_X : op.matrix;
      if (op.ones === 0) mixRows(matrix, 4, 0, target, factor);
      if (op.ones === op.reads) mixRows(matrix, 4, other, 3, factor);
    }
  }
  return matrix;
}
