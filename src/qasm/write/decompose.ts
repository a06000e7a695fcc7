// Writes any unitary matrix as base gates, exactly, since OpenQASM has no way to state a matrix.
//
// Givens rotations make the matrix diagonal. Its rows are taken in Gray-code order, so each rotation
// mixes two basis states that differ in one qubit: it is the gate r, controlled by the other targets.

import type { Control, Gate, GateName } from '../../circuit/gates.js';
import type { Matrix } from '../../circuit/matrix.js';

/** An entry or angle this small is what rounding left of a zero. */
const NEGLIGIBLE = 1e-16;

/** Gates whose product is `gate`, phase included: up to 4^k / 2 + 2^k of them for k targets. */
export function decomposeUnitary(gate: Gate, unitary: Matrix): Gate[] {
  const { targets } = gate;
  const size = 2 ** targets.length;
  const matrix = unitary.slice();
  const entry = (row: number, column: number) => {
    const [re, im] = [matrix[2 * (row * size + column)], matrix[2 * (row * size + column) + 1]];
    return { magnitude: Math.hypot(re, im), phase: Math.atan2(im, re) };
  };
  /** A gate on one target that acts only where the others are as in the basis state `row`. */
  const within = (row: number, target: number, name: GateName, params: number[]): Gate => ({
    kind: 'gate',
    name,
    params,
    targets: name === 'gphase' ? [] : [targets[target]],
    controls: [
      ...gate.controls,
      ...targets
        .map((qubit, bit): Control => ({ qubit, value: (row >> bit) & 1 ? 1 : 0 }))
        .filter((_, bit) => bit !== target),
    ],
  });

  const rotations: Gate[] = [];
  for (let done = 0; done < size - 1; done++) {
    for (let step = size - 1; step > done; step--) {
      const [keptRow, clearedRow] = [grayCode(step - 1), grayCode(step)];
      const [kept, cleared] = [entry(keptRow, grayCode(done)), entry(clearedRow, grayCode(done))];
      if (cleared.magnitude < NEGLIGIBLE) continue;
      const theta = 2 * Math.atan2(cleared.magnitude, kept.magnitude);
      const phi = cleared.phase - kept.phase - Math.PI / 2;
      rotateRows(matrix, size, keptRow, clearedRow, theta, phi);
      const target = Math.log2(keptRow ^ clearedRow);
      rotations.push(within(keptRow, target, 'r', [-theta, keptRow < clearedRow ? phi : -phi]));
    }
  }

  const phases: Gate[] = [];
  for (let row = 0; row < size; row += 2) {
    const [even, odd] = [entry(row, row).phase, entry(row + 1, row + 1).phase];
    phases.push(within(row, 0, 'gphase', [even]), within(row, 0, 'p', [odd - even]));
  }
  return phases
    .filter(({ params }) => Math.abs(params[0]) >= NEGLIGIBLE)
    .concat(rotations.reverse());
}

function grayCode(step: number): number {
  return step ^ (step >> 1);
}

/** Multiplies two rows by r(theta, phi), with `first` as its |0> and `second` as its |1>. */
function rotateRows(
  matrix: Matrix,
  size: number,
  first: number,
  second: number,
  theta: number,
  phi: number,
): void {
  const cosine = Math.cos(theta / 2);
  const x = Math.sin(theta / 2) * Math.cos(phi);
  const y = Math.sin(theta / 2) * Math.sin(phi);
  for (let column = 0; column < size; column++) {
    const upper = 2 * (first * size + column);
    const lower = 2 * (second * size + column);
    const upperRe = matrix[upper];
    const upperIm = matrix[upper + 1];
    const lowerRe = matrix[lower];
    const lowerIm = matrix[lower + 1];
    matrix[upper] = cosine * upperRe - y * lowerRe + x * lowerIm;
    matrix[upper + 1] = cosine * upperIm - y * lowerIm - x * lowerRe;
    matrix[lower] = cosine * lowerRe + y * upperRe + x * upperIm;
    matrix[lower + 1] = cosine * lowerIm + y * upperIm - x * upperRe;
  }
}
