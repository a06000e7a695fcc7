// Steps that move amplitudes and do no arithmetic.

import {
  and,
  bit,
  count,
  firstBits,
  maskOf,
  members,
  or,
  range,
  without,
  type Mask,
} from '../bits.js';
import type { Layout } from '../layout.js';
import type { Scheduling, SwapStep } from '../schedule/steps.js';
import { involvedBits } from './transfers.js';

/** Puts the amplitudes in index order, with nothing flipped or asleep but the padding. */
export function* planIndexOrder(layout: Layout): Scheduling {
  layout = yield* planWake(layout.qubitWires, layout);
  if (layout.flipped !== 0) yield swapStep([], layout.addressOf(layout.flipped), layout);

  if (layout.isPaged) {
    const tiers = range(layout.globalBits).map((at) => ({
      bits: bit(layout.localBits + at),
      wires: bit(layout.wireOf[layout.qubits - layout.globalBits + at]),
    }));
    layout = yield* planTiers(tiers, layout);
  }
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
  const { wireOf, positionOf } = layout.initial();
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
  const mask = without(layout.addressOf(layout.asleep), involvedBits({ pairs, flips }));
  return { kind: 'swap', pairs, flips, mask, ones: 0 };
}

/** Some global address bits, and the wires that are to be on them, in any order. */
export interface Tier {
  readonly bits: Mask;
  readonly wires: Mask;
}

/** Makes exactly the wires `local` local. */
export function planExchange(local: Mask, layout: Layout): Scheduling {
  const all = firstBits(layout.wires);
  return planTiers([{ bits: all - firstBits(layout.localBits), wires: all - local }], layout);
}

/**
 * Puts each tier's wires on its bits. That takes one swap, unless a wire moves from one tier to
 * another, or a page has too few bits. Two sleeping wires trade places with no data moved.
 */
export function* planTiers(tiers: readonly Tier[], layout: Layout): Scheduling {
  for (;;) {
    const trades = tradesFor(tiers, layout);
    if (trades.length === 0) return layout;
    const { localWires, firstExchangedBit } = layout;
    const leaving = trades.filter((trade) => movesData(trade, layout)).map(([wire]) => wire);
    const outgoing = and(maskOf(leaving), localWires);
    const high = localWires - layout.wiresBelow(firstExchangedBit);
    const vacant = members(without(high, outgoing));
    const raising = members(without(outgoing, high))
      .slice(0, vacant.length)
      .map((wire, at): Trade => [wire, vacant[at]]);
    layout = yield* planTrades(raising, layout);
    const isReady = ([wire]: Trade) => layout.positionOf[wire] >= firstExchangedBit;
    layout = yield* planTrades(
      trades.filter((trade) => isReady(trade) || !movesData(trade, layout)),
      layout,
    );
  }
}

/** A wire that is to be on a global bit, and the wire that is there. */
type Trade = readonly [number, number];

/** Those that can go at once. The earlier tiers have theirs first. */
function tradesFor(tiers: readonly Tier[], layout: Layout): Trade[] {
  const sleepersFirst = (wires: Mask): number[] =>
    members(and(wires, layout.asleep)).concat(members(without(wires, layout.asleep)));
  const trades: Trade[] = [];
  for (const { bits, wires } of tiers) {
    const present = maskOf(members(bits).map((position) => layout.positionOf.indexOf(position)));
    const busy = maskOf(trades.flat());
    const entering = sleepersFirst(without(without(wires, present), busy));
    const leaving = sleepersFirst(without(without(present, wires), busy));
    for (const [at, wire] of entering.slice(0, leaving.length).entries())
      trades.push([wire, leaving[at]]);
  }
  return trades;
}

function movesData([a, b]: Trade, layout: Layout): boolean {
  return !layout.isAsleep(a) || !layout.isAsleep(b);
}

function* planTrades(trades: readonly Trade[], layout: Layout): Scheduling {
  const pairs: [number, number][] = [];
  for (const trade of trades) {
    if (movesData(trade, layout))
      pairs.push([layout.positionOf[trade[0]], layout.positionOf[trade[1]]]);
    layout = layout.withSwapped(...trade);
  }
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
