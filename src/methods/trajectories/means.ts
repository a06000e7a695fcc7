import { ArgumentError } from '../../errors.js';

/** The means of some values over shots, which come in groups that share their values. */
export class ShotMeans {
  readonly means: number[] = [];
  /** The sums of squared distances from the means, kept by Welford's method. */
  private readonly squares: number[] = [];
  private shots = 0;

  add(values: readonly number[], shots: number): void {
    const before = this.shots;
    this.shots += shots;
    const share = shots / this.shots;
    values.forEach((value, at) => {
      const distance = value - (this.means[at] ?? 0);
      this.means[at] = (this.means[at] ?? 0) + share * distance;
      this.squares[at] = (this.squares[at] ?? 0) + before * share * distance * distance;
    });
  }

  standardErrors(): number[] {
    const shots = this.shots;
    if (shots < 2) {
      throw new ArgumentError(
        'the shots branch, so an expectation value is their mean, and its standard error needs ' +
          'at least 2 of them. Ask for more shots.',
      );
    }
    return this.squares.map((squares) => Math.sqrt(squares / (shots - 1) / shots));
  }
}
