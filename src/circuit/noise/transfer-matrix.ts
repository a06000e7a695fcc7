// Channels as Pauli transfer matrices.
//
// A density matrix is the list of the expectation values of all Pauli strings, and a channel is a real
// matrix on that list. A string's code has a digit in base 4 for each qubit, the first lowest, with I,
// X, Y and Z as 0 to 3.

import { sizeOf, type Matrix } from '../matrix.js';

/** Row by row. Most are small and short-lived, for which a plain array costs far less than a typed one. */
export type TransferMatrix = number[];

const zerosByLength: number[][] = [];

/** The -0 keeps V8 from storing them as integers, which the first fraction would have to undo. */
export function zeros(length: number): number[] {
  return (zerosByLength[length] ??= Array.from({ length }, () => -0)).slice();
}

/** A Pauli string takes each basis state s to `s ^ flips`, times `phases[s]`, given as re, im. */
interface PauliAction {
  readonly flips: number;
  readonly phases: Float64Array;
}

const actionsBySize: PauliAction[][] = [];

/** For each code. */
function pauliActions(size: number): PauliAction[] {
  return (actionsBySize[size] ??= Array.from({ length: size * size }, (_, code) => {
    const phases = new Float64Array(2 * size);
    let flips = 0;
    for (let state = 0; state < size; state++) {
      let quarters = 0;
      for (let bit = 1, rest = code; rest > 0; bit *= 2, rest >>= 2) {
        if (rest % 4 === 1 || rest % 4 === 2) flips |= bit;
        if (rest % 4 === 2) quarters++;
        if (rest % 4 >= 2 && state & bit) quarters += 2;
      }
      phases[2 * state + (quarters % 2)] = quarters % 4 < 2 ? 1 : -1;
    }
    return { flips, phases };
  }));
}

/** Of the map that takes rho to the sum of K rho K†. */
export function transferOfOperators(operators: readonly Matrix[]): TransferMatrix {
  const size = sizeOf(operators[0]);
  const actions = pauliActions(size);
  const transfer = zeros(actions.length * actions.length);
  const image = zeros(2 * size * size);
  for (let column = 0; column < actions.length; column++) {
    const { flips, phases } = actions[column];
    for (let at = 0; at < image.length; at++) image[at] = 0;
    for (const operator of operators) {
      for (let a = 0; a < size; a++) {
        for (let state = 0; state < size; state++) {
          const at = 2 * (a * size + (state ^ flips));
          const re = operator[at] * phases[2 * state] - operator[at + 1] * phases[2 * state + 1];
          const im = operator[at] * phases[2 * state + 1] + operator[at + 1] * phases[2 * state];
          if (re === 0 && im === 0) continue;
          for (let b = 0; b < size; b++) {
            const other = 2 * (b * size + state);
            image[2 * (a * size + b)] += re * operator[other] + im * operator[other + 1];
            image[2 * (a * size + b) + 1] += im * operator[other] - re * operator[other + 1];
          }
        }
      }
    }
    for (let row = 0; row < actions.length; row++) {
      const string = actions[row];
      let trace = 0;
      for (let state = 0; state < size; state++) {
        const at = 2 * (state * size + (state ^ string.flips));
        trace +=
          image[at] * string.phases[2 * state] - image[at + 1] * string.phases[2 * state + 1];
      }
      transfer[row * actions.length + column] = trace / size;
    }
  }
  return transfer;
}

/** Of a gate on one qubit that turns the phase of 1 by an angle. */
export function phaseTransfer(angle: number): TransferMatrix {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [1, 0, 0, 0, 0, cos, -sin, 0, 0, sin, cos, 0, 0, 0, 0, 1];
}

export function identityTransfer(qubits: number): TransferMatrix {
  const size = 4 ** qubits;
  const transfer = zeros(size * size);
  for (let code = 0; code < size; code++) transfer[code * (size + 1)] = 1;
  return transfer;
}

/** `second` after `first`. It is quick where `second` has many zeros. */
export function composeTransfers(second: TransferMatrix, first: TransferMatrix): TransferMatrix {
  const size = Math.sqrt(first.length) | 0;
  const product = zeros(first.length);
  for (let row = 0; row < first.length; row += size) {
    for (let inner = 0; inner < size; inner++) {
      const factor = second[row + inner];
      if (factor === 0) continue;
      for (let column = 0; column < size; column++)
        product[row + column] += factor * first[inner * size + column];
    }
  }
  return product;
}

/** Adds a multiple of two channels on one qubit each to a channel on both. */
export function addPair(
  sum: TransferMatrix,
  weight: number,
  low: TransferMatrix,
  high: TransferMatrix,
): TransferMatrix {
  for (let outer = 0; outer < 16; outer++) {
    const factor = weight * high[outer];
    if (factor === 0) continue;
    const first = 64 * (outer >> 2) + 4 * (outer & 3);
    for (let inner = 0; inner < 16; inner++)
      sum[first + 16 * (inner >> 2) + (inner & 3)] += factor * low[inner];
  }
  return sum;
}

export function transposeTransfer(transfer: TransferMatrix): TransferMatrix {
  const size = Math.sqrt(transfer.length) | 0;
  return transfer.map((_, at) => transfer[(at % size) * size + Math.floor(at / size)]);
}

/** Whether the strings of two codes anticommute. */
export function anticommute(a: number, b: number): boolean {
  let isOdd = false;
  for (; a > 0 && b > 0; a = Math.floor(a / 4), b = Math.floor(b / 4))
    if (a % 4 !== 0 && b % 4 !== 0 && a % 4 !== b % 4) isOdd = !isOdd;
  return isOdd;
}
