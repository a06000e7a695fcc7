// Puts what the jobs of a batch return into the requests' tables.

import { wordsFor } from '../../circuit/classical/shot-record.js';
import type { Done } from '../../devices/crew.js';
import type { BatchPlacement } from '../../placement/choose-for-batch.js';
import { AMPLITUDE_BYTES } from '../../placement/precision.js';
import type { ShardInfo } from '../../placement/types.js';
import type { Yield } from '../shots/counts.js';
import { ShotMeans } from '../shots/means.js';
import { exactNumbersOf, readExact } from './exact-outputs.js';
import type { Piece } from './jobs.js';
import { RECORD_HEAD, RecordCounter } from './record-counter.js';
import type { Workload } from './workload.js';

/** What the second of a point's moments may be, besides 0. */
const [COULD_BRANCH, FAULT] = [1, 2];
/** So many words of records are read between two rests. */
const WORDS_AT_ONCE = 2 ** 18;

/** Hands each piece's part of the results to its workload's collector, if that is still at work. */
export async function collectJob(
  pieces: readonly Piece[],
  done: Done,
  collectors: ReadonlyMap<Workload, Collector>,
  simulateMs: number,
  rest: Yield,
): Promise<void> {
  const startedAt = performance.now();
  const { moments, exact, records } = done.results;
  const tasks = pieces.filter(({ program }) => program);
  const counters = tasks.map(({ workload }) => collectors.get(workload)?.counter);
  const lengths = tasks.map(
    ({ workload, program }) =>
      RECORD_HEAD + wordsFor(workload.keyBits) + 2 * program!.source.variables.length,
  );
  for (let at = 0, restAt = WORDS_AT_ONCE; at < records.length; at += lengths[records[at]]) {
    const task = records[at];
    counters[task]?.add(tasks[task].first + records[at + 1], records, at, at + lengths[task]);
    if (at < restAt) continue;
    restAt += WORDS_AT_ONCE;
    await rest();
  }
  let [momentsAt, exactAt] = [0, 0];
  const finished = [];
  for (const piece of pieces) {
    const collector = collectors.get(piece.workload);
    if (collector?.wants(piece))
      await collector.add(piece, moments.subarray(momentsAt), exact.subarray(exactAt), rest);
    finished.push(collector?.next ?? 0);
    if (!piece.program) continue;
    momentsAt += piece.count * (2 + 2 * piece.workload.sums.count);
    exactAt += piece.count * exactNumbersOf(piece.workload);
  }
  const sampleMs = performance.now() - startedAt;
  const seconds = pieces.reduce((sum, piece) => sum + piece.seconds, 0);
  for (const [at, piece] of pieces.entries()) {
    const share = seconds > 0 ? piece.seconds / seconds : 1 / pieces.length;
    collectors
      .get(piece.workload)
      ?.charge(piece, finished[at], done, share * simulateMs, share * sampleMs);
  }
}

/** Finishes the points of one workload, in order. */
export class Collector {
  /** The first point that is not finished, and whether it had a fault. */
  next = 0;
  hasFault = false;
  readonly counter: RecordCounter | undefined;
  /** What that point's shots have given so far. */
  private means = new ShotMeans();
  private couldBranch = false;
  /** What the points from `first` on have cost so far. */
  private cost = { first: 0, simulateMs: 0, sampleMs: 0, shards: [] as ShardInfo[] };

  constructor(
    private readonly workload: Workload,
    private readonly placement: BatchPlacement,
  ) {
    this.counter = workload.request.shots ? new RecordCounter(workload.table) : undefined;
  }

  /** False if earlier pieces have reported all of its shots, since those share a history with theirs. */
  wants({ first, to }: Piece): boolean {
    return !this.hasFault && (first > this.next || (first === this.next && to > this.means.shots));
  }

  /** Takes the rest of a piece's results, once `counter` has its records. */
  async add(piece: Piece, moments: Float64Array, exact: Float64Array, rest: Yield): Promise<void> {
    const { workload, counter } = this;
    const { table, sums, shots, tally } = workload;
    const { constants, count } = sums;
    const first = this.next;
    try {
      for (let row = 0, at = 0; row < piece.count; row++, at += 2 + 2 * count, this.next++) {
        const point = this.next;
        this.hasFault = !piece.program || moments[at + 1] === FAULT;
        if (this.hasFault) break;
        if (moments[at] === shots && moments[at + 1] !== COULD_BRANCH) {
          for (let each = 0; each < count; each++)
            table.expectation[point * count + each] = constants[each] + moments[at + 2 + each];
        } else {
          const means = constants.map((constant, each) => constant + moments[at + 2 + each]);
          this.means.add(moments[at], means, moments.subarray(at + 2 + count));
          this.couldBranch ||= moments[at + 1] === COULD_BRANCH;
          if (piece.from === 0 && tally.decisions === 0 && tally.cleanShare === 1)
            counter?.checkRoomFor(point, shots);
          if (this.means.shots < shots) break;
          table.setMeans(point, this.means, this.couldBranch);
          [this.means, this.couldBranch] = [new ShotMeans(), false];
        }
        if (counter) await counter.finish(point, piece.program!.source, rest);
      }
    } catch (error) {
      throw table.blame(this.next, error);
    }
    if (piece.from === 0)
      readExact(
        workload,
        this.placement.precision,
        first,
        this.hasFault ? this.next - first : piece.count,
        exact,
      );
  }

  /** Adds what a piece took, which finished the points up to `end`. */
  charge(
    { program }: Piece,
    end: number,
    { device, rank }: Done,
    simulateMs: number,
    sampleMs: number,
  ): void {
    const { cost, workload } = this;
    const { precision, backend } = this.placement;
    cost.simulateMs += simulateMs;
    cost.sampleMs += sampleMs;
    if (!cost.shards.some((shard) => shard.device === device && shard.rank === rank)) {
      cost.shards.push({
        index: 0,
        device,
        memory: backend === 'cuda' ? 'device' : 'host',
        rank,
        bytes: 2 ** workload.stored.count * AMPLITUDE_BYTES[precision],
      });
    }
    const count = end - cost.first;
    if (count === 0) return;
    workload.table.costs.push({
      count,
      precision,
      backend,
      shards: cost.shards,
      stats: { passes: count * program!.native.passes, exchanges: 0, exchangedBytes: 0 },
      timings: {
        parseMs: 0,
        allocateMs: 0,
        simulateMs: cost.simulateMs,
        sampleMs: cost.sampleMs,
        totalMs: cost.simulateMs + cost.sampleMs,
      },
    });
    this.cost = { first: end, simulateMs: 0, sampleMs: 0, shards: [] };
  }
}
