// Gradients by the adjoint method.
//
// One more qubit makes room for a second state: |0>|s> + |1> H|s>. The circuit is undone on both at
// once. Just after a gate exp(-i angle G / 2), the derivative of <H> by its angle is minus the
// imaginary part of <s|G H|s>, which is what Y on that ancilla times G measures, twice over.

import type { Binding } from '../../circuit/parameters.js';
import type { ProgressSink } from '../../control/progress.js';
import { bit, members } from '../../plan/bits.js';
import type { PlanOptions } from '../../plan/planner.js';
import type { ScheduleCache } from '../../plan/schedule/cache.js';
import { collapse } from '../../statevec/observe/measure.js';
import { StringSet, type PauliSums } from '../../statevec/observe/pauli-sums.js';
import { addPauliSum, expectPaulis } from '../../statevec/observe/paulis.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { Gradient, StateOutputs } from '../method.js';
import { Trajectories, type Point, type Workspace } from '../trajectories/trajectories.js';
import { withProbes, type Probe } from './generators.js';
import { undoLayers } from './layers.js';
import { lightCones, type LightCone } from './light-cones.js';
import { trace, type Trace } from './trace.js';

/** On a smaller state, waiting for the devices more often costs more than shorter passes save. */
const MIN_QUBITS_TO_SHRINK = { cpu: 14, cuda: 24 };

interface TracedPoint extends Point {
  readonly trace: Trace;
}

/** Runs the circuit forwards as `Trajectories` does, and then backwards for the gradient. */
export class Adjoint extends Trajectories<TracedPoint> {
  protected override readonly ancillas = 1;

  protected override prepare(binding: Binding): TracedPoint {
    return { ...super.prepare(binding), trace: trace(this.request.circuit, binding) };
  }

  protected override async read(
    workspace: Workspace,
    point: TracedPoint,
    report?: ProgressSink,
  ): Promise<StateOutputs> {
    const { state, stored, sums, context } = workspace;
    const found = await super.read(workspace, point);
    const gradients = await adjointGradients(state, stored, point.trace, sums, {
      schedules: context.schedules,
      report,
    });
    return { ...found, gradient: this.shaped(gradients) };
  }
}

/**
 * The gradient of each observable. The state must be the one that the trace leaves, on one more
 * qubit than are `stored`, and is of no use afterwards.
 */
export async function adjointGradients(
  state: ShardedState,
  stored: StoredQubits,
  trace: Trace,
  sums: PauliSums,
  { schedules, report }: { schedules?: ScheduleCache; report?: ProgressSink },
  leastQubitsToShrink = MIN_QUBITS_TO_SHRINK[state.shards[0].device === 'cpu' ? 'cpu' : 'cuda'],
): Promise<Gradient[]> {
  const ancilla = stored.count;
  const gates = stored.renumber(trace.gates);
  const slopes = new Map(gates.map((gate, at) => [gate, trace.slopes.get(trace.gates[at]) ?? []]));
  const items = withProbes({ ...trace, gates, slopes }, ancilla);
  const options = { schedules, flushPhases: true };
  const cones = [...lightCones(items, ancilla, leastQubitsToShrink)];

  const probes = sums.count * items.filter(({ kind }) => kind === 'probe').length;
  let measured = 0;
  const gradients: Gradient[] = [];
  for (let observable = 0; observable < sums.count; observable++) {
    if (observable > 0) {
      state.reset();
      await state.apply(gates, options);
    }
    const totals = new Map(trace.names.map((name) => [name, 0]));
    const { strings, weights } = sums.termsOf(observable);
    // Scaled, the second state stays within the range of single precision.
    const scale = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
    if (scale > 0) {
      const scaled = weights.map((weight) => weight / scale);
      await addPauliSum(state, strings, scaled, ancilla);
      for await (const [{ slopes }, derivative] of derivatives(state, cones, ancilla, options)) {
        report?.(++measured / probes);
        for (const [name, slope] of slopes) {
          totals.set(name, totals.get(name)! + scale * derivative * slope);
        }
      }
    }
    gradients.push(Object.fromEntries(totals));
  }
  return gradients;
}

/** Undoes the circuit on both states, and yields each probe with the derivative by its angle. */
async function* derivatives(
  state: ShardedState,
  cones: readonly LightCone[],
  ancilla: number,
  options: PlanOptions,
): AsyncGenerator<[Probe, number]> {
  for (const cone of cones) {
    for (const { gates, probes } of undoLayers(cone, ancilla)) {
      const set = new StringSet();
      const places = probes.map(({ terms }) =>
        terms.map(({ flips, signs }) =>
          set.add({ flips: flips + bit(ancilla), signs: signs + bit(ancilla) }),
        ),
      );
      await state.apply(gates, options);
      const values = await expectPaulis(state, set.strings);
      for (const [index, probe] of probes.entries()) {
        const parts = probe.terms.map(({ weight }, at) => weight * values[places[index][at]]);
        yield [probe, -parts.reduce((sum, part) => sum + part, 0) / 2];
      }
    }
    for (const qubit of members(cone.finished)) await collapse(state, qubit, 0, 1);
  }
}
