/** Interleaved amplitudes in a state's precision: re, im, re, im, ... */
export type Amplitudes = Float32Array | Float64Array;

/** The width of the real and of the imaginary part of each amplitude. */
export type Precision = 'f32' | 'f64';

export const DEFAULT_PRECISION: Precision = 'f64';
export const AMPLITUDE_BYTES: Readonly<Record<Precision, number>> = { f32: 8, f64: 16 };

/** So many amplitudes, all 0. */
export function newAmplitudes(precision: Precision, count: number): Amplitudes {
  return new (precision === 'f32' ? Float32Array : Float64Array)(2 * count);
}
