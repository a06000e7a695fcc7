// Orders the pieces of a plan so that the links and the kernels work at once.
//
// An address bit that numbers the tiles of the passes round an exchange, and that the exchange does not
// swap, cuts them all into two slices that share nothing. The devices are given the last passes and the
// exchange of each slice in turn, and then the first passes of each. A back end lets a pass run as soon
// as its own slice has arrived, so no order that is chosen here can change a result.

import type { Network } from '../../sharding.js';
import { and, bit, count, firstBits, has, members, or, without, type Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import type { SwapStep } from '../schedule/steps.js';
import type { Pass, Stage } from '../stage.js';
import { sliceBitsFor, type Target } from '../target.js';
import { involvedBits, transfersOf, type Exchange } from './transfers.js';

/** The most passes on each side of an exchange, which bounds the time between two pauses. */
const MAX_PASSES_BESIDE = 16;

/** The addresses whose `bits` are those of `ones`. */
export interface Slice {
  readonly bits: Mask;
  readonly ones: Mask;
}

const WHOLE: Slice = { bits: 0, ones: 0 };

export type Command =
  | { readonly kind: 'pass'; readonly pass: Pass; readonly slice: Slice }
  | { readonly kind: 'swap'; readonly swap: SwapStep; readonly slice: Slice }
  /** Waiting for the devices here would hold up no overlap. These passes have been given since the last. */
  | { readonly kind: 'pause'; readonly passes: readonly Pass[] };

/**
 * The transfers of the first slice of a swap, which always comes first. Those of another slice differ
 * only in having its `ones` among their fixed bits.
 */
export function firstSliceOf(
  swap: SwapStep,
  { bits }: Slice,
  layout: Layout,
  network: Network,
): Exchange {
  return transfersOf({ ...swap, mask: swap.mask + bits }, layout, network);
}

export function* commandsOf(
  stages: Iterable<Stage>,
  layout: Layout,
  target: Target,
): Generator<Command> {
  const overlaps = target.links?.overlaps;
  const local = firstBits(layout.localBits);
  /** The latest passes, which are held back for as long as they could be sliced together. */
  const tail: Pass[] = [];
  function* hold(pass: Pass): Generator<Command> {
    tail.push(overlaps ? copyOf(pass) : pass);
    while (
      tail.length > MAX_PASSES_BESIDE ||
      (tail.length > 0 && !(overlaps && sharedBits(tail, local)))
    )
      yield* alone(tail.shift()!);
  }

  for (const { swap, passes } of stages) {
    const upcoming = passes[Symbol.iterator]();
    if (swap) {
      const crosses = overlaps && layout.shardOf(involvedBits(swap)) !== 0;
      const usable = crosses ? without(local, or(involvedBits(swap), swap.mask)) : 0;
      const head: Pass[] = [];
      for (let next; head.length < MAX_PASSES_BESIDE && sharedBits(head, usable) !== 0;) {
        if ((next = upcoming.next()).done) break;
        head.push(copyOf(next.value));
      }
      const size = sliceBitsFor(target, count(without(local, swap.mask)));
      const bits = chooseBits(tail, head, usable, size);
      const reachOf = (own: Pass[]) => (bits.length > 0 ? reach(own, bits[0]) : 0);
      const [before, after] = [
        tail.splice(tail.length - reachOf(tail.toReversed())),
        head.splice(0, reachOf(head)),
      ];
      for (const pass of tail.splice(0)) yield* alone(pass);
      yield* leadUpTo(swap, before, bits, WHOLE);
      yield* follow(after, bits, WHOLE);
      yield { kind: 'pause', passes: before.concat(after) };
      for (const pass of head) yield* hold(pass);
    }
    for (let next; !(next = upcoming.next()).done;) yield* hold(next.value);
  }
  for (const pass of tail) yield* alone(pass);
}

function* alone(pass: Pass): Generator<Command> {
  yield { kind: 'pass', pass, slice: WHOLE };
  yield { kind: 'pause', passes: [pass] };
}

/** Passes that only the first few bits cut run on the larger slices that those give. */
function* leadUpTo(
  swap: SwapStep,
  passes: readonly Pass[],
  [first, ...others]: readonly number[],
  slice: Slice,
): Generator<Command> {
  const uncut = passes.length - (first === undefined ? 0 : reach(passes.toReversed(), first));
  for (const pass of passes.slice(0, uncut)) yield { kind: 'pass', pass, slice };
  if (first === undefined) yield { kind: 'swap', swap, slice };
  else
    for (const half of halvesOf(slice, first))
      yield* leadUpTo(swap, passes.slice(uncut), others, half);
}

function* follow(
  passes: readonly Pass[],
  [first, ...others]: readonly number[],
  slice: Slice,
): Generator<Command> {
  const cut = first === undefined ? 0 : reach(passes, first);
  if (cut > 0)
    for (const half of halvesOf(slice, first)) yield* follow(passes.slice(0, cut), others, half);
  for (const pass of passes.slice(cut)) yield { kind: 'pass', pass, slice };
}

function halvesOf({ bits, ones }: Slice, position: number): Slice[] {
  return [0, bit(position)].map((one) => ({ bits: bits + bit(position), ones: ones + one }));
}

/** Up to `size` bits, each of which cuts the most of what those before it cut. High bits win ties. */
function chooseBits(tail: Pass[], head: Pass[], usable: Mask, size: number): number[] {
  const chosen: number[] = [];
  let sides = [tail.toReversed(), head];
  while (chosen.length < size) {
    const cutBy = (position: number) => sides.map((side) => side.slice(0, reach(side, position)));
    const gainOf = (position: number) =>
      cutBy(position)
        .flat()
        .reduce((sum, { work, written }) => sum + (1 + work) * written, 0);
    const candidates = members(usable).reverse();
    const gains = candidates.map(gainOf);
    const most = Math.max(0, ...gains);
    if (most === 0) break;
    const best = candidates[gains.indexOf(most)];
    chosen.push(best);
    sides = cutBy(best);
    usable -= bit(best);
  }
  return chosen;
}

/** How many of the first passes a bit cuts. */
function reach(passes: readonly Pass[], position: number): number {
  const first = passes.findIndex((pass) => pass.kind !== 'pass' || !has(pass.outer, position));
  return first < 0 ? passes.length : first;
}

/** Those of the `bits` that cut all the passes. */
function sharedBits(passes: readonly Pass[], bits: Mask): Mask {
  return passes.reduce((rest, pass) => (pass.kind === 'pass' ? and(rest, pass.outer) : 0), bits);
}

/** The planner writes each program over the last. */
function copyOf(pass: Pass): Pass {
  if (pass.kind !== 'pass') return pass;
  const { words, numbers } = pass.program;
  return { ...pass, program: { words: words.slice(), numbers: numbers.slice() } };
}
