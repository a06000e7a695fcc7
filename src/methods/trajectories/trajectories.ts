// Simulates one state at a time, on any number of shards. Where shots branch, it follows each of their
// histories in turn; a circuit without chance has just one.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { Execution } from '../../circuit/classical/execution.js';
import { bindParameters, type Binding } from '../../circuit/parameters/binding.js';
import { NO_READINGS } from '../../circuit/readings/readings.js';
import { hasSnapshots } from '../../circuit/readings/snapshots.js';
import type { Monitor } from '../../control/monitor.js';
import { between, shareOut, type ProgressSink } from '../../control/progress.js';
import { monotonicMs } from '../../platform/index.js';
import { readRange } from '../../statevec/access.js';
import { marginals, mostLikely } from '../../statevec/observe/distribution.js';
import {
  describeOutcomes,
  misread,
  readAmplitudes,
  scatterBits,
  spreadMarginals,
} from '../../statevec/observe/outcomes.js';
import { PauliSums } from '../../statevec/observe/pauli-sums.js';
import { smallerSide } from '../../statevec/observe/reduced-state.js';
import { sampleBatches } from '../../statevec/observe/sample.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { RunContext } from '../context.js';
import type { Method } from '../method.js';
import { PointLoop } from '../point-by-point.js';
import { storedQubitsOf } from '../qubits-to-store.js';
import { ReadingMeans } from '../readings/means.js';
import { SnapshotLog } from '../readings/snapshot-log.js';
import { vectorReader } from '../readings/vector-reader.js';
import { VisitLog } from '../readings/visit-log.js';
import { DEFAULT_SHOTS, type RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';
import { ShotCounter } from '../shots/counter.js';
import { ShotMeans } from '../shots/means.js';
import { keyOfPoint } from '../shots/random.js';
import { refuseBranching } from './branch-points.js';
import { effortOf } from './effort.js';
import { histories } from './histories.js';

const checkpoints = () => import('../../statevec/checkpoint/index.js');

/** What the points of a request share. */
export interface Workspace {
  readonly state: ShardedState;
  readonly stored: StoredQubits;
  readonly sums: PauliSums;
  readonly context: RunContext;
  /** Returns the state to where a point starts. */
  readonly restart: () => Promise<void>;
}

/** The circuit for one point's values. */
export interface Point {
  readonly number: number;
  readonly bound: CircuitData;
}

export class Trajectories<Prepared extends Point = Point> implements Method {
  /** The qubits that the state needs beyond the circuit's. */
  protected readonly ancillas: number = 0;
  protected readonly request: RunRequest;

  /** It leaves the points before `firstPoint` as they are. */
  constructor(
    protected readonly table: ResultTable,
    private readonly firstPoint = 0,
  ) {
    this.request = table.request;
  }

  async answer(context: RunContext, monitor: Monitor): Promise<void> {
    const { circuit, outputs, points, load, placement } = this.request;
    const range = { first: this.firstPoint, end: points.count };
    const loop = new PointLoop(this.table, range, (number, binding) =>
      this.prepare(number, binding),
    );
    const stored = storedQubitsOf(this.request);
    if (outputs.entropy)
      smallerSide(
        stored.positionsOf(outputs.entropy.filter((qubit) => stored.isUsed(qubit))),
        stored.used,
      );
    const saved =
      load === undefined ? undefined : (await checkpoints()).precisionOf(load, circuit.qubits);
    const options = { ...placement, precision: placement.precision ?? saved };
    const gates = circuit.instructions.length * (range.end - range.first);
    const state = await context.allocate(stored.count + this.ancillas, options, monitor, gates);
    const restart = async () =>
      load === undefined
        ? state.reset()
        : (await checkpoints()).loadState(state, load, stored.count);
    const workspace = {
      state,
      stored,
      context,
      restart,
      sums: new PauliSums(outputs.observables, stored),
    };
    const runPoint = async (point: Prepared, report?: ProgressSink) => {
      if (point.number > range.first) await restart();
      return this.runPoint(workspace, point, report);
    };
    return state.cancellation
      .during(monitor, async (report) => {
        if (outputs.save !== undefined)
          await (await checkpoints()).findDestination(state, outputs.save);
        if (load !== undefined) await restart();
        await loop.run(state, runPoint, report);
      })
      .finally(() => state.dispose());
  }

  protected prepare(number: number, binding: Binding): Prepared {
    return { number, bound: bindParameters(this.request.circuit, binding) } as Point as Prepared;
  }

  /**
   * Reads the state in which a history has ended. It gives the expectation values, and puts the outputs
   * that need one final state into the table.
   */
  protected async read(
    { state, stored, sums }: Workspace,
    { number }: Prepared,
    report?: ProgressSink,
  ): Promise<number[]> {
    const { table } = this;
    const { circuit, outputs, readouts } = this.request;
    if (outputs.amplitudes)
      table
        .rowOf(table.amplitudes, number)
        .set(await readAmplitudes(state, stored, outputs.amplitudes));
    if (outputs.probabilities) {
      const row = table.rowOf(table.probabilities, number);
      spreadMarginals(
        await marginals(state, stored.positionsOf(outputs.probabilities)),
        stored,
        outputs.probabilities,
        row,
      );
      misread(row, outputs.probabilities, readouts);
    }
    if (outputs.mostLikely) {
      table.mostLikely[number] = describeOutcomes(
        await mostLikely(state, outputs.mostLikely),
        stored,
        circuit.qubits,
      );
    }
    if (outputs.states)
      scatterBits(
        await readRange(state, 0, 2 ** stored.count),
        table.rowOf(table.states, number),
        stored.qubits,
        2,
      );
    return sums.count > 0 ? sums.measure(state, report) : [];
  }

  /** Runs all the shots of one point, and gives the time of all but the gates. */
  private async runPoint(
    workspace: Workspace,
    point: Prepared,
    report?: ProgressSink,
  ): Promise<number> {
    const { state, stored, sums, context, restart } = workspace;
    const { table } = this;
    const { shots, outputs, stream } = this.request;
    const { yieldIfBusy } = state.cancellation;
    const walked = shots ?? this.request.trajectories ?? DEFAULT_SHOTS;
    const parts = shareOut(report, effortOf(this.request, point.bound, state, sums));
    const sample = (count: number, key: number) => sampleBatches(state, count, key);
    const counter = shots
      ? new ShotCounter(point.bound, stored, this.request, sample, yieldIfBusy)
      : undefined;
    const reader = vectorReader(state, stored);
    const { densityMatrix, entropy } = outputs;
    const reduced = new ReadingMeans(
      { ...NO_READINGS, densityMatrix, entropy },
      stored,
      yieldIfBusy,
    );
    const snapshots = new SnapshotLog(stored, walked, yieldIfBusy);
    const visits =
      this.request.eachHistory && new VisitLog(point.bound, stored, walked, yieldIfBusy);
    const means = new ShotMeans();
    let [readMs, couldBranch] = [0, false];
    const all = histories(state, new Execution(point.bound), {
      stored,
      shots: walked,
      seed: keyOfPoint(table.seed, point.number, stream),
      restart,
      copyBytes: context.copyBytes,
      planning: { schedules: context.schedules, flushPhases: sums.flipsQubits },
      report: parts.gates,
      onBranchPoint(cause) {
        refuseBranching(outputs, cause);
        couldBranch = true;
      },
      onSnapshot: (visit, count, execution) =>
        visits
          ? visits.add(visit, reader, count, execution)
          : snapshots.add(visit, reader, count, couldBranch ? 'sampled' : 'none'),
    });
    for await (const history of all) {
      const endedAt = monotonicMs();
      const [from, to] = [means.shots / walked, (means.shots + history.shots) / walked];
      await counter?.add(history, between(parts.shots, from, to));
      await reduced.add(reader, history.shots, history.shots === walked);
      means.add(history.shots, await this.read(workspace, point, between(parts.outputs, from, to)));
      if (outputs.save) await (await checkpoints()).saveState(state, outputs.save, parts.save);
      const readAt = monotonicMs();
      state.timeline?.add('read', endedAt, readAt);
      readMs += readAt - endedAt;
    }

    const walkedAt = monotonicMs();
    table.setMeans(point.number, means, couldBranch);
    await table.setReduced(point.number, reduced);
    if (hasSnapshots(this.request.circuit))
      table.snapshots[point.number] = visits ? visits.finish() : await snapshots.finish();
    if (counter) [table.counts[point.number], table.outputs[point.number]] = await counter.finish();
    await state.team.confirm(
      means,
      table.outputs[point.number],
      table.rowOf(table.gradient, point.number),
      counter?.counts.bytes ?? 0,
    );
    return readMs + monotonicMs() - walkedAt;
  }
}
