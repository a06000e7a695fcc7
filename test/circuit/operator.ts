import { expect } from 'vitest';
import type { Circuit } from '../../src/circuit/circuit.js';
import { gateMatrix, type Gate } from '../../src/circuit/gates.js';
import type { Matrix } from '../../src/circuit/matrix.js';
import { oneShot } from './one-shot.js';

/** The matrix of all the gates of a small circuit. */
export function operatorOf(circuit: Circuit): Matrix {
  const dimension = 2 ** circuit.qubits;
  let operator: Matrix = new Float64Array(2 * dimension * dimension);
  for (let row = 0; row < dimension; row++) operator[2 * (row * dimension + row)] = 1;
  for (const gate of oneShot(circuit).gates) {
    operator = multiply(gate, operator, dimension);
  }
  return operator;
}

function multiply(gate: Gate, operator: Matrix, dimension: number): Matrix {
  const matrix = gateMatrix(gate);
  const size = 2 ** gate.targets.length;
  const gather = (index: number) =>
    gate.targets.reduce((sum, qubit, bit) => sum | (((index >> qubit) & 1) << bit), 0);
  const scatter = (index: number) =>
    gate.targets.reduce((sum, qubit, bit) => sum | (((index >> bit) & 1) << qubit), 0);

  const result = operator.slice();
  for (let row = 0; row < dimension; row++) {
    if (gate.controls.some(({ qubit, value }) => ((row >> qubit) & 1) !== value)) continue;
    result.fill(0, 2 * row * dimension, 2 * (row + 1) * dimension);
    for (let inner = 0; inner < size; inner++) {
      const [re, im] = matrix.subarray(2 * (gather(row) * size + inner));
      const sourceRow = (row & ~scatter(size - 1)) | scatter(inner);
      for (let column = 0; column < dimension; column++) {
        const from = 2 * (sourceRow * dimension + column);
        const to = 2 * (row * dimension + column);
        result[to] += re * operator[from] - im * operator[from + 1];
        result[to + 1] += re * operator[from + 1] + im * operator[from];
      }
    }
  }
  return result;
}

/** Equal entry by entry up to rounding, global phase included. */
export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>): void {
  expect(actual.length).toBe(expected.length);
  const errors = Array.from(actual, (value, index) => Math.abs(value - expected[index]));
  expect(Math.max(...errors)).toBeLessThan(1e-12);
}
