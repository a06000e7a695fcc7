import type { Gate, KrausOperator } from '../circuit/gates.js';
import { transpose } from '../circuit/matrix.js';
import { Cancellation } from '../control/cancellation.js';
import type { Monitor } from '../control/monitor.js';
import type { ProgressSink } from '../control/progress.js';
import type { Timeline } from '../control/timeline.js';
import { connectGpus } from '../devices/links.js';
import { createNativeState, instructionSetOf } from '../devices/native-state.js';
import { AMPLITUDE_BYTES, newAmplitudes, type Amplitudes } from '../placement/precision.js';
import type { Placement, ShardInfo } from '../placement/types.js';
import type { Exchange } from '../plan/exchange/transfers.js';
import { Layout } from '../plan/layout.js';
import { Planner, type PlanOptions } from '../plan/planner.js';
import type { Pass, Stage } from '../plan/stage.js';
import { cpuTarget, gpuTarget } from '../plan/target.js';
import { loadAddon, monotonicMs, rethrowNative, type NativeState } from '../platform/index.js';
import { countExchange, noStats } from './stats.js';
import { Team } from './team.js';

/**
 * The planner stays at most two batches ahead of the devices, which bounds the memory of queued work
 * and the time that stopping takes. A batch is this many passes, or passes over this many amplitudes.
 */
const BATCH_PASSES = 32;
const BATCH_AMPLITUDES = { cpu: 2 ** 26, cuda: 2 ** 32 };

/**
 * The amplitudes of one state on its devices. It checks nothing: arguments must be valid, and each
 * call must have finished before the next is made. `StateVector` and the methods see to both.
 */
export class ShardedState {
  readonly stats = noStats();
  readonly team: Team;
  readonly cancellation: Cancellation;

  private constructor(
    readonly native: NativeState,
    readonly placement: Placement,
    readonly planner: Planner,
    readonly shards: readonly ShardInfo[],
    /** One line for each reason why some of its GPUs exchange by a slower route. */
    readonly notices: readonly string[],
    readonly timeline?: Timeline,
  ) {
    this.team = new Team(native, placement.ranks);
    this.cancellation = new Cancellation(
      native,
      placement.ranks && ((own) => this.team.gather(own)),
    );
  }

  /** The state |0...0>. If any shard cannot be allocated, none is kept. */
  static async allocate(
    qubits: number,
    placement: Placement,
    monitor?: Monitor,
  ): Promise<ShardedState> {
    const { shardDevices, ranks } = placement;
    const notices = ranks ? [] : await connectGpus(shardDevices);
    const planner = plannerFor(qubits, placement);
    const native = await createNativeState(placement, planner.layout.localBits);
    const locate = () => native.locateShards().catch(rethrowNative);
    // The host's memory takes seconds to touch. Ranks cannot stop that, since they stop where they meet.
    const allocation =
      monitor && !ranks ? new Cancellation(native).during(monitor, locate) : locate();
    const devices = await allocation.catch(async (error: unknown) => {
      await native.dispose();
      throw error;
    });
    const whyStaged = ranks?.job.rank === 0 ? await native.whyStaged().catch(() => '') : '';
    if (whyStaged) notices.push(`${whyStaged}; exchanging through the host`);
    const shards = describeShards([...devices], qubits, placement);
    const state = new ShardedState(native, placement, planner, shards, notices, monitor?.timeline);
    state.reset();
    return state;
  }

  get layout(): Layout {
    return this.planner.layout;
  }

  /** Returns to |0...0>. With every wire asleep, only the first amplitude is ever read. */
  reset(): void {
    this.planner.restart(new Layout(this.layout.qubits, this.layout.globalBits));
    this.native.write(0, 0, this.newAmplitudes(1).fill(1, 0, 1));
  }

  /** Plans and runs the gates. */
  apply(
    gates: readonly (Gate | KrausOperator)[],
    options?: PlanOptions,
    report?: ProgressSink,
  ): Promise<void> {
    this.team.expectGates(gates);
    return this.execute(this.planner.gates(gates, options), report);
  }

