// Expectation values and derivatives, the slow and obvious way.

import { evolve, step } from './reference.js';

/** A label, with qubit 0 on its right, and its coefficient. */
export type Term = readonly [label: string, coefficient: number];

/** What the string with this label makes of `state`. */
export function pauliImage(state: Float64Array, label: string): Float64Array {
  const steps = [...label.toLowerCase()]
    .reverse()
    .flatMap((letter, qubit) => (letter === 'i' ? [] : step(letter as 'x', [qubit])));
  return evolve(state, steps);
}

export function innerProductOf(bra: Float64Array, ket: Float64Array): { re: number; im: number } {
  const sum = { re: 0, im: 0 };
  for (let at = 0; at < bra.length; at += 2) {
    sum.re += bra[at] * ket[at] + bra[at + 1] * ket[at + 1];
    sum.im += bra[at] * ket[at + 1] - bra[at + 1] * ket[at];
  }
  return sum;
}

export function expectationOf(state: Float64Array, terms: readonly Term[]): number {
  return terms.reduce(
    (sum, [label, weight]) => sum + weight * innerProductOf(state, pauliImage(state, label)).re,
    0,
  );
}

/** exp(-i angle P / 2) `state`, for the string P with this label. */
export function pauliRotated(state: Float64Array, label: string, angle: number): Float64Array {
  const image = pauliImage(state, label);
  const [cosine, sine] = [Math.cos(angle / 2), Math.sin(angle / 2)];
  return state.map((part, at) => cosine * part + sine * (at % 2 ? -image[at - 1] : image[at + 1]));
}

/** A central difference, good to about 1e-8. */
export function finiteDifference(f: (shift: number) => number): number {
  return (f(1e-6) - f(-1e-6)) / 2e-6;
}
