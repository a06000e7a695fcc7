// Steps that move amplitudes and do no arithmetic.

import { and, bit, count, maskOf, members, or, range, without, type Mask } from '../bits.js';
import { Layout } from '../layout.js';
import type { Scheduling, SwapStep } from '../schedule/steps.js';

/** Puts the amplitudes in index order, with nothing flipped or asleep but the padding. */
export function* planIndexOrder(layout: Layout): Scheduling {
  layout = yield* planWake(layout.qubitWires, layout);
  if (layout.flipped !== 0) yield swapStep([], layout.addressOf(layout.flipped), layout);

  const destinations = range(layout.wires);
  for (let qubit = 0; qubit < layout.wires; qubit++) {
    const wire = qubit < layout.qubits ? layout.wireOf[qubit] : qubit;
    destinations[layout.positionOf[wire]] = layout.homeOf(qubit);
  }
  for (const pairs of asTwoSwaps(destinations)) {
    if (pairs.length === 0) continue;
    yield swapStep(pairs, 0, layout);
    for (const [a, b] of pairs) {
      layout = layout.withSwapped(layout.positionOf.indexOf(a), layout.positionOf.indexOf(b));
    }
  }
  const { wireOf, positionOf } = new Layout(layout.qubits, layout.globalBits);
  return layout.with({ flipped: 0, wireOf, positionOf });
}

/** Any permutation is two sets of disjoint swaps: each of its cycles is two reflections. */
function asTwoSwaps(destinations: readonly number[]): [number, number][][] {
  const swaps: [number, number][][] = [[], []];
  const seen = new Set<number>();
  for (let start = 0; start < destinations.length; start++) {
    const cycle: number[] = [];
    for (let at = start; !seen.has(at); at = destinations[at]) {
      seen.add(at);
      cycle.push(at);
    }
    swaps.forEach((pairs, shift) => {
      cycle.forEach((position, index) => {
        const mirror = (cycle.length + shift - index) % cycle.length;
        if (index < mirror) pairs.push([position, cycle[mirror]]);
      });
    });
  }
  return swaps;
}

/** A swap that leaves out the memory of the sleeping wires that it does not involve. */
function swapStep(pairs: [number, number][], flips: Mask, layout: Layout): SwapStep {
  const involved = pairs.reduce((bits, [a, b]) => bits + bit(a) + bit(b), flips);
  const mask = without(layout.addressOf(layout.asleep), involved);
  return { kind: 'swap', pairs, flips, mask, ones: 0 };
}

/** Makes exactly the wires `local` local. Two sleeping wires trade places with no data moved. */
export function* planExchange(local: Mask, layout: Layout): Scheduling {
  const current = layout.localWires;
  const sleepersFirst = (wires: Mask): number[] =>
    members(and(wires, layout.asleep)).concat(members(without(wires, layout.asleep)));
  const outgoing = sleepersFirst(without(current, local));
  const incoming = sleepersFirst(without(local, current));
  const pairs: [number, number][] = [];
  outgoing.forEach((wire, index) => {
    const other = incoming[index];
    if (!layout.isAsleep(wire) || !layout.isAsleep(other)) {
      pairs.push([layout.positionOf[wire], layout.positionOf[other]]);
    }
    layout = layout.withSwapped(wire, other);
  });
  if (pairs.length > 0) yield swapStep(pairs, 0, layout);
  return layout;
}

/** Makes `wires` local. Those that leave are on the highest bits, and qubits go before padding. */
export function planLocal(wires: Mask, layout: Layout): Scheduling {
  const rank = (wire: number): number => (wire < layout.qubits ? layout.positionOf[wire] : -1);
  const leaving = members(without(layout.localWires, wires))
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, count(without(wires, layout.localWires)));
  return planExchange(without(or(layout.localWires, wires), maskOf(leaving)), layout);
}

/** Moves a local wire to the highest local bit. */
export function* planRaise(wire: number, layout: Layout): Scheduling {
  const top = layout.localBits - 1;
  yield swapStep([[layout.positionOf[wire], top]], 0, layout);
  return layout.withSwapped(wire, layout.positionOf.indexOf(top));
}

/** Writes the zeros of those of `wires` that sleep. */
export function* planWake(wires: Mask, layout: Layout): Scheduling {
  for (const wire of members(and(wires, layout.asleep))) {
    const region = {
      free: layout.awakeLocalBits,
      fixed: layout.localPartOf(layout.addressOf(bit(wire))),
    };
    layout = layout.with({ asleep: layout.asleep - bit(wire) });
    yield { kind: 'clear', shards: layout.awakeShards(bit(wire), bit(wire)), region };
  }
  return layout;
}
