// The generators of gates with angles: such a gate is exp(-i angle G / 2), for a sum G of Pauli strings.

import { factsOf, type Control, type Gate } from '../../circuit/gates.js';
import { bit, firstBits, maskOf, type Mask } from '../../plan/bits.js';
import type { PauliString } from '../../plan/pauli/pauli-passes.js';
import type { Slopes, Trace } from './trace.js';

export interface WeightedString extends PauliString {
  readonly weight: number;
}

/** A generator, at the place in a circuit where it is to be measured. */
export interface Probe {
  readonly kind: 'probe';
  readonly qubits: Mask;
  readonly terms: readonly WeightedString[];
  readonly slopes: Slopes;
}

export type Item = Gate | Probe;

/** Each control doubles a generator's strings. Past this many, a reflection costs less. */
const MAX_CONTROLS = 6;

/** The qubits on which an item keeps its order with others: all of them, for a gate on `ancilla`. */
export function touchedBy(item: Item, ancilla: number): Mask {
  if (item.kind === 'probe') return item.qubits;
  return item.targets[0] === ancilla ? firstBits(ancilla) : qubitsOf(item);
}

function qubitsOf({ targets, controls }: Gate): Mask {
  return maskOf(targets) + maskOf(controls.map(({ qubit }) => qubit));
}

/** The gates, each followed by the probes of its angles. Qubit `ancilla` tells the two states apart. */
export function withProbes({ gates, slopes }: Trace, ancilla: number): Item[] {
  return gates.flatMap((gate) => {
    const own = slopes.get(gate);
    if (!own?.some(({ size }) => size > 0)) return gate;
    return factorsOf(gate, own).flatMap(([factor, slope]) => [
      factor,
      ...(slope.size > 0 ? probesOf(factor, slope, ancilla) : []),
    ]);
  });
}

/** A gate as a product of gates in which only the first angle varies. */
export function factorsOf(gate: Gate, slopes: readonly Slopes[]): [Gate, Slopes][] {
  const { factors } = factsOf(gate.name);
  if (!factors) return [[gate, slopes[0]]];
  return factors.map(([name, angle, sign]) => {
    const params = [sign * gate.params[angle], ...(name === gate.name ? [0] : [])];
    const targets = name === 'p' ? gate.targets.slice(-1) : gate.targets;
    const signed = Array.from(slopes[angle], ([key, slope]) => [key, sign * slope] as const);
    return [{ ...gate, name, params, targets }, new Map(signed)];
  });
}

function probesOf(gate: Gate, slopes: Slopes, ancilla: number): Item[] {
  const { name, targets, controls } = gate;
  const bare = Object.entries(factsOf(name).generator!).map(([letters, weight]) => {
    const where = (wanted: string) =>
      maskOf(targets.filter((_, at) => wanted.includes(letters[at])));
    return { flips: where('XY'), signs: where('YZ'), weight };
  });
  const qubits = qubitsOf(gate);
  if (controls.length <= MAX_CONTROLS) {
    // The identity measures the imaginary part of <H>, which is 0.
    const terms = controls.reduce(project, bare).filter(({ flips, signs }) => flips + signs > 0);
    return [{ kind: 'probe', qubits, terms, slopes }];
  }
  // The projector onto the controls is (1 - R) / 2, and the reflection R is applied to one state.
  const part = (share: number): Probe => {
    const terms = bare.map((term) => ({ ...term, weight: share * term.weight }));
    return { kind: 'probe', qubits, terms, slopes };
  };
  const reflection: Gate = { kind: 'gate', name: 'z', params: [], targets: [ancilla], controls };
  return [reflection, part(-0.5), reflection, part(0.5)];
}

/** The terms times (1 ± Z) / 2. */
function project(terms: WeightedString[], { qubit, value }: Control): WeightedString[] {
  return terms.flatMap(({ flips, signs, weight }) => [
    { flips, signs, weight: weight / 2 },
    { flips, signs: signs + bit(qubit), weight: value === 0 ? weight / 2 : -weight / 2 },
  ]);
}
