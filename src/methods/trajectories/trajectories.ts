// Simulates one state at a time, on any number of shards. Where shots branch, it follows each of their
// histories in turn; a circuit without chance has just one.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { Execution } from '../../circuit/classical/execution.js';
import { markMidCircuit } from '../../circuit/classical/mid-circuit.js';
import { bindParameters, type Binding } from '../../circuit/parameters.js';
import type { Monitor } from '../../control/monitor.js';
import { between, shareOut, type ProgressSink } from '../../control/progress.js';
import { monotonicMs, nextTurn } from '../../platform/index.js';
import {
  misread,
  readAmplitudes,
  readMarginals,
  readMostLikely,
} from '../../statevec/observe/outcomes.js';
import { PauliSums } from '../../statevec/observe/pauli-sums.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import { noStats } from '../../statevec/stats.js';
import { StoredQubits } from '../../statevec/stored-qubits.js';
import type { RunContext } from '../context.js';
import { timingsSince, type Method, type PackedResult, type StateOutputs } from '../method.js';
import { qubitsToStore } from '../qubits-to-store.js';
import { DEFAULT_SHOTS, dependsOn, readsState, type RunRequest } from '../request.js';
import { seedOfPoint } from '../shots/random.js';
import { refuseBranching } from './branch-points.js';
import { effortOf } from './effort.js';
import { histories } from './histories.js';
import { ShotMeans } from './means.js';
import { ShotCounter } from './shots.js';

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
  readonly bound: CircuitData;
}

export class Trajectories<Prepared extends Point = Point> implements Method {
  /** The qubits that the state needs beyond the circuit's. */
  protected readonly ancillas: number = 0;

  constructor(protected readonly request: RunRequest) {}

  async answer(context: RunContext, monitor: Monitor): Promise<PackedResult[]> {
    const startedAt = performance.now();
    const { circuit, points, shots, outputs, load, placement } = this.request;
    const first = this.prepare(points[0]);
    const stored =
      (load ?? outputs.save)
        ? StoredQubits.all(circuit.qubits)
        : qubitsToStore(points.length > 1 ? circuit : first.bound, placement, {
            hasCounts: shots !== undefined,
            has: (qubit) => dependsOn(outputs, qubit),
          });
    const saved =
      load === undefined ? undefined : (await checkpoints()).precisionOf(load, circuit.qubits);
    const options = { ...placement, precision: placement.precision ?? saved };
    const state = await context.allocate(stored.count + this.ancillas, options, monitor);
    const restart = async () =>
      load === undefined ? state.reset() : (await checkpoints()).loadState(state, load);
    const workspace = {
      state,
      stored,
      context,
      restart,
      sums: new PauliSums(outputs.observables, stored),
    };
    return state.cancellation
      .during(monitor, (report) => this.runPoints(workspace, first, startedAt, report))
      .finally(() => state.dispose());
  }

  protected prepare(binding: Binding): Prepared {
    const bound = bindParameters(this.request.circuit, binding);
    const instructions = readsState(this.request.outputs)
      ? markMidCircuit(bound.instructions)
      : bound.instructions;
    return { bound: { ...bound, instructions } } as Point as Prepared;
  }

  /** Reads the outputs from the state in which a history has ended. */
  protected async read(
    { state, stored, sums }: Workspace,
    _: Prepared,
    report?: ProgressSink,
  ): Promise<StateOutputs> {
    const { circuit, outputs, readouts } = this.request;
    const found: StateOutputs = {};
    if (outputs.amplitudes)
      found.amplitudes = await readAmplitudes(state, stored, outputs.amplitudes);
    if (outputs.probabilities) {
      const probabilities = await readMarginals(state, stored, outputs.probabilities);
      misread(probabilities, outputs.probabilities, readouts);
      found.probabilities = Array.from(probabilities);
    }
    if (outputs.mostLikely)
      found.mostLikely = await readMostLikely(state, stored, circuit.qubits, outputs.mostLikely);
    if (sums.count > 0) found.expectation = this.shaped(await sums.measure(state, report));
    return found;
  }

