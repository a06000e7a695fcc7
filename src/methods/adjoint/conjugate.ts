// Moves Pauli strings from the end of a small gate to its start: P becomes U† P U.

import { gateMatrix, type Gate } from '../../circuit/gates.js';
import { identity } from '../../circuit/matrix.js';
import { countInWord, has, maskOf, permute, without } from '../../plan/bits.js';
import type { WeightedString } from './generators.js';

/** A share of a string that is smaller than this is rounding. */
const NEGLIGIBLE = 1e-15;

/** The image of any string under a gate on one or two qubits, controls included. */
export function conjugation(gate: Gate): (term: WeightedString) => WeightedString[] {
  const qubits = [...gate.targets, ...gate.controls.map(({ qubit }) => qubit)];
  const own = maskOf(qubits);
  const size = 1 << qubits.length;
  const matrix = withControls(gate, size);
  const gather = (mask: number) =>
    qubits.reduce((bits, qubit, at) => (has(mask, qubit) ? bits | (1 << at) : bits), 0);
  const images: WeightedString[][] = [];
  return (term) => {
    const [flips, signs] = [gather(term.flips), gather(term.signs)];
    return (images[flips * size + signs] ??= imageOf(flips, signs, matrix, size)).map((part) => ({
      flips: without(term.flips, own) + permute(part.flips, qubits),
      signs: without(term.signs, own) + permute(part.signs, qubits),
      weight: term.weight * part.weight,
    }));
  };
}

/** The gate's matrix on its targets and then its controls. */
function withControls(gate: Gate, size: number): Float64Array {
  const inner = gateMatrix(gate);
  if (gate.controls.length === 0) return inner;
  const width = 1 << gate.targets.length;
  const corner = gate.controls.reduce((sum, { value }, at) => sum + ((value * width) << at), 0);
  const matrix = identity(size);
  for (let row = 0; row < width; row++) {
    const entries = inner.subarray(2 * row * width, 2 * (row + 1) * width);
    matrix.set(entries, 2 * ((corner + row) * size + corner));
  }
  return matrix;
}

/** A string takes |k> to i^quarterTurns |k XOR flips>. */
function quarterTurns(flips: number, signs: number, k: number): number {
  return countInWord(flips & signs) + 2 * countInWord(signs & k);
}

/** The weight of each string Q is the trace of U† P U Q, over the size. */
function imageOf(flips: number, signs: number, u: Float64Array, size: number): WeightedString[] {
  const parts: WeightedString[] = [];
  for (let toFlips = 0; toFlips < size; toFlips++) {
    for (let toSigns = 0; toSigns < size; toSigns++) {
      let sum = 0;
      for (let column = 0; column < size; column++) {
        const turnsOfQ = quarterTurns(toFlips, toSigns, column);
        for (let row = 0; row < size; row++) {
          const left = 2 * ((row ^ flips) * size + column);
          const right = 2 * (row * size + (column ^ toFlips));
          const turns = turnsOfQ + quarterTurns(flips, signs, row);
          const real =
            turns % 2 === 0
              ? u[left] * u[right] + u[left + 1] * u[right + 1]
              : u[left + 1] * u[right] - u[left] * u[right + 1];
          sum += turns % 4 < 2 ? real : -real;
        }
      }
      const weight = sum / size;
      if (Math.abs(weight) > NEGLIGIBLE) parts.push({ flips: toFlips, signs: toSigns, weight });
    }
  }
  return parts;
}
