import type { Gate, KrausOperator } from '../circuit/gates.js';
import { transpose } from '../circuit/matrix.js';
import { Cancellation } from '../control/cancellation.js';
import type { Monitor } from '../control/monitor.js';
import type { ProgressSink } from '../control/progress.js';
import type { Timeline } from '../control/timeline.js';
import { connectGpus } from '../devices/links.js';
import { createNativeState } from '../devices/native-state.js';
import { AMPLITUDE_BYTES, newAmplitudes, type Amplitudes } from '../placement/precision.js';
import type { Placement, ShardInfo } from '../placement/types.js';
import { maskOf, members, permute } from '../plan/bits.js';
import { commandsOf, firstSliceOf, type Slice } from '../plan/exchange/overlap.js';
import type { Exchange } from '../plan/exchange/transfers.js';
import type { Layout } from '../plan/layout.js';
import type { Planner, PlanOptions } from '../plan/planner.js';
import type { SwapStep } from '../plan/schedule/steps.js';
import type { Pass, Stage } from '../plan/stage.js';
import { rethrowNative, wasmClockOffsetMs, type NativeState } from '../platform/index.js';
import { plannerFor } from './planner-for.js';
import { countExchange, noStats, type Stats } from './stats.js';
import { Team } from './team.js';

/**
 * The planner stays at most two batches ahead of the devices, which bounds the memory of queued work
 * and the time that stopping takes. A batch is this many passes, or passes over this many amplitudes.
 */
const BATCH_PASSES = 32;
const BATCH_AMPLITUDES = { wasm: 2 ** 24, cpu: 2 ** 26, cuda: 2 ** 32 };
/** What the caller's own thread takes at a time, where there is no other. */
const INLINE_AMPLITUDES = 2 ** 19;

/**
 * The amplitudes of one state on its devices. It checks nothing: arguments must be valid, and each
 * call must have finished before the next is made. `StateVector` and the methods see to both.
 */
export class ShardedState {
  readonly stats: Stats;
  readonly team: Team;
  readonly cancellation: Cancellation;
  /** What the devices have been given since they were last waited for. */
  private untimed = noStats(true);
  /** The transfers of the first slice of the latest swap. */
  private exchange: Exchange = [];

  private constructor(
    readonly native: NativeState,
    readonly placement: Placement,
    readonly planner: Planner,
    readonly shards: readonly ShardInfo[],
    /** One line for each reason why some of its GPUs exchange by a slower route. */
    readonly notices: readonly string[],
    readonly timeline?: Timeline,
  ) {
    this.stats = noStats(placement.hosts !== undefined);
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
    const native = await createNativeState(
      placement,
      planner.layout.localBits,
      monitor?.timeline !== undefined,
    );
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
    this.planner.restart(this.layout.initial());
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
    for (const command of commandsOf(stages, this.layout, this.planner.target)) {
      isIdle = false;
      if (command.kind === 'pass' && this.placement.isInline) await this.runInline(command.pass);
      else if (command.kind === 'pass') this.launch(command.pass, command.slice);
      if (command.kind === 'swap') this.transfer(command.swap, command.slice);
      if (command.kind !== 'pause') continue;
      for (const { written } of command.passes)
        filled += Math.max(written / BATCH_AMPLITUDES[this.placement.backend], 1 / BATCH_PASSES);
      if (filled < 1) continue;
      filled = 0;
      const { progress } = command.passes.at(-1)!;
      const batch = this.keepPace().then(() => report?.(progress));
      // Its failure is reported when the next batch, or the end, is awaited.
      batch.catch(() => undefined);
      await earlierBatch;
      earlierBatch = batch;
    }
    await earlierBatch;
    if (!isIdle) await this.synchronize();
  }

  async synchronize(): Promise<void> {
    const { passes, exchanges, exchangedBytes } = this.untimed;
    this.untimed = noStats(true);
    const [rows] = await Promise.all([
      this.native.synchronize().catch(rethrowNative),
      this.cancellation.agree(),
    ]);
    if (!this.timeline) return;
    const offset = this.placement.backend === 'wasm' ? wasmClockOffsetMs() : 0;
    const spans = rows.map((value, at) => (at % 3 === 0 ? value : value + offset));
    this.timeline.addWork('pass', spans, passes);
    this.timeline.addWork('exchange', spans, exchanges, exchangedBytes);
  }

  /** Zeros, in the state's precision. */
  newAmplitudes(count: number): Amplitudes {
    return newAmplitudes(this.placement.precision, count);
  }

  dispose(): Promise<void> {
    return this.native.dispose();
  }

  /** A wait for the devices would cost shards in host memory a trip. Their back end paces itself. */
  private async keepPace(): Promise<void> {
    if (!this.layout.isPaged) return this.synchronize();
    await Promise.all([this.native.drain().catch(rethrowNative), this.cancellation.agree()]);
  }

  /** Runs a pass in slices, between which the event loop may turn. */
  private async runInline(pass: Pass): Promise<void> {
    if (pass.kind !== 'pass') return this.launch(pass, { bits: 0, ones: 0 });
    const sliceBits = members(pass.outer)
      .reverse()
      .slice(0, Math.max(Math.log2(pass.written / INLINE_AMPLITUDES), 0));
    const { words, numbers } = pass.program;
    const own = { ...pass, program: { words: words.slice(), numbers: numbers.slice() } };
    for (let slice = 0; slice < 2 ** sliceBits.length; slice++) {
      this.launch(own, { bits: maskOf(sliceBits), ones: permute(slice, sliceBits) });
      await this.cancellation.yieldIfBusy();
    }
  }

  private launch(pass: Pass, { bits, ones }: Slice): void {
    const shards = new Float64Array(pass.shards);
    if (pass.kind === 'clear')
      return this.native.clear(pass.region.free, pass.region.fixed, shards);
    if (pass.kind === 'pass') {
      this.native.runPass(pass.program.words, pass.program.numbers, shards, bits, ones);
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
    if (ones !== 0) return;
    this.stats.passes++;
    this.untimed.passes++;
  }

  private transfer(swap: SwapStep, slice: Slice): void {
    const { layout, network } = this.planner;
    if (slice.ones === 0) {
      this.exchange = firstSliceOf(swap, slice, layout, network);
      for (const stats of [this.stats, this.untimed])
        countExchange(stats, this.exchange, slice, this.placement);
    }
    const asleep = layout.localPartOf(swap.mask - (swap.chosen ?? 0));
    for (const step of this.exchange) {
      const rows = new Float64Array(5 * step.length);
      for (const [at, { shard, partner, free, fixed, partnerFixed }] of step.entries())
        rows.set([shard, partner, free, fixed + slice.ones, partnerFixed + slice.ones], 5 * at);
      this.native.transfer(rows, asleep);
    }
  }
}

/** `devices` has the GPU of each shard, or -1 for the host. */
export function describeShards(
  devices: readonly number[],
  qubits: number,
  { precision, ranks, inHost }: Placement,
): readonly ShardInfo[] {
  const bytes = (AMPLITUDE_BYTES[precision] * 2 ** qubits) / devices.length;
  return Object.freeze(
    devices.map((device, index) =>
      Object.freeze({
        index,
        device: device < 0 ? 'cpu' : `cuda:${device}`,
        memory: device < 0 || inHost?.[index] ? 'host' : 'device',
        rank: ranks?.owners[index] ?? 0,
        bytes,
      }),
    ),
  );
}
