import type { Observable } from '../../circuit/readings/readings.js';

/** The means of some values over shots, which come in groups. */
export class ShotMeans {
  readonly means: number[] = [];
  /** The sums of squared distances from the means, kept by the formula of Chan, Golub and LeVeque. */
  readonly squares: number[] = [];
  shots = 0;

  /** Of one shot's value. */
  variance(at: number): number {
    return this.squares[at] / Math.max(this.shots - 1, 1);
  }

  /** Takes a group's means, and unless all its shots have those, its own sums of squares. */
  add(shots: number, values: ArrayLike<number>, squares?: ArrayLike<number>): void {
    const before = this.shots;
    this.shots += shots;
    const share = shots / this.shots;
    for (let at = 0; shots > 0 && at < values.length; at++) {
      const distance = values[at] - (this.means[at] ?? 0);
      this.means[at] = (this.means[at] ?? 0) + share * distance;
      this.squares[at] =
        (this.squares[at] ?? 0) + before * share * distance * distance + (squares?.[at] ?? 0);
    }
  }
}

/** Shots whose values spread less than this share of an observable's size all had the same value. */
const ROUNDING = 1e-5;

/**
 * The standard error of a mean over `shots`, from the variance of one. If they all agreed, an outcome
 * that none of them drew may still be as likely as one in `shots`, and that sets the error.
 */
export function standardErrorOf(variance: number, shots: number, observable: Observable): number {
  const size = observable.reduce(
    (sum, { coefficient, qubits }) => sum + (qubits.length > 0 ? Math.abs(coefficient) : 0),
    0,
  );
  return Math.sqrt(variance) > ROUNDING * size ? Math.sqrt(variance / shots) : size / shots;
}
