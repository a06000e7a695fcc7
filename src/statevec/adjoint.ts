// Gradients by the adjoint method.
//
// One more qubit makes room for a second state: |0>|s> + |1> H|s>. The circuit is undone on both at
// once. Just after a gate exp(-i angle G / 2), the derivative of <H> by its angle is minus the
// imaginary part of <s|G H|s>, which is what Y on the spare qubit times G measures, twice over.

import type { Trace } from '../circuit/derivative.js';
import { bit, members } from '../plan/bits.js';
import { withProbes, type Probe } from '../plan/generators.js';
import { peel } from '../plan/peel.js';
import type { PlanOptions } from '../plan/plan.js';
import { conesOf, type Cone } from '../plan/retire.js';
import type { Schedules } from '../plan/schedules.js';
import type { Engine } from './engine.js';
import { StringSet, type PauliSums } from './pauli-sums.js';
import type { Report } from './progress.js';
import type { StoredQubits } from './stored-qubits.js';

/** On a smaller state, waiting for more stops costs more than shorter passes save. */
const LEAST_QUBITS_TO_SHRINK = { cpu: 14, cuda: 24 };

/** The derivative by each real parameter. */
export type Gradient = Record<string, number>;

/**
 * The gradient of each observable. The engine must hold the state that the trace leaves, on one more
 * qubit than are `stored`, and holds nothing of use afterwards.
 */
export async function adjointGradients(
  engine: Engine,
  stored: StoredQubits,
  trace: Trace,
  sums: PauliSums,
  { schedules, report }: { schedules?: Schedules; report?: Report },
  leastQubitsToShrink = LEAST_QUBITS_TO_SHRINK[engine.shards[0].device === 'cpu' ? 'cpu' : 'cuda'],
): Promise<Gradient[]> {
  const spare = stored.count;
  const gates = stored.renumber(trace.gates);
  const slopes = new Map(gates.map((gate, at) => [gate, trace.slopes.get(trace.gates[at]) ?? []]));
  const items = withProbes({ ...trace, gates, slopes }, spare);
  const options = { schedules, flushPhases: true };
  const cones = [...conesOf(items, spare, leastQubitsToShrink)];

  const probes = sums.count * items.filter(({ kind }) => kind === 'probe').length;
  let measured = 0;
  const gradients: Gradient[] = [];
  for (let observable = 0; observable < sums.count; observable++) {
    if (observable > 0) {
      await engine.reset();
      await engine.apply(gates, options);
    }
    const totals = new Map(trace.names.map((name) => [name, 0]));
    const { strings, weights } = sums.termsOf(observable);
    // Scaled, the second state stays within the range of single precision.
    const scale = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
    if (scale > 0) {
      const scaled = weights.map((weight) => weight / scale);
      await engine.addPauliSum(strings, scaled, spare);
      for await (const [{ slopes }, derivative] of derivatives(engine, cones, spare, options)) {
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
  engine: Engine,
  cones: readonly Cone[],
  spare: number,
  options: PlanOptions,
): AsyncGenerator<[Probe, number]> {
  for (const cone of cones) {
    for (const { gates, probes } of peel(cone, spare)) {
      const set = new StringSet();
      const places = probes.map(({ terms }) =>
        terms.map(({ flips, signs }) =>
          set.add({ flips: flips + bit(spare), signs: signs + bit(spare) }),
        ),
      );
      await engine.apply(gates, options);
      const values = await engine.expectPaulis(set.strings);
      for (const [index, probe] of probes.entries()) {
        const parts = probe.terms.map(({ weight }, at) => weight * values[places[index][at]]);
        yield [probe, -parts.reduce((sum, part) => sum + part, 0) / 2];
      }
    }
    for (const qubit of members(cone.retiring)) await engine.collapse(qubit, 0, 1);
  }
}
