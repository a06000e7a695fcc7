// Simulates many small states at once. A circuit is compiled to a program, which native code runs for
// each point and each history, from its first gate to its results, on one core or one GPU block.

import { rowsOfPoints } from '../../circuit/parameters/points.js';
import { Cancellation } from '../../control/cancellation.js';
import type { Monitor } from '../../control/monitor.js';
import { between, guessProgress, type ProgressSink } from '../../control/progress.js';
import type { Crew, Done } from '../../devices/crew.js';
import { monotonicMs, type NativeTask } from '../../platform/index.js';
import type { RunContext } from '../context.js';
import type { Method } from '../method.js';
import type { ResultTable } from '../result-table.js';
import type { BatchPlan } from './choose.js';
import { Collector, collectJob } from './collector.js';
import { encode } from './encode/encode.js';
import { historySeconds, pointSeconds, type Hardware } from './estimates.js';
import { JOB_SECONDS, jobsOf, type Piece, type Stretch } from './jobs.js';
import { stretchesOf } from './stretches.js';
import type { Workload } from './workload.js';

/** Less work than this is done on the caller's thread. */
const MAX_SECONDS_AT_ONCE = 0.002;
/** A program that runs for longer than this pays for a search for fewer passes. */
const MIN_SECONDS_TO_SEARCH = 0.05;

/** Answers a request from one of its points on, by the general method. */
export type TakeOver = (table: ResultTable, point: number) => Promise<void>;

export class Batch implements Method {
  private readonly device: Hardware;
  /** The estimated time of all the work on one team. */
  private readonly seconds: number;
  /** Of the workloads that have begun and not ended. */
  private readonly collectors = new Map<Workload, Collector>();
  private start: Float64Array | undefined;

  /**
   * A program only knows that it met a fault. `takeOver` then reports that as an error, with its place
   * and its cause, or goes on with integers that the program could not hold.
   */
  constructor(
    private readonly plan: BatchPlan,
    private readonly takeOver: TakeOver,
  ) {
    const { backend, threads, precision } = plan.choice.placement;
    this.device =
      backend === 'cuda'
        ? { backend, precision, units: 1 }
        : { backend: 'cpu', precision, units: threads };
    this.seconds = plan.workloads.reduce((sum, workload) => sum + this.secondsOf(workload), 0);
  }

  /** Whether it is too little work for another thread. */
  get isShort(): boolean {
    return (
      this.seconds < MAX_SECONDS_AT_ONCE && !this.plan.workloads.some(({ tally }) => tally.hasLoops)
    );
  }

  async answer(context: RunContext, monitor: Monitor): Promise<void> {
    const { workloads, choice } = this.plan;
    const { placement, notices } = choice;
    const { load, circuit } = workloads[0].request;
    context.notify(notices);
    if (load !== undefined) {
      const { readStart } = await import('./start.js');
      this.start = await readStart(load, circuit.qubits, placement.precision, context, monitor);
    }
    const crew = choice.hire(this.isShort);
    const cancellation = new Cancellation(crew, crew.gather);
    try {
      if (crew.gather) {
        const [seeds] = await crew.gather(workloads.map(({ table }) => table.seed));
        workloads.forEach(({ table }, at) => (table.seed = seeds[at]));
      }
      const [jobs, allocateMs] = [
        this.jobs(crew, context),
        performance.now() - this.plan.startedAt,
      ];
      await cancellation.during(monitor, (report) =>
        this.runJobs(jobs, crew, cancellation, monitor, report),
      );
      const { timings } = workloads[0].table.costs[0];
      timings.allocateMs += allocateMs;
      timings.totalMs += allocateMs;
    } finally {
      await crew.dispose();
    }
  }

  private jobs({ devices }: Crew, context: RunContext): Iterator<Piece[]> {
    const points = this.plan.workloads.reduce((sum, { request }) => sum + request.points.count, 0);
    const cutting = { device: this.device, devices, points, seconds: this.seconds };
    return jobsOf(
      this.stretches(context),
      cutting,
      (piece) => this.collectors.get(piece.workload)?.wants(piece) ?? false,
    );
  }

