// Simulates noise exactly, on a density matrix: a state of twice as many qubits, on any placement.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { Execution, type Action } from '../../circuit/classical/execution.js';
import { markMidCircuit } from '../../circuit/classical/mid-circuit.js';
import { isMeasurement, someInstruction } from '../../circuit/instruction.js';
import { bindParameters, type Binding } from '../../circuit/parameters/binding.js';
import { bindStructure } from '../../circuit/parameters/structure.js';
import { hasSnapshots } from '../../circuit/readings/snapshots.js';
import type { Monitor } from '../../control/monitor.js';
import { between, shareOut, type ProgressSink } from '../../control/progress.js';
import { range } from '../../plan/bits.js';
import { monotonicMs } from '../../platform/index.js';
import { readDiagonal } from '../../statevec/density-state.js';
import { likeliestAmong } from '../../statevec/observe/distribution.js';
import { describeOutcomes, misread } from '../../statevec/observe/outcomes.js';
import { PauliSums } from '../../statevec/observe/pauli-sums.js';
import { checkEntropyQubits } from '../../statevec/observe/reduced-state.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import { StoredQubits } from '../../statevec/stored-qubits.js';
import { SlopeTracer } from '../adjoint/trace.js';
import type { RunContext } from '../context.js';
import type { Method } from '../method.js';
import { PointLoop, type PointRange } from '../point-by-point.js';
import { storedQubitsOf } from '../qubits-to-store.js';
import { ReadingMeans } from '../readings/means.js';
import { SnapshotLog } from '../readings/snapshot-log.js';
import { VisitLog } from '../readings/visit-log.js';
import { readsState, type RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';
import { ShotCounter } from '../shots/counter.js';
import { keyOfPoint } from '../shots/random.js';
import { allocateDensities, startingSteps } from './allocate.js';
import { BranchWalk, type BranchOptions } from './branches.js';
import { densityReader } from './evolve.js';
import { ProbedPath, type Varied } from './gradient.js';
import { sampleOutcomes } from './sample.js';
import type { Step } from './steps.js';

/** How much longer than its circuit a gradient may take, for the progress that is shown. */
const CIRCUITS_PER_GRADIENT = 20;

interface Point {
  readonly number: number;
  readonly binding: Binding;
  readonly bound: CircuitData;
}

/** What the points of a request share. A gradient has a second state. */
interface Workspace {
  readonly states: readonly ShardedState[];
  readonly start: readonly Step[];
  readonly context: RunContext;
}

export class DensityMatrix implements Method {
  private readonly request: RunRequest;
  private readonly stored: StoredQubits;
  private readonly sums: PauliSums;

  constructor(
    private readonly table: ResultTable,
    private readonly points: PointRange,
  ) {
    this.request = table.request;
    const { qubits, used } = storedQubitsOf(this.request);
    this.stored = new StoredQubits(qubits.slice(0, used));
    this.sums = new PauliSums(this.request.outputs.observables, this.stored);
  }

  async answer(context: RunContext, monitor: Monitor): Promise<void> {
    const { table, request, stored } = this;
    const { circuit, outputs } = request;
    const loop = new PointLoop(table, this.points, (number, binding): Point => ({
      number,
      binding,
      bound: bindParameters(circuit, binding),
    }));
    checkEntropyQubits(stored.positionsOf(outputs.entropy ?? []).length, 'of a mixed state');
    const states = await allocateDensities(request, stored.count, context, monitor);
    const [state] = states;
    try {
      const workspace = {
        states,
        context,
        start: await startingSteps(request, state, context, monitor),
      };
      const runAll = () =>
        state.cancellation.during(monitor, (report) =>
          loop.run(state, (point, part) => this.runPoint(workspace, point, part), report),
        );
      await (states.length > 1 && !state.placement.ranks
        ? states[1].cancellation.during(monitor, runAll)
        : runAll());
    } finally {
      for (const each of states) await each.dispose();
    }
  }

  /** Gives the time of all but the gates. */
  private async runPoint(
    workspace: Workspace,
    point: Point,
    report?: ProgressSink,
  ): Promise<number> {
    const { table } = this;
    const { circuit, shots = 0, outputs } = this.request;
    const isExact = readsState(outputs) || (hasSnapshots(circuit) && !this.request.eachHistory);
    // Counts need a branch for every outcome that is recorded, and exact outputs only for those that are read.
    const walksTwice =
      isExact &&
      shots > 0 &&
      someInstruction(
        markMidCircuit(point.bound.instructions),
        (step) => isMeasurement(step) && !!step.isMidCircuit,
      );
    const parts = shareOut(report, {
      counts: +walksTwice,
      outputs: 1,
      gradient: outputs.gradient ? CIRCUITS_PER_GRADIENT : 0,
    });
    let readMs = walksTwice ? await this.walk(workspace, point, shots, false, parts.counts) : 0;
    readMs += await this.walk(
      workspace,
      point,
      walksTwice ? 0 : shots,
      isExact,
      parts.outputs,
      parts.gradient,
    );
    table.setMethod(point.number, 'density-matrix');
    await workspace.states[0].team.confirm(
      table.rowOf(table.expectation, point.number),
      table.outputs[point.number],
    );
    return readMs;
  }

  /** Follows all the branches once, for counts or for the exact outputs or for both. */
  private async walk(
    workspace: Workspace,
    { number, binding, bound }: Point,
    shots: number,
    isExact: boolean,
    report?: ProgressSink,
    gradientReport?: ProgressSink,
  ): Promise<number> {
    const { table, request, stored } = this;
    const { circuit, outputs } = request;
    const {
      states: [state],
      start,
      context,
    } = workspace;
    const { yieldIfBusy } = state.cancellation;
    const [reader, everyQubit] = [densityReader(state), range(stored.count)];
    const means = new ReadingMeans(outputs, stored, yieldIfBusy, this.sums);
    const snapshots = new SnapshotLog(stored, 1, yieldIfBusy);
    const visits = request.eachHistory
      ? new VisitLog(bound, stored, shots, yieldIfBusy)
      : undefined;
    const diagonal = new Float64Array(outputs.mostLikely ? 2 ** stored.count : 0);
    async function* sample(count: number, key: number) {
      yield* sampleOutcomes(await readDiagonal(state, everyQubit), count, key);
    }
    const counter =
      shots > 0 ? new ShotCounter(bound, stored, request, sample, yieldIfBusy) : undefined;

    const tracer =
      isExact && outputs.gradient ? new SlopeTracer(binding, new Set(outputs.gradient)) : undefined;
    const varied = new Map<Step, Varied>();
    const onAction = (action: Action, step: Step) => {
      const slopes = tracer?.gates.get(action);
      if (slopes?.some(({ size }) => size > 0))
        varied.set(step, {
          action: action.kind === 'gate' ? stored.renumber([action])[0] : action,
          slopes,
        });
    };
    const options: BranchOptions = {
      ...context,
      stored,
      start,
      shots,
      isExact,
      report,
      onAction,
      key: keyOfPoint(table.seed, number, request.stream),
      onSnapshot: isExact
        ? (visit, { probability }) => snapshots.add(visit, reader, probability, 'exact')
        : visits &&
          ((visit, { group, execution }) => visits.add(visit, reader, group.shots, execution)),
    };
    const walk = new BranchWalk(state, options);
    const paths: { path: Step[]; probability: number }[] = [];
    let readMs = 0;
    for await (const { execution, probability, group } of walk.follow(
      new Execution(tracer ? bindStructure(circuit, binding, 'traced') : bound, tracer),
    )) {
      const endedAt = monotonicMs();
      if (group.shots > 0) await counter?.add({ execution, ...group });
      if (isExact) await means.add(reader, probability, probability === 1);
      if (isExact && outputs.mostLikely)
        (await readDiagonal(state, everyQubit)).forEach(
          (share, at) => (diagonal[at] += probability * share),
        );
      if (tracer) paths.push({ path: walk.path.slice(), probability });
      state.timeline?.add('read', endedAt, monotonicMs());
      readMs += monotonicMs() - endedAt;
    }

    const walkedAt = monotonicMs();
    if (counter) [table.counts[number], table.outputs[number]] = await counter.finish();
    if (isExact) await this.record(number, means, diagonal);
    if (isExact && hasSnapshots(circuit)) table.snapshots[number] = await snapshots.finish();
    if (visits) table.snapshots[number] = visits.finish();
    for (const [at, { path, probability }] of paths.entries())
      await this.addGradient(
        workspace,
        number,
        new ProbedPath(path, varied),
        probability,
        between(gradientReport, at / paths.length, (at + 1) / paths.length),
      );
    return readMs + monotonicMs() - walkedAt;
  }

  private async record(point: number, means: ReadingMeans, diagonal: Float64Array): Promise<void> {
    const { table } = this;
    const { circuit, outputs, readouts } = this.request;
    table.rowOf(table.expectation, point).set(means.expectations.means);
    table.rowOf(table.standardError, point).fill(0);
    await table.setReduced(point, means);
    if (outputs.probabilities) {
      const row = table.rowOf(table.probabilities, point);
      row.set(means.probabilities());
      misread(row, outputs.probabilities, readouts);
    }
    if (!outputs.mostLikely) return;
    const roots = new Float64Array(2 * diagonal.length).map((_, at) =>
      at & 1 ? 0 : Math.sqrt(diagonal[at >> 1]),
    );
    table.mostLikely[point] = describeOutcomes(
      likeliestAmong(roots, outputs.mostLikely, 'f64'),
      this.stored,
      circuit.qubits,
    );
  }

  private async addGradient(
    { states, context }: Workspace,
    point: number,
    path: ProbedPath,
    probability: number,
    report?: ProgressSink,
  ): Promise<void> {
    const { table, sums } = this;
    const { gradient: names = [], weights } = this.request.outputs;
    const [row, places] = [
      table.rowOf(table.gradient, point),
      new Map(names.map((name, at) => [name, at])),
    ];
    const observables = weights ? [table.rowOf(weights, point)] : range(sums.count);
    for (const [at, observable] of observables.entries()) {
      const part = between(report, at / observables.length, (at + 1) / observables.length);
      for await (const [name, derivative] of path.derivatives(
        states,
        sums.termsOf(observable),
        context,
        part,
      ))
        row[at * names.length + places.get(name)!] += probability * derivative;
    }
  }
}
