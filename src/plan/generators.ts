// The generators of gates with angles: such a gate is exp(-i angle G / 2), for a sum G of Pauli strings.

import type { Slopes, Trace } from '../circuit/derivative.js';
import type { Control, Gate } from '../circuit/gate.js';
import { bit, firstBits, maskOf, type Mask } from './bits.js';
import type { PauliString } from './pauli-passes.js';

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

/** Each control doubles a generator's strings. Past this many, two stops cost less. */
const MOST_CONTROLS = 6;

/** The letters are on the targets, in order. */
// prettier-ignore
const GENERATORS: Readonly<Record<string, Readonly<Record<string, number>>>> = {
  gphase: { '': -2 },
  p: { I: -1, Z: 1 },
  rx: { X: 1 }, ry: { Y: 1 }, rz: { Z: 1 },
  rxx: { XX: 1 }, ryy: { YY: 1 }, rzz: { ZZ: 1 }, rzx: { ZX: 1 },
  xx_plus_yy: { XX: 0.5, YY: 0.5 },
  xx_minus_yy: { XX: 0.5, YY: -0.5 },
};

/** The qubits on which an item keeps its order with others: all of them, for a gate on `spare`. */
export function touchedBy(item: Item, spare: number): Mask {
  if (item.kind === 'probe') return item.qubits;
  return item.targets[0] === spare ? firstBits(spare) : qubitsOf(item);
}

function qubitsOf({ targets, controls }: Gate): Mask {
  return maskOf(targets) + maskOf(controls.map(({ qubit }) => qubit));
}

/** The gates, each followed by the probes of its angles. Qubit `spare` tells the two states apart. */
export function withProbes({ gates, slopes }: Trace, spare: number): Item[] {
  return gates.flatMap((gate) => {
    const own = slopes.get(gate);
    if (!own?.some(({ size }) => size > 0)) return gate;
    return factorsOf(gate, own).flatMap(([factor, slope]) => [
      factor,
      ...(slope.size > 0 ? probesOf(factor, slope, spare) : []),
    ]);
  });
}

/** A gate as a product of gates in which only the first angle varies. */
function factorsOf(gate: Gate, slopes: readonly Slopes[]): [Gate, Slopes][] {
  const { name, params, targets } = gate;
  if (params.length === 1) return [[gate, slopes[0]]];
  const phase = (angle: number) => ({
    ...gate,
    name: 'p',
    params: [angle],
    targets: targets.slice(-1),
  });
  const turn =
    targets.length === 1
      ? { ...gate, name: name === 'u' ? 'ry' : 'rx', params: [params[0]] }
      : { ...gate, params: [params[0], 0] };
  const first: [Gate, Slopes] =
    name === 'u'
      ? [phase(params[2]), slopes[2]]
      : [phase(-params[1]), new Map(Array.from(slopes[1], ([key, slope]) => [key, -slope]))];
  return [first, [turn, slopes[0]], [phase(params[1]), slopes[1]]];
}

function probesOf(gate: Gate, slopes: Slopes, spare: number): Item[] {
  const { name, targets, controls } = gate;
  const bare = Object.entries(GENERATORS[name]).map(([letters, weight]) => {
    const where = (wanted: string) =>
      maskOf(targets.filter((_, at) => wanted.includes(letters[at])));
    return { flips: where('XY'), signs: where('YZ'), weight };
  });
  const qubits = qubitsOf(gate);
  if (controls.length <= MOST_CONTROLS) {
    // The identity measures the imaginary part of <H>, which is 0.
    const terms = controls.reduce(project, bare).filter(({ flips, signs }) => flips + signs > 0);
    return [{ kind: 'probe', qubits, terms, slopes }];
  }
  // The projector onto the controls is (1 - R) / 2, and the reflection R is applied to one state.
  const part = (share: number): Probe => {
    const terms = bare.map((term) => ({ ...term, weight: share * term.weight }));
    return { kind: 'probe', qubits, terms, slopes };
  };
  const reflection: Gate = { kind: 'gate', name: 'z', params: [], targets: [spare], controls };
  return [reflection, part(-0.5), reflection, part(0.5)];
}

/** The terms times (1 ± Z) / 2. */
function project(terms: WeightedString[], { qubit, value }: Control): WeightedString[] {
  return terms.flatMap(({ flips, signs, weight }) => [
    { flips, signs, weight: weight / 2 },
    { flips, signs: signs + bit(qubit), weight: value === 0 ? weight / 2 : -weight / 2 },
  ]);
}
