// Gradients by the adjoint method.
//
// One more qubit makes room for a second state: |0>|s> + |1> H|s>. The circuit is undone on both at
// once. Just after a gate exp(-i angle G / 2), the derivative of <H> by its angle is minus the
// imaginary part of <s|G H|s>, which is what Y on the spare qubit times G measures, twice over.

import type { Trace } from '../circuit/derivative.js';
import { bit } from '../plan/bits.js';
import { withProbes } from '../plan/generators.js';
import type { PauliString } from '../plan/pauli-passes.js';
import { peel } from '../plan/peel.js';
import type { ApplyOptions, Engine } from './engine.js';
import { StringSet, type PauliSums } from './pauli-sums.js';
import type { StoredQubits } from './stored-qubits.js';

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
  { signal, schedules }: ApplyOptions,
): Promise<Gradient[]> {
  const spare = stored.count;
  const gates = stored.renumber(trace.gates);
  const slopes = new Map(gates.map((gate, at) => [gate, trace.slopes.get(trace.gates[at]) ?? []]));
  const items = withProbes({ ...trace, gates, slopes }, spare);
  const options = { signal, schedules, flushPhases: true };
  const withSpare = ({ flips, signs }: PauliString) => ({
    flips: flips + bit(spare),
    signs: signs + bit(spare),
  });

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
      for (const layer of peel(items, spare)) {
        const set = new StringSet();
        const places = layer.probes.map(({ terms }) => terms.map((t) => set.add(withSpare(t))));
        await engine.apply(layer.gates, options);
        const values = await engine.expectPaulis(set.strings);
        signal?.throwIfAborted();
        layer.probes.forEach(({ terms, slopes }, probe) => {
          const sum = terms.reduce((all, t, at) => all + t.weight * values[places[probe][at]], 0);
          for (const [name, slope] of slopes) {
            totals.set(name, totals.get(name)! - (scale * sum * slope) / 2);
          }
        });
      }
    }
    gradients.push(Object.fromEntries(totals));
  }
  return gradients;
}
