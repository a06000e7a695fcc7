// Plans the passes that measure Pauli strings, or apply their sum. native/kernels/pauli_pass.hpp says
// what one does.

import { and, bit, count, firstBits, has, lowest, members, or, without, xor } from '../bits.js';
import type { Mask } from '../bits.js';
import type { Layout } from '../layout.js';

/** X on the bits only in `flips`, Z on those only in `signs`, and Y on those in both. */
export interface PauliString {
  readonly flips: Mask;
  readonly signs: Mask;
}

/** A string in a tile's coordinates, and its place among those that were asked for. */
export interface TileString extends PauliString {
  readonly index: number;
  readonly outerSigns: Mask;
  readonly imaginary: boolean;
}

export interface PauliPass {
  readonly basis: readonly Mask[];
  readonly outer: Mask;
  readonly absent: Mask;
  readonly strings: readonly TileString[];
}

export const PAULI_LOW_BITS = 4;
const MIN_TILE_BITS = 8;
const MAX_STRINGS = 256;
/** A pass looks this far for more masks that its tile happens to span. */
const LOOKAHEAD = 2048;

/** The span of the low bits and some masks. Each mask has a pivot bit that no other has. */
class Tile {
  readonly masks: Mask[] = [];
  readonly pivots: number[] = [];

  /** What is left of `mask` outside the span. */
  reduce(mask: Mask): Mask {
    let rest = without(mask, firstBits(PAULI_LOW_BITS));
    this.pivots.forEach((pivot, at) => {
      if (has(rest, pivot)) rest = xor(rest, this.masks[at]);
    });
    return rest;
  }

  add(reduced: Mask): void {
    const pivot = lowest(reduced);
    this.masks.forEach((mask, at) => {
      if (has(mask, pivot)) this.masks[at] = xor(mask, reduced);
    });
    this.masks.push(reduced);
    this.pivots.push(pivot);
  }

  get bits(): number {
    return PAULI_LOW_BITS + this.masks.length;
  }

  express({ flips, signs }: PauliString, index: number): TileString {
    let ownFlips = and(flips, firstBits(PAULI_LOW_BITS));
    let ownSigns = and(signs, firstBits(PAULI_LOW_BITS));
    this.masks.forEach((mask, at) => {
      if (has(flips, this.pivots[at])) ownFlips |= 1 << (PAULI_LOW_BITS + at);
      ownSigns |= (count(and(signs, mask)) % 2) << (PAULI_LOW_BITS + at);
    });
    const imaginary = count(and(flips, signs)) % 2 === 1;
    return { index, flips: ownFlips, signs: ownSigns, outerSigns: signs, imaginary };
  }
}

/**
 * `strings` are on address bits, and flip only local ones that are awake. The address bits
 * `excluded`, which are not among the lowest, stay 0 throughout.
 */
export function* planPauliPasses(
  strings: ReadonlyMap<number, PauliString>,
  layout: Layout,
  maxTileBits: number,
  excluded: Mask = 0,
): Generator<PauliPass> {
  const awake = without(layout.awakeLocalBits, excluded);
  const absent = layout.localPartOf(layout.addressOf(layout.asleep));
  // Masks that are close as numbers tend to share bits, and so to share a tile.
  const left = [...strings].sort(([, a], [, b]) => b.flips - a.flips);
  while (left.length > 0) {
    const tile = new Tile();
    const taken: typeof left = [];
    const skipped: typeof left = [];
    while (left.length > 0 && taken.length < MAX_STRINGS && skipped.length < LOOKAHEAD) {
      const entry = left.pop()!;
      const rest = tile.reduce(entry[1].flips);
      if (rest !== 0 && tile.bits === maxTileBits) {
        skipped.push(entry);
        continue;
      }
      if (rest !== 0) tile.add(rest);
      taken.push(entry);
    }
    left.push(...skipped.reverse());

    for (const [bits, size] of [
      [awake, maxTileBits],
      [absent, MIN_TILE_BITS],
    ]) {
      for (const position of members(bits)) {
        const rest = tile.reduce(bit(position));
        if (rest !== 0 && tile.bits < size) tile.add(rest);
      }
    }
    const inner = tile.pivots.reduce(
      (bits, pivot) => or(bits, bit(pivot)),
      firstBits(PAULI_LOW_BITS),
    );
    yield {
      basis: members(firstBits(PAULI_LOW_BITS)).map(bit).concat(tile.masks),
      outer: without(awake, inner),
      absent,
      strings: taken
        .map(([index, string]) => tile.express(string, index))
        .sort((a, b) => a.flips - b.flips || Number(a.imaginary) - Number(b.imaginary)),
    };
  }
}
