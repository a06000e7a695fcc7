import type { Gate, KrausOperator } from '../circuit/gates.js';
import type { Placement } from '../placement/types.js';
import { rethrowNative, type NativeState } from '../platform/index.js';

/** The MPI ranks that share a state, or this process alone. All must make the same calls. */
export class Team {
  readonly rank: number;

  constructor(
    private readonly native: NativeState,
    private readonly ranks: Placement['ranks'],
  ) {
    this.rank = ranks?.job.rank ?? 0;
  }

  /** Every rank's value, by rank. Values travel as JSON. */
  async gather<Value>(own: Value): Promise<Value[]> {
    if (!this.ranks) return [own];
    const texts = await this.native.gather(JSON.stringify([own])).catch(rethrowNative);
    return texts.map((text) => (JSON.parse(text) as [Value])[0]);
  }

  /** Rank 0's value. */
  async broadcast<Value>(own: Value): Promise<Value> {
    return (await this.gather(own))[0];
  }

  /** Unless all ranks give the same value, the next call that waits for the devices rejects. */
  expect(value: unknown): void {
    if (this.ranks) this.native.expect(this.ranks.job.digest(value));
  }

  /** `expect` for gates, of which many never reach a device. */
  expectGates(gates: readonly (Gate | KrausOperator)[]): void {
    const AT_ONCE = 256;
    for (let first = 0; this.ranks && first < gates.length; first += AT_ONCE) {
      const batch = gates.slice(first, first + AT_ONCE);
      this.expect(batch.map((gate) => ({ ...gate, matrix: undefined, call: undefined })));
      for (const { matrix } of batch) if (matrix) this.expect(matrix);
    }
  }

  /** Rejects unless all ranks have the same values. */
  async confirm(...values: unknown[]): Promise<void> {
    for (const value of values.flat()) this.expect(value);
    await this.gather(0);
  }
}
