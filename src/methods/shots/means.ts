/** The means of some values over shots, which come in groups. */
export class ShotMeans {
  readonly means: number[] = [];
  /** The sums of squared distances from the means, kept by the formula of Chan, Golub and LeVeque. */
  readonly squares: number[] = [];
  shots = 0;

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
