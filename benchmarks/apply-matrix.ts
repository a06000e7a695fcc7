// The plain product of a matrix and a state, which the yardstick for accuracy and the tests' reference
// are built on. It imports nothing, so that it can share no fault with what they check.

/** Where a matrix acts: on `targets`, the first being its lowest bit, if the other two lists hold. */
export interface Operands {
  readonly targets: readonly number[];
  readonly ones: readonly number[];
  readonly zeros: readonly number[];
}

/** Changes `state` in place. It and the matrix's rows are re, im, re, im, ... */
export function applyMatrix(
  state: Float64Array,
  matrix: Float64Array,
  { targets, ones, zeros }: Operands,
): void {
  const free = state.length - 2 - placeOf(targets) - placeOf(ones) - placeOf(zeros);
  const offsets = [placeOf(ones)];
  for (const target of targets) offsets.push(...offsets.map((offset) => offset | (2 << target)));
  (targets.length === 1 ? multiplyPairs : multiplySets)(state, matrix, offsets, free);
}

/** Where the amplitude starts in which just these qubits are 1. */
function placeOf(qubits: readonly number[]): number {
  return qubits.reduce((place, qubit) => place | (2 << qubit), 0);
}

/** Multiplies the amplitudes at `offsets`, for each value of the bits `free`. */
function multiplySets(state: Float64Array, matrix: Float64Array, offsets: number[], free: number) {
  const size = offsets.length;
  const before = new Float64Array(2 * size);
  let base = 0;
  do {
    for (let column = 0; column < size; column++) {
      before[2 * column] = state[base + offsets[column]];
      before[2 * column + 1] = state[base + offsets[column] + 1];
    }
    for (let row = 0, entry = 0; row < size; row++) {
      let re = 0;
      let im = 0;
      for (let at = 0; at < 2 * size; at += 2, entry += 2) {
        re += matrix[entry] * before[at] - matrix[entry + 1] * before[at + 1];
        im += matrix[entry] * before[at + 1] + matrix[entry + 1] * before[at];
      }
      state[base + offsets[row]] = re;
      state[base + offsets[row] + 1] = im;
    }
  } while ((base = (base - free) & free) !== 0);
}

/** The same written out for [[a, b], [c, d]], which is several times as fast. */
const multiplyPairs: typeof multiplySets = (state, matrix, [low, high], free) => {
  const [aRe, aIm, bRe, bIm, cRe, cIm, dRe, dIm] = matrix;
  let base = 0;
  do {
    const uRe = state[base + low];
    const uIm = state[base + low + 1];
    const vRe = state[base + high];
    const vIm = state[base + high + 1];
    state[base + low] = aRe * uRe - aIm * uIm + bRe * vRe - bIm * vIm;
    state[base + low + 1] = aRe * uIm + aIm * uRe + bRe * vIm + bIm * vRe;
    state[base + high] = cRe * uRe - cIm * uIm + dRe * vRe - dIm * vIm;
    state[base + high + 1] = cRe * uIm + cIm * uRe + dRe * vIm + dIm * vRe;
  } while ((base = (base - free) & free) !== 0);
};
