// The ranks of an MPI job as the crew of a batch. They take its jobs in turn, and all get all results.

import { DeviceError, messageOf } from '../../errors.js';
import { fromBase64, toBase64 } from '../../platform/index.js';
import type { Job, NativeTask, RankChannel } from '../../platform/index.js';
import type { Crew, Done } from '../crew.js';

/** What a rank tells the others after a round of one job each. */
interface Report {
  readonly digests: readonly number[];
  readonly device?: string;
  readonly lists?: readonly string[];
  readonly failure?: string;
}

export class RankCrew implements Crew {
  readonly devices: number;
  readonly depth: number;
  /** The owner and the digest of each job that has not been in a round. */
  private readonly waiting: { owner: number; digest: number }[] = [];
  private readonly finished: Done[] = [];
  private readonly digests = new WeakMap<object, number>();
  private jobs = 0;

  constructor(
    private readonly job: Job,
    private readonly channel: RankChannel,
    private readonly own: Crew,
  ) {
    this.devices = job.size;
    this.depth = 2 * job.size;
  }

  readonly gather = <Value>(own: Value): Promise<Value[]> => this.channel.gather(own);

  give(tasks: readonly NativeTask[], contents: () => readonly object[]): void {
    const owner = this.jobs++ % this.job.size;
    if (owner === this.job.rank) this.own.give(tasks, contents);
    const inputs = tasks.flatMap(({ range, values, weights, start }) => [
      range,
      values,
      weights ?? [],
      start ?? [],
    ]);
    const digest = this.job.digest([...contents(), ...inputs].map((part) => this.digestOf(part)));
    this.waiting.push({ owner, digest });
  }

  async take(): Promise<Done> {
    if (this.finished.length === 0) await this.finishRound(this.waiting.splice(0, this.job.size));
    return this.finished.shift()!;
  }

  /** Ranks stop together, between rounds. */
  abandon(): void {}

  dispose(): Promise<void> {
    return this.own.dispose();
  }

  private async finishRound(round: readonly { owner: number; digest: number }[]): Promise<void> {
    const { job } = this;
    let [report, failure]: [Report, Error | undefined] = [
      { digests: round.map(({ digest }) => digest) },
      undefined,
    ];
    try {
      if (round.some(({ owner }) => owner === job.rank)) {
        const { device, results } = await this.own.take();
        const { moments, exact, records } = results;
        report = { ...report, device, lists: [moments, exact, records].map(toBase64) };
      }
    } catch (error) {
      [report, failure] = [{ ...report, failure: messageOf(error) }, error as Error];
    }
    const reports = await this.gather(report);
    job.checkAlike(
      'their circuits or their parameters',
      reports.map(({ digests }) => digests.join()),
    );
    const failed = reports.findIndex((each) => each.failure !== undefined);
    if (failed >= 0)
      throw failure ?? new DeviceError(`rank ${failed} failed: ${reports[failed].failure}`);
    for (const { owner: rank } of round) {
      const [moments, exact, records] = reports[rank].lists!.map(fromBase64);
      this.finished.push({
        results: {
          moments: new Float64Array(moments),
          exact: new Float64Array(exact),
          records: new Uint32Array(records),
        },
        device: reports[rank].device!,
        rank,
      });
    }
  }

  private digestOf(part: object): number {
    if (!this.digests.has(part)) this.digests.set(part, this.job.digest(part));
    return this.digests.get(part)!;
  }
}
