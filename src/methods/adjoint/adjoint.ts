// Gradients by the adjoint method.
//
// One more qubit makes room for a second state: |0>|s> + |1> H|s>. The circuit is undone on both at
// once. Just after a gate exp(-i angle G / 2), the derivative of <H> by its angle is minus the
// imaginary part of <s|G H|s>, which is what Y on that ancilla times G measures, twice over.

import type { Binding } from '../../circuit/parameters/binding.js';
import type { ProgressSink } from '../../control/progress.js';
import { bit, members, range } from '../../plan/bits.js';
import type { PlanOptions } from '../../plan/planner.js';
import { collapse } from '../../statevec/observe/measure.js';
import { StringSet } from '../../statevec/observe/pauli-sums.js';
import { addPauliSum, expectPaulis } from '../../statevec/observe/paulis.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import { Trajectories, type Point, type Workspace } from '../trajectories/trajectories.js';
import { withProbes, type Probe } from './generators.js';
import { undoLayers } from './layers.js';
import { lightCones, type LightCone } from './light-cones.js';
import { trace, type Trace } from './trace.js';

/** On a smaller state, waiting for the devices more often costs more than shorter passes save. */
const MIN_QUBITS_TO_SHRINK = { wasm: 14, cpu: 14, cuda: 24 };

interface TracedPoint extends Point {
  readonly trace: Trace;
}

/** Runs the circuit forwards as `Trajectories` does, and then backwards for the gradient. */
export class Adjoint extends Trajectories<TracedPoint> {
  protected override readonly ancillas = 1;

  protected override prepare(number: number, binding: Binding): TracedPoint {
    const { circuit, outputs } = this.request;
    return { ...super.prepare(number, binding), trace: trace(circuit, binding, outputs.gradient!) };
  }

  protected override async read(
    workspace: Workspace,
    point: TracedPoint,
    report?: ProgressSink,
  ): Promise<number[]> {
    const { table } = this;
    const { outputs, load } = this.request;
    const values = await super.read(workspace, point);
    const gradients = await adjointGradients(workspace, point.trace, {
      weights: outputs.weights && table.rowOf(outputs.weights, point.number),
      report,
      // Light cones rely on qubits that start as 0.
      minQubitsToShrink: load === undefined ? undefined : Infinity,
    });
    table.rowOf(table.gradient, point.number).set(gradients.flat());
    return values;
  }
}

interface AdjointOptions {
  /** For the gradient of the observables' weighted sum, in place of each one's. */
  readonly weights?: Float64Array;
  readonly report?: ProgressSink;
  readonly minQubitsToShrink?: number;
}

/**
 * The derivatives of each observable by the trace's names. The state must be the one that the trace
 * leaves, on one more qubit than are `stored`, and is of no use afterwards.
 */
export async function adjointGradients(
  { state, stored, sums, context, restart }: Workspace,
  trace: Trace,
  {
    weights,
    report,
    minQubitsToShrink = MIN_QUBITS_TO_SHRINK[state.placement.backend],
  }: AdjointOptions,
): Promise<number[][]> {
  const ancilla = stored.count;
  const gates = stored.renumber(trace.gates);
  const slopes = new Map(gates.map((gate, at) => [gate, trace.slopes.get(trace.gates[at]) ?? []]));
  const items = withProbes({ ...trace, gates, slopes }, ancilla);
  const options = { schedules: context.schedules, flushPhases: true };
  const cones = [...lightCones(items, ancilla, minQubitsToShrink)];

  const observables = weights ? [weights] : range(sums.count);
  const probes = observables.length * items.filter(({ kind }) => kind === 'probe').length;
  let measured = 0;
  const gradients: number[][] = [];
  for (const observable of observables) {
    if (gradients.length > 0) {
      await restart();
      await state.apply(gates, options);
    }
    const totals = new Map(trace.names.map((name) => [name, 0]));
    const terms = sums.termsOf(observable);
    // Scaled, the second state stays within the range of single precision.
    const scale = terms.weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
    if (scale > 0 && state.layout.norm > 0) {
      const factor = scale * state.layout.norm ** 2;
      await addPauliSum(
        state,
        terms.strings,
        terms.weights.map((weight) => weight / scale),
        ancilla,
      );
      for await (const [{ slopes }, derivative] of derivatives(state, cones, ancilla, options)) {
        report?.(++measured / probes);
        for (const [name, slope] of slopes)
          totals.set(name, totals.get(name)! + factor * derivative * slope);
      }
    }
    gradients.push([...totals.values()]);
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
