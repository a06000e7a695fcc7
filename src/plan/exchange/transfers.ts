// The transfers of an index-bit swap: which regions of which shards trade places, in what order.

import type { Network } from '../../sharding.js';
import { and, bit, count, firstBits, members, range, without, type Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import type { SwapStep } from '../schedule/steps.js';

/** Two regions, with the same free bits, that trade their amplitudes. */
export interface Transfer {
  /** The shard whose device does the work. */
  readonly shard: number;
  readonly partner: number;
  readonly free: Mask;
  readonly fixed: Mask;
  readonly partnerFixed: Mask;
}

/**
 * Steps run one after another. The transfers of a step have the same free bits, share no amplitude,
 * and run at once.
 */
export type Exchange = Transfer[][];

/**
 * Swapping k bits on 2^g shards takes 2^(g + k) transfers. Past 2^this, which only thousands of
 * shards can reach, the pairs go in several lots.
 */
const MAX_TRANSFER_BITS = 20;

/**
 * Behind a switch a device's whole bandwidth goes to one partner at a time, so each step pairs every
 * shard with one other. In a full mesh each link has its own, so all partners go at once.
 */
export function transfersOf(
  swap: SwapStep,
  { localBits, globalBits, isPaged }: Pick<Layout, 'localBits' | 'globalBits' | 'isPaged'>,
  network: Network,
): Exchange {
  const shardSize = bit(localBits);
  const unmasked = without(firstBits(localBits), swap.mask);
  const localOnes = swap.ones % shardSize;
  const shards: number[] = [];
  for (let shard = 0; shard < bit(globalBits); shard++) {
    if (and(shard * shardSize, swap.mask) === swap.ones - localOnes) shards.push(shard);
  }

  /** Trades each region with the one whose address `move` gives, which must be its own inverse. */
  const pairUp = (patterns: Mask[], varied: Mask, move: (address: Mask) => Mask): Exchange => {
    const steps = new Map<number, Transfer[]>();
    const free = without(unmasked, varied);
    const half = free === 0 || isPaged ? 0 : bit(members(free).at(-1)!);
    for (const shard of shards) {
      for (const pattern of patterns) {
        const address = shard * shardSize + pattern + localOnes;
        const moved = move(address);
        if (moved <= address) continue;
        const partner = Math.floor(moved / shardSize);
        const key = network === 'switch' ? shard ^ partner : 0;
        if (!steps.has(key)) steps.set(key, []);
        const transfer = {
          shard,
          partner,
          free,
          fixed: address % shardSize,
          partnerFixed: moved % shardSize,
        };
        steps.get(key)!.push(...shareOut(transfer, half));
      }
    }
    return [...steps].sort(([a], [b]) => a - b).map(([, step]) => step);
  };

  const swapping = (pairs: SwapStep['pairs']): Exchange => {
    const varied = pairs.flat().reduce((bits, at) => bits + (at < localBits ? bit(at) : 0), 0);
    return pairUp(subsets(varied), varied, (address) =>
      pairs.reduce(
        (moved, [a, b]) => moved + (valueAt(address, a) - valueAt(address, b)) * (bit(b) - bit(a)),
        address,
      ),
    );
  };

  const isLocal = ([a, b]: readonly [number, number]): boolean => a < localBits && b < localBits;
  const crossing = swap.pairs.filter((pair) => !isLocal(pair));
  const lot = Math.max(MAX_TRANSFER_BITS - globalBits, 1);
  return [
    ...swap.pairs.filter(isLocal).flatMap((pair) => swapping([pair])),
    ...range(Math.ceil(crossing.length / lot)).flatMap((index) =>
      swapping(crossing.slice(index * lot, (index + 1) * lot)),
    ),
    ...members(swap.flips).flatMap((at) => {
      const varied = at < localBits ? bit(at) : 0;
      return pairUp([0], varied, (address) => address + (1 - 2 * valueAt(address, at)) * bit(at));
    }),
  ];
}

/** The address bits that a swap moves amplitudes across. */
export function involvedBits({ pairs, flips }: Pick<SwapStep, 'pairs' | 'flips'>): Mask {
  return pairs.reduce((bits, [a, b]) => bits + bit(a) + bit(b), flips);
}

/** The amplitudes that an exchange sends from one shard to another. */
export function exchangedAmplitudes(exchange: Exchange): number {
  let amplitudes = 0;
  for (const { shard, partner, free } of exchange.flat()) {
    if (shard !== partner) amplitudes += 2 * bit(count(free));
  }
  return amplitudes;
}

/** Each of two shards does half the work, so that both devices' links and memories are busy. */
function shareOut(transfer: Transfer, half: Mask): Transfer[] {
  const { shard, partner, fixed, partnerFixed } = transfer;
  if (shard === partner || half === 0) return [transfer];
  const free = transfer.free - half;
  return [
    { shard, partner, free, fixed, partnerFixed },
    {
      shard: partner,
      partner: shard,
      free,
      fixed: partnerFixed + half,
      partnerFixed: fixed + half,
    },
  ];
}

function valueAt(address: Mask, position: number): number {
  return Math.floor(address / bit(position)) % 2;
}

function subsets(mask: Mask): Mask[] {
  return members(mask).reduce((all, at) => all.concat(all.map((subset) => subset + bit(at))), [0]);
}
