// The public index-bit swap: its arguments, and the step that carries it out.

import { ArgumentError } from '../errors.js';
import { checkOptionNames, copyList } from '../options.js';
import { maskOf } from '../plan/bits.js';
import { describeList } from '../wording.js';
import { putInIndexOrder } from './access.js';
import type { ShardedState } from './sharded-state.js';

export type BitPair = readonly [number, number];

export interface SwapOptions {
  /** Only indices in which every one of these bits has its value take part. */
  readonly mask?: readonly (readonly [bit: number, value: number])[];
}

export interface IndexBitSwap {
  readonly pairs: readonly BitPair[];
  readonly mask: readonly BitPair[];
}

/** Copies the arguments, which may come from untyped code, or throws. */
export function checkIndexBitSwap(
  pairs: unknown,
  options: SwapOptions,
  qubits: number,
): IndexBitSwap {
  checkOptionNames(options, ['mask']);
  const swap = {
    pairs: readPairs(pairs, 'pairs must be a list of two bits each, such as [[0, 2]]'),
    mask: readPairs(options.mask ?? [], 'mask must be a list of [bit, value], such as [[1, 1]]'),
  };
  const swapped = swap.pairs.flat();
  const named = swapped.concat(swap.mask.map(([bit]) => bit));
  named.forEach((bit, place) => {
    if (bit < 0 || bit >= qubits) {
      throw new ArgumentError(
        `bit ${bit} is out of range: an index has the bits 0 to ${qubits - 1}.`,
      );
    }
    const first = named.indexOf(bit);
    if (first === place) return;
    throw new ArgumentError(
      first < swapped.length && place >= swapped.length
        ? `bit ${bit} is both swapped and in the mask, so an amplitude's partner might not take ` +
            'part. Mask only bits that stay.'
        : `bit ${bit} is named twice. Name each bit once, and make two calls to move one twice.`,
    );
  });
  for (const [bit, value] of swap.mask) {
    if (value !== 0 && value !== 1) {
      throw new ArgumentError(`the mask gives bit ${bit} the value ${value}. Use 0 or 1.`);
    }
  }
  return swap;
}

function readPairs(list: unknown, expectation: string): BitPair[] {
  const isPair = (pair: unknown): pair is BitPair =>
    Array.isArray(pair) &&
    pair.length === 2 &&
    Number.isInteger(pair[0]) &&
    Number.isInteger(pair[1]);
  const items: unknown[] | undefined = Array.isArray(list) ? copyList(list) : undefined;
  if (items?.every(isPair)) return items.map(([first, second]) => [first, second]);
  throw new ArgumentError(`${expectation}, not ${describeList(list)}.`);
}

/** Moves the amplitudes as `swap` says, with its bits counted as in an index. */
export async function swapIndexBits(
  state: ShardedState,
  { pairs, mask }: IndexBitSwap,
): Promise<void> {
  await putInIndexOrder(state);
  const stages = state.planner.move(function* (layout) {
    const addressOf = (bits: readonly BitPair[]) =>
      layout.addressOf(maskOf(bits.map(([bit]) => bit)));
    yield {
      kind: 'swap',
      pairs: pairs.map(([a, b]) => [layout.positionOf[a], layout.positionOf[b]]),
      flips: 0,
      mask: addressOf(mask) + layout.addressOf(layout.asleep),
      chosen: addressOf(mask),
      ones: addressOf(mask.filter(([, value]) => value === 1)),
    };
    return layout;
  });
  await state.execute(stages);
}