  /** One value for one observable, and an array for an array. */
  protected shaped<Value>(values: Value[]): Value | Value[] {
    return this.request.outputs.areSeveral ? values : values[0];
  }

  private async runPoints(
    workspace: Workspace,
    first: Prepared,
    startedAt: number,
    report?: ProgressSink,
  ) {
    const { state, restart } = workspace;
    const { circuit, points, outputs, load } = this.request;
    const seed = await state.team.broadcast(this.request.seed);
    if (outputs.save !== undefined)
      await (await checkpoints()).findDestination(state, outputs.save);
    if (load !== undefined) await restart();
    const results: PackedResult[] = [];
    let allocatedAt = performance.now();
    let next: Prepared | Promise<Prepared> = first;
    for (let at = 0; at < points.length; at++) {
      if (at > 0) await restart();
      const point: Prepared = await next;
      if (at + 1 < points.length) {
        // By the time that this starts, the devices have work. Its failure is reported in its turn.
        next = nextTurn().then(() => this.prepare(points[at + 1]));
        next.catch(() => undefined);
      }
      const share = between(report, at / points.length, (at + 1) / points.length);
      const { found, readMs } = await this.runPoint(workspace, point, seedOfPoint(seed, at), share);
      results.push({
        qubits: circuit.qubits,
        precision: state.placement.precision,
        backend: state.placement.backend,
        ...found,
        shards: [...state.shards],
        stats: { ...state.stats },
        timings: timingsSince(startedAt, allocatedAt, readMs),
      });
      startedAt = allocatedAt = performance.now();
      Object.assign(state.stats, noStats());
    }
    return results;
  }

  /** Runs all the shots of one point. `readMs` is the time of all but the gates. */
  private async runPoint(
    workspace: Workspace,
    point: Prepared,
    seed: number,
    report?: ProgressSink,
  ) {
    const { state, stored, sums, context, restart } = workspace;
    const { shots, outputs, readouts } = this.request;
    const walked = shots ?? DEFAULT_SHOTS;
    const parts = shareOut(report, effortOf(this.request, point.bound, state, sums));
    const counter = shots ? new ShotCounter(point.bound, state, stored, readouts) : undefined;
    const means = new ShotMeans();
    let [last, couldBranch]: [StateOutputs, boolean] = [{}, false];
    let [readMs, finished] = [0, 0];
    const all = histories(state, new Execution(point.bound), {
      stored,
      shots: walked,
      seed,
      restart,
      copyBytes: context.copyBytes,
      planning: { schedules: context.schedules, flushPhases: sums.flipsQubits },
      report: parts.gates,
      onBranchPoint(cause) {
        refuseBranching(outputs, cause);
        couldBranch = true;
      },
    });
    for await (const history of all) {
      const endedAt = monotonicMs();
      const [from, to] = [finished / walked, (finished += history.shots) / walked];
      await counter?.add(history, between(parts.shots, from, to));
      last = await this.read(workspace, point, between(parts.outputs, from, to));
      means.add([last.expectation ?? []].flat(), history.shots);
      if (outputs.save) await (await checkpoints()).saveState(state, outputs.save, parts.save);
      const readAt = monotonicMs();
      state.timeline?.add('read', endedAt, readAt);
      readMs += readAt - endedAt;
    }

    const walkedAt = monotonicMs();
    const isMean = couldBranch && sums.count > 0;
    const classical = counter?.outputs;
    const found = {
      ...((isMean || counter) && { seed, shots: walked }),
      ...(counter && { counts: await counter.counts.finish(state.cancellation.yieldIfBusy) }),
      ...(classical && { outputs: classical }),
      ...(isMean
        ? {
            expectation: this.shaped(means.means),
            standardError: this.shaped(means.standardErrors()),
          }
        : last),
    };
    await state.team.confirm(found, counter?.counts.bytes ?? 0);
    return { found, readMs: readMs + monotonicMs() - walkedAt };
  }
}
