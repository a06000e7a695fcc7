// Plans the way back through a circuit for a gradient, in as few layers as it can. Each layer
// undoes some gates and then measures generators, for which the host waits.
//
// A generator need not be measured where its gate is. It is carried back through each gate that is
// undone, for as long as that costs nothing: through gates that commute with it, through Clifford
// gates, and along a run of one-qubit gates. A gate that would spoil one waits for the next layer,
// with all that comes before it on its qubits.

import { factsOf, inverseGate, type Gate } from '../../circuit/gates.js';
import { and, count, firstBits, maskOf, or, without, type Mask } from '../../plan/bits.js';
import { conjugation } from './conjugate.js';
import { touchedBy, type Item, type Probe, type WeightedString } from './generators.js';
import type { LightCone } from './light-cones.js';

/** Gates to apply, and then generators to measure. */
export interface Layer {
  readonly gates: readonly Gate[];
  readonly probes: readonly Probe[];
}

/** These two bound the planner's work for each layer. */
const MAX_PROBES = 256;
const MAX_WAITING = 4096;
/** A string that flips many qubits can need an exchange of its own. */
const MAX_FLIPS = 6;

/** Undoes gates as far as the first probe, or all of them if some qubits are then finished. */
export function* undoLayers({ items, finished }: LightCone, ancilla: number): Generator<Layer> {
  const everyQubit = firstBits(ancilla);
  const withinRuns = gatesWithinRuns(items, finished, ancilla);
  const left = items.slice();
  let unseen = items.filter(({ kind }) => kind === 'probe').length;
  const goesOn = () => (finished === 0 ? unseen : left.length) > 0;
  while (goesOn()) {
    const gates: Gate[] = [];
    const probes: Probe[] = [];
    const waiting: Item[] = [];
    let blocked = 0;
    while (goesOn() && left.length > 0 && blocked !== everyQubit) {
      if (probes.length === MAX_PROBES || waiting.length === MAX_WAITING) break;
      const item = left.pop()!;
      const isBarrier = item.kind === 'gate' && item.targets[0] === ancilla;
      const qubits = touchedBy(item, ancilla);
      const isFree = and(qubits, blocked) === 0;
      if (isFree && item.kind === 'probe') {
        probes.push(item);
        unseen--;
      } else if (
        isFree &&
        item.kind === 'gate' &&
        (isBarrier ? probes.length === 0 : carry(probes, item, qubits, withinRuns.has(item)))
      ) {
        gates.push(inverseGate(item));
      } else {
        waiting.push(item);
        blocked = or(blocked, qubits);
      }
    }
    left.push(...waiting.reverse());
    yield { gates, probes };
  }
}

/** The one-qubit gates that follow a probe of their qubit, or its start if it is finished, with only such gates between. */
function gatesWithinRuns(items: readonly Item[], retiring: Mask, ancilla: number): Set<Gate> {
  const gates = new Set<Gate>();
  let probed = retiring;
  for (const item of items) {
    const qubits = touchedBy(item, ancilla);
    if (count(qubits) !== 1) probed = without(probed, qubits);
    else if (item.kind === 'probe') probed = or(probed, qubits);
    else if (and(probed, qubits) !== 0) gates.add(item);
  }
  return gates;
}

/** Moves all the probes to the start of `gate`, if each of them can go there. */
function carry(probes: Probe[], gate: Gate, qubits: Mask, isWithinRun: boolean): boolean {
  const moves = factsOf(gate.name).isDiagonal ? 0 : maskOf(gate.targets);
  const commutes = ({ flips, signs }: WeightedString) =>
    and(flips, qubits) === 0 && and(signs, moves) === 0;
  const carried = new Map<number, Probe>();
  let imageOf: ReturnType<typeof conjugation> | undefined;
  for (let at = 0; at < probes.length; at++) {
    const probe = probes[at];
    if (and(probe.qubits, qubits) === 0 || probe.terms.every(commutes)) continue;
    if (count(qubits) > 2) return false;
    imageOf ??= conjugation(gate);
    const terms = collect(probe.terms.flatMap(imageOf));
    const mayGrow = isWithinRun && probe.qubits === qubits;
    if (terms.length > probe.terms.length && !mayGrow) return false;
    if (terms.some(({ flips }) => count(flips) > MAX_FLIPS)) return false;
    const support = terms.reduce((all, { flips, signs }) => or(all, or(flips, signs)), 0);
    carried.set(at, { ...probe, qubits: support, terms });
  }
  for (const [at, probe] of carried) probes[at] = probe;
  return true;
}

function collect(terms: readonly WeightedString[]): WeightedString[] {
  const sums: WeightedString[] = [];
  for (const term of terms) {
    const at = sums.findIndex(({ flips, signs }) => flips === term.flips && signs === term.signs);
    if (at < 0) sums.push(term);
    else sums[at] = { ...term, weight: sums[at].weight + term.weight };
  }
  return sums;
}
