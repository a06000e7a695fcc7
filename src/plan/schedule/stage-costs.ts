// Rough times of stages, by which one way of splitting is preferred to another.

import { bit, count, members, without, type Mask } from '../bits.js';
import { planTiers, type Tier } from '../exchange/moves.js';
import { involvedBits } from '../exchange/transfers.js';
import type { Layout } from '../layout.js';
import { costOf, type Operation } from '../operation.js';
import type { LinkCosts, Target } from '../target.js';
import type { SwapStep } from './steps.js';

export interface StageOutline {
  readonly local: Mask;
  readonly tiers: readonly Tier[];
  readonly operations: Operation[];
}

/** Rounds and passes add this much to the operations' own cost. */
const PASS_OVERHEAD = 1.7;

/** How a stage begins and ends, as far as its outline tells. */
export interface StageSurvey {
  /** The cost of its exchange, were no wire asleep. */
  readonly exchange: number;
  readonly leavesHost: boolean;
  readonly before: Layout;
  readonly after: Layout;
}

export function surveyStages(
  stages: readonly StageOutline[],
  layout: Layout,
  links: LinkCosts,
): StageSurvey[] {
  return stages.map(({ tiers, operations }) => {
    const [before, swaps] = [layout, planTiers(tiers, layout)];
    let [exchange, crossed, next] = [0, 0, swaps.next()];
    for (; !next.done; next = swaps.next()) {
      const bits = layout.shardOf(involvedBits(next.value as SwapStep));
      exchange += costOfSwap(bits, links);
      crossed |= bits;
    }
    const asleep = operations.reduce((wires, { moves }) => without(wires, moves), layout.asleep);
    layout = next.value.with({ asleep });
    return { exchange, leavesHost: (crossed & links.hostBits) !== 0, before, after: layout };
  });
}

/**
 * The split with the fewest exchanges between hosts, and of those the fastest. A network is shared with
 * other jobs, so its cost is the least known, and each use of it keeps all hosts in step.
 */
export function cheapestSplit(
  splits: readonly StageOutline[][],
  layout: Layout,
  target: Target,
): StageOutline[] {
  const links = target.links!;
  /** A sleeping wire halves a device's work, unless it leaves other devices idle instead. */
  const shareOf = (own: Layout) =>
    1 / bit(count(without(own.addressOf(own.asleep), links.deviceBits * bit(own.localBits))));
  const rated = splits.map((stages) => {
    let [crossings, cost] = [0, 0];
    for (const [at, { exchange, leavesHost, before, after }] of surveyStages(
      stages,
      layout,
      links,
    ).entries()) {
      const work = stages[at].operations.reduce((sum, op) => sum + costOf(op, target.costs), 0);
      const passes = PASS_OVERHEAD * work + target.costs.pass;
      cost += exchange * shareOf(before) + Math.max(passes, links.trip) * shareOf(after);
      crossings += Number(leavesHost);
    }
    return { stages, crossings, cost };
  });
  return rated.sort((a, b) => a.crossings - b.crossings || a.cost - b.cost)[0].stages;
}

/** Half of the state crosses the dearest bit that is swapped, a quarter the next, and so on. */
function costOfSwap(globalBits: number, links: LinkCosts): number {
  const costs = members(globalBits)
    .map((at) => links.exchange[at])
    .sort((a, b) => b - a);
  return costs.reduce((sum, cost, at) => sum + cost / bit(at + 1), 0);
}