  private *stretches({ programs }: RunContext): Generator<Stretch> {
    const {
      workloads,
      choice: { placement },
    } = this.plan;
    for (const workload of workloads) {
      const { load, points } = workload.request;
      this.collectors.set(workload, new Collector(workload, placement));
      if (load !== undefined && !this.start) {
        yield { workload, program: undefined, first: 0, count: points.count };
        continue;
      }
      const isClifford = workload.isClifford && placement.backend !== 'cuda';
      const searches = this.secondsOf(workload) > MIN_SECONDS_TO_SEARCH;
      yield* stretchesOf(workload, (circuit) =>
        programs.compile(
          encode(workload, circuit, isClifford),
          circuit.parameters.length > 0,
          placement,
          searches,
        ),
      );
    }
  }

  /** While the results of one job are read, the devices have the next. */
  private async runJobs(
    jobs: Iterator<Piece[]>,
    crew: Crew,
    cancellation: Cancellation,
    monitor: Monitor,
    report?: ProgressSink,
  ) {
    const given: { pieces: Piece[]; givenAt: number }[] = [];
    for (let [taken, done, freeAt] = [0, 0, 0]; ; taken++) {
      const startedAt = monotonicMs();
      for (let job; given.length < crew.depth && !(job = jobs.next()).done;) {
        const pieces = job.value;
        given.push({ pieces, givenAt: monotonicMs() });
        const tasks = pieces.filter(({ program }) => program).map((piece) => this.taskOf(piece));
        crew.give(tasks, () =>
          pieces.flatMap(({ program }) =>
            program ? [program.source.words, program.source.numbers] : [],
          ),
        );
      }
      if (given.length === 0) return;
      const { pieces, givenAt } = given.shift()!;
      const results = await (report ? this.watch(crew.take(), pieces, done, report) : crew.take());
      const returnedAt = monotonicMs();
      monitor.timeline?.add('pass', Math.max(givenAt, freeAt), returnedAt);
      freeAt = returnedAt;
      await collectJob(
        pieces,
        results,
        this.collectors,
        returnedAt - startedAt,
        cancellation.yieldIfBusy,
      );
      monitor.timeline?.add('read', returnedAt, monotonicMs());
      for (const { workload, seconds } of pieces) {
        const collector = this.collectors.get(workload);
        if (!collector) continue;
        const left = 1 - collector.next / workload.request.points.count;
        if (left === 0 || collector.hasFault) this.collectors.delete(workload);
        const from = done / this.seconds;
        done += collector.hasFault ? left * this.secondsOf(workload) : seconds;
        if (!collector.hasFault) continue;
        await monitor.within(from, done / this.seconds, () =>
          this.takeOver(workload.table, collector.next),
        );
      }
      report?.(done / this.seconds);
      await cancellation.yieldIfBusy();
      if (crew.gather && taken % crew.devices === 0) await cancellation.agree();
    }
  }

  /** One history may take long, and reports nothing until it ends. */
  private watch(
    job: Promise<Done>,
    pieces: readonly Piece[],
    done: number,
    report: ProgressSink,
  ): Promise<Done> {
    const end = pieces.reduce((sum, { seconds }) => sum + seconds, done);
    const histories = pieces.map(({ workload }) => historySeconds(workload, this.device));
    return guessProgress(
      job,
      Math.max(JOB_SECONDS, ...histories),
      between(report, done / this.seconds, end / this.seconds),
    );
  }

  private taskOf({ workload, program, first, count, from, to, chunks }: Piece): NativeTask {
    const { table, request, shots, sums } = workload;
    return {
      program: program!.native.handle,
      range: new Float64Array([
        table.seed,
        first,
        count,
        shots,
        from,
        to,
        chunks,
        request.stream ?? 0,
      ]),
      values: rowsOfPoints(request.points, first, count),
      weights: request.outputs.weights?.subarray(first * sums.count, (first + count) * sums.count),
      start: this.start,
    };
  }

  private secondsOf(workload: Workload): number {
    return workload.request.points.count * pointSeconds(workload, this.device);
  }
}
