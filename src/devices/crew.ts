// The devices of a batch, as a queue of jobs.

import type { BatchPlacement, BatchPlacementChoice } from '../placement/choose-for-batch.js';
import { engineFor, rethrowNative } from '../platform/index.js';
import type { NativeResults, NativeRunner, NativeTask } from '../platform/index.js';

/** A job's results, and where it ran. */
export interface Done {
  readonly results: NativeResults;
  readonly device: string;
  readonly rank: number;
}

export interface Crew {
  /** How many jobs run at once, and how many should have been given and not yet taken. */
  readonly devices: number;
  readonly depth: number;
  /** Among ranks: every rank's value. */
  readonly gather?: <Value>(own: Value) => Promise<Value[]>;
  /** `contents` are what the programs were compiled from, for ranks to compare. */
  give(tasks: readonly NativeTask[], contents: () => readonly object[]): void;
  /** The results of the earliest job that has not been taken. */
  take(): Promise<Done>;
  abandon(): void;
  dispose(): Promise<void>;
}

export interface BatchChoice extends BatchPlacementChoice {
  readonly isOnRanks?: boolean;
  /** Starts the devices. `isShort` work is not worth a thread. */
  readonly hire: (isShort: boolean) => Crew;
}

const NOTHING: NativeResults = {
  moments: new Float64Array(0),
  exact: new Float64Array(0),
  records: new Uint32Array(0),
};

/** The caller's own thread. */
export class InlineCrew implements Crew {
  readonly devices = 1;
  readonly depth = 1;
  private tasks: readonly NativeTask[] = [];

  constructor(private readonly placement: BatchPlacement) {}

  give(tasks: readonly NativeTask[]): void {
    this.tasks = tasks;
  }

  take(): Promise<Done> {
    try {
      const results =
        this.tasks.length > 0
          ? engineFor(this.placement.backend).batch.runAtOnce(this.tasks, this.placement)
          : NOTHING;
      return Promise.resolve({ results, device: 'cpu', rank: 0 });
    } catch (error) {
      return rethrowNative(error);
    }
  }

  abandon(): void {}

  async dispose(): Promise<void> {}
}

/** This process's threads or GPUs. A GPU has two runners, so that one copies while the other computes. */
export class LocalCrew implements Crew {
  readonly devices: number;
  readonly depth: number;
  private readonly lanes: {
    device: string;
    pending: number;
    runner?: NativeRunner;
    readonly start: () => NativeRunner;
  }[];
  private readonly given: Promise<Done>[] = [];

  constructor(placement: BatchPlacement) {
    const { backend, devices } = placement;
    const own = backend === 'cuda' ? devices.concat(devices) : devices;
    const threads = Math.ceil(placement.threads / devices.length);
    this.devices = devices.length;
    this.depth = backend === 'cuda' ? 3 * devices.length : 2;
    this.lanes = own.map(({ id, memoryBytes }) => ({
      device: backend === 'cuda' ? `cuda:${id}` : 'cpu',
      pending: 0,
      start: () =>
        new (engineFor(backend).batch.Runner)({ ...placement, device: id, threads, memoryBytes }),
    }));
  }

  give(tasks: readonly NativeTask[]): void {
    const lane = this.lanes.reduce((idlest, each) =>
      each.pending < idlest.pending ? each : idlest,
    );
    const run = async () =>
      tasks.length > 0 ? (lane.runner ??= lane.start()).run(tasks) : NOTHING;
    lane.pending++;
    const done = run()
      .then((results) => ({ results, device: lane.device, rank: 0 }), rethrowNative)
      .finally(() => lane.pending--);
    // A failure is reported when the job is taken.
    done.catch(() => undefined);
    this.given.push(done);
  }

  take(): Promise<Done> {
    return this.given.shift()!;
  }

  abandon(): void {
    for (const { runner } of this.lanes) runner?.abandon();
  }

  async dispose(): Promise<void> {
    this.abandon();
    await Promise.all(this.lanes.map(async ({ runner }) => runner?.dispose()));
  }
}
