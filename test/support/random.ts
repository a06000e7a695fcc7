/** Reproducible numbers in (0, 1), by the mulberry32 generator. */
export function seededRandom(seed: number): () => number {
  let counter = seed | 0;
  return () => {
    counter = (counter + 0x6d2b79f5) | 0;
    let mixed = Math.imul(counter ^ (counter >>> 15), counter | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (((mixed ^ (mixed >>> 14)) >>> 0) + 0.5) / 2 ** 32;
  };
}

/** A normalised state with no zero amplitude, as re, im, re, im, ... */
export function randomState(qubits: number, seed: number): Float64Array {
  const random = seededRandom(seed);
  const state = new Float64Array(2 * 2 ** qubits).map(() => random() - 0.5);
  const norm = Math.sqrt(state.reduce((sum, part) => sum + part * part, 0));
  return state.map((part) => part / norm);
}

export const UNITARY_SHAPES = ['dense', 'diagonal', 'permutation'] as const;
export type UnitaryShape = (typeof UNITARY_SHAPES)[number];
export type Rows = { re: number; im: number }[][];

/** A random unitary matrix on `targets` qubits. A permutation has random phases too. */
export function randomUnitary(shape: UnitaryShape, targets: number, seed: number): Rows {
  const random = seededRandom(seed);
  const columns = range(2 ** targets);
  const order = shape === 'permutation' ? sortedBy(columns, columns.map(random)) : columns;
  const rows = order.map((kept) =>
    columns.map((column) =>
      shape === 'dense' || column === kept
        ? { re: random() - 0.5, im: random() - 0.5 }
        : { re: 0, im: 0 },
    ),
  );
  // The second sweep removes the rounding errors of the first.
  orthonormalise(rows);
  orthonormalise(rows);
  return rows;
}

/** 0, 1, ..., length - 1. */
export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

function sortedBy(items: number[], keys: number[]): number[] {
  return items.toSorted((a, b) => keys[a] - keys[b]);
}

/** Gram-Schmidt, in place. */
function orthonormalise(rows: Rows): void {
  rows.forEach((row, index) => {
    for (const earlier of rows.slice(0, index)) {
      let [re, im] = [0, 0];
      earlier.forEach((entry, column) => {
        re += entry.re * row[column].re + entry.im * row[column].im;
        im += entry.re * row[column].im - entry.im * row[column].re;
      });
      earlier.forEach((entry, column) => {
        row[column].re -= re * entry.re - im * entry.im;
        row[column].im -= re * entry.im + im * entry.re;
      });
    }
    const norm = Math.hypot(...row.flatMap(({ re, im }) => [re, im]));
    for (const entry of row) {
      entry.re /= norm;
      entry.im /= norm;
    }
  });
}
