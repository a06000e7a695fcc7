// This process as one rank of an MPI job: joining it, talking to the other ranks, and leaving.

import { hostname } from 'node:os';
import { ArgumentError } from '../errors.js';
import { loadAddon, rethrowNative } from './addon.js';
import type { Farewell, NativeRanks } from './native.js';
import { sha256 } from './process.js';

const POLL_MS = 2;

/** A conversation among all ranks. Its calls run in the order made, apart from other channels'. */
export class RankChannel {
  private lastCall: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly native: NativeRanks,
    private readonly number: number,
  ) {}

  /** Every rank's value, by rank. Values travel as JSON. */
  async gather<Value>(own: Value): Promise<Value[]> {
    const texts = this.lastCall.then(() => this.native.gather(this.number, JSON.stringify([own])));
    this.lastCall = texts.catch(() => undefined);
    return (await texts.catch(rethrowNative)).map((text) => (JSON.parse(text) as [Value])[0]);
  }
}

export class Job {
  /** For what a command does once, before or after it makes states. */
  readonly channel: RankChannel;
  /** The name of each rank's host. */
  hostNames: readonly string[] = [];
  private placements = 0;
  private states = 0;
  private hasAnnounced = false;
  private hasLeft = false;

  private constructor(
    readonly native: NativeRanks,
    readonly rank: number,
    readonly size: number,
  ) {
    this.channel = new RankChannel(native, 0);
  }

  static async join({ rank, size }: { rank: number; size: number }): Promise<Job> {
    const job = new Job(loadAddon().ranks, rank, size);
    process.once('exit', (status) => job.leave(status));
    job.hostNames = await job.channel.gather(hostname());
    return job;
  }

  /** This rank's number among those of its host. */
  get localRank(): number {
    const own = this.hostNames[this.rank];
    return this.hostNames.slice(0, this.rank).filter((name) => name === own).length;
  }

  /** Ranks make placements in the same order, so each one's channel is known without a word. */
  openChannel(): RankChannel {
    return new RankChannel(this.native, 2 * ++this.placements);
  }

  /** States may be allocated in any order, so rank 0 numbers their channels. */
  async numberState(placementChannel: RankChannel): Promise<number> {
    return (await placementChannel.gather(2 * this.states++ + 1))[0];
  }

  /** A whole number that stands for a value that JSON can hold. */
  digest(value: unknown): number {
    const bytes = ArrayBuffer.isView(value)
      ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
      : JSON.stringify([value]);
    return Buffer.from(sha256(bytes)).readUIntLE(0, 6);
  }

  /** Throws on all ranks unless they have the same value. `what` names it in the error. */
  async checkSame(what: string, value: unknown, channel = this.channel): Promise<void> {
    this.checkAlike(what, await channel.gather(this.digest(value)));
  }

  /** The same for values that have been gathered. */
  checkAlike(what: string, values: readonly (number | string)[]): void {
    const other = values.findIndex((value) => value !== values[0]);
    if (other < 0) return;
    throw new ArgumentError(
      `ranks 0 and ${other} differ in ${what}.\n` +
        "  Give every rank the same, or use `mpi: 'off'` to run each on its own.",
    );
  }

  /** Tells the other ranks that this one ends, so that none waits for it. Only the first call counts. */
  announce({ status, isConsequence, message }: Omit<Farewell, 'rank'>): void {
    if (!this.hasAnnounced) this.native.announce(status & 0xff, isConsequence, message);
    this.hasAnnounced = true;
  }

  /**
   * Blocks until all ranks have ended well, and finishes MPI. After a failure it returns at once,
   * and the launcher ends the others when this process exits.
   */
  leave(status: number): void {
    if (this.hasLeft) return;
    this.hasLeft = true;
    this.announce({ status, isConsequence: false, message: '' });
    const sleeper = new Int32Array(new SharedArrayBuffer(4));
    while (status === 0) {
      const farewells = this.native.farewells();
      if (farewells.some((farewell) => farewell.status !== 0)) return;
      if (farewells.length === this.size - 1) return this.native.finish();
      Atomics.wait(sleeper, 0, 0, POLL_MS);
    }
  }
}