  /**
   * Hands each pass to the devices while the planner works on the next, and resolves when they have
   * finished. If it rejects, there is no state any more.
   */
  async execute(stages: Iterable<Stage>, report?: ProgressSink): Promise<void> {
    let earlierBatch: Promise<void> | undefined;
    let [filled, isIdle] = [0, true];
    for (const { exchange, passes } of stages) {
      this.transfer(exchange);
      isIdle = false;
      for (const pass of passes) {
        this.launch(pass);
        filled += Math.max(
          pass.written / BATCH_AMPLITUDES[this.placement.backend],
          1 / BATCH_PASSES,
        );
        if (filled < 1) continue;
        filled = 0;
        const batch = this.synchronize().then(() => report?.(pass.progress));
        // Its failure is reported when the next batch, or the end, is awaited.
        batch.catch(() => undefined);
        await earlierBatch;
        earlierBatch = batch;
      }
    }
    await earlierBatch;
    if (!isIdle) await this.synchronize();
  }

  async synchronize(): Promise<void> {
    await Promise.all([this.native.synchronize().catch(rethrowNative), this.cancellation.agree()]);
  }

  /** Zeros, in the state's precision. */
  newAmplitudes(count: number): Amplitudes {
    return newAmplitudes(this.placement.precision, count);
  }

  dispose(): Promise<void> {
    return this.native.dispose();
  }

  private launch(pass: Pass): void {
    const shards = new Float64Array(pass.shards);
    if (pass.kind === 'clear')
      return this.native.clear(pass.region.free, pass.region.fixed, shards);
    if (pass.kind === 'pass') {
      this.native.runPass(pass.program.words, pass.program.numbers, shards);
    } else {
      const byColumn = this.newAmplitudes(pass.operation.matrix.length / 2);
      byColumn.set(transpose(pass.operation.matrix));
      this.native.applyWideGate(
        new Float64Array(pass.positions),
        byColumn,
        pass.sets.free,
        pass.sets.fixed,
        shards,
      );
    }
    this.stats.passes++;
    this.time('pass');
  }

  private transfer(exchange: Exchange): void {
    for (const step of exchange) {
      const rows = step.flatMap((t) => [t.shard, t.partner, t.free, t.fixed, t.partnerFixed]);
      this.native.transfer(new Float64Array(rows));
    }
    const bytes = countExchange(this.stats, exchange, this.placement.precision);
    if (bytes > 0) this.time('exchange', bytes);
  }

  /** Puts the work that was just queued on the timeline, if there is one. */
  private time(kind: 'pass' | 'exchange', bytes = 0): void {
    const { timeline } = this;
    if (!timeline) return;
    const queuedAt = monotonicMs();
    this.native.synchronize().then(
      (finishedAt) => timeline.addStep(kind, queuedAt, finishedAt, bytes),
      // The batch's own wait reports the failure.
      () => undefined,
    );
  }
}

/** A planner for |0...0> and the kernels that will run. It needs no device. */
export function plannerFor(qubits: number, placement: Placement): Planner {
  const { backend, precision, threads, shardDevices, network } = placement;
  const shape = loadAddon().tileShape({
    backend,
    precision,
    instructionSet: instructionSetOf(placement),
  });
  const target = backend === 'cuda' ? gpuTarget(shape) : cpuTarget(shape, qubits, threads);
  return new Planner(new Layout(qubits, Math.log2(shardDevices.length)), target, network);
}

/** `devices` has the GPU of each shard, or -1 for the host. */
export function describeShards(
  devices: readonly number[],
  qubits: number,
  { precision, ranks }: Placement,
): readonly ShardInfo[] {
  const bytes = (AMPLITUDE_BYTES[precision] * 2 ** qubits) / devices.length;
  return Object.freeze(
    devices.map((device, index) =>
      Object.freeze({
        index,
        device: device < 0 ? 'cpu' : `cuda:${device}`,
        rank: ranks?.owners[index] ?? 0,
        bytes,
      }),
    ),
  );
}
