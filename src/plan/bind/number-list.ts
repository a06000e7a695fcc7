/** A list of numbers that keeps its memory when it is cleared. */
export class NumberList {
  values = new Float64Array(4096);
  length = 0;

  cleared(): this {
    this.length = 0;
    return this;
  }

  /** Makes room for `count` more, so that pushing them leaves `values` the same array. */
  reserve(count: number): void {
    if (this.length + count <= this.values.length) return;
    const larger = new Float64Array(2 * (this.length + count));
    larger.set(this.values);
    this.values = larger;
  }

  push(value: number): this {
    if (this.length === this.values.length) this.reserve(1);
    this.values[this.length++] = value;
    return this;
  }

  view(): Float64Array {
    return this.values.subarray(0, this.length);
  }
}
