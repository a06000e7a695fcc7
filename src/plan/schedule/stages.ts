// Splits operations into stages, between which global wires trade places with local ones.

import { MAX_GATE_TARGETS } from '../../circuit/gates.js';
import { and, bit, count, firstBits, maskOf, members, or, without, type Mask } from '../bits.js';
import type { Tier } from '../exchange/moves.js';
import type { Layout } from '../layout.js';
import { costOf, type Operation } from '../operation.js';
import { effortFor, type LinkCosts, type Target } from '../target.js';
import { chooseDispensable, rankDispensable } from './choose.js';
import { LOOKAHEAD, findDemands, limitsOf, take } from './demands.js';
import { cheapestSplit, type StageOutline } from './stage-costs.js';

/** A global bit that costs less than the dearest of a tier, divided by this, starts another tier. */
const TIER_RATIO = 4;

/** Where links make stages dear, so many choices of wires are each followed for so many stages. */
const MAX_CHOICES_FOLLOWED = 8;
const MAX_STAGES_AHEAD = 6;

/** One way to split. */
interface Strategy {
  /** The global bits of each tier, dearest first. A tier's wires stay while the cheaper ones change. */
  readonly tiers: readonly Mask[];
  /** The bits that are not to hold a sleeping wire, and so to leave devices idle, for long. */
  readonly wakeful: Mask;
}

/** The first stage needs no exchange: it only replaces sleeping global wires by other such wires. */
export function splitIntoStages(
  operations: Operation[],
  layout: Layout,
  target: Target,
): StageOutline[] {
  if (layout.globalBits === 0) return [{ local: firstBits(layout.wires), tiers: [], operations }];
  const splits = strategiesFor(layout, target.links).map((strategy) =>
    new Splitter(layout, target, strategy).splitAll(operations),
  );
  return splits.length === 1 ? splits[0] : cheapestSplit(splits, layout, target);
}

function strategiesFor(layout: Layout, links: LinkCosts | undefined): Strategy[] {
  const { qubits, localBits, globalBits } = layout;
  const flat = [firstBits(layout.wires) - firstBits(localBits)];
  const hasRoom = qubits === layout.wires && localBits - globalBits >= MAX_GATE_TARGETS;
  if (!links || !hasRoom) return [{ tiers: flat, wakeful: 0 }];
  const graded: Mask[] = [];
  let dearest = Infinity;
  for (const [at, cost] of [...links.exchange.entries()].sort(([, a], [, b]) => b - a)) {
    if (cost < dearest / TIER_RATIO) [dearest, graded[graded.length]] = [cost, 0];
    graded[graded.length - 1] += bit(localBits + at);
  }
  const onDevices = count(layout.asleep) > 0 ? links.deviceBits * bit(localBits) : 0;
  return [flat, ...(graded.length > 1 ? [graded] : [])].flatMap((tiers) =>
    [...new Set([0, without(onDevices, tiers[0]), onDevices])].map((wakeful) => ({
      tiers,
      wakeful,
    })),
  );
}

class Splitter {
  private readonly stages: StageOutline[] = [];
  /** The wires of each tier, and those that sleep, after the stages so far. */
  private readonly global: Mask[];
  private asleep: Mask;
  private readonly all: Mask;

  constructor(
    private readonly layout: Layout,
    private readonly target: Target,
    private readonly strategy: Strategy,
  ) {
    this.global = strategy.tiers.map((bits) =>
      maskOf(members(bits).map((position) => layout.positionOf.indexOf(position))),
    );
    this.asleep = layout.asleep;
    this.all = firstBits(layout.wires);
  }

  splitAll(operations: Operation[]): StageOutline[] {
    this.split(operations, 0, false, 0);
    return this.stages;
  }

  /**
   * Adds stages in which the dearer tiers keep their wires. Unless the first `followsExchange` anyway,
   * it keeps this tier's awake wires too. The wires `resting` sleep throughout, and stay local.
   */
  private split(left: Operation[], tier: number, followsExchange: boolean, resting: Mask): void {
    const { tiers, wakeful } = this.strategy;
    if (tier === tiers.length) return this.addStage(left);
    const dearer = this.global.slice(0, tier).reduce(or, 0);
    const shunsSleepers = and(tiers[tier], wakeful) !== 0;
    for (let isFirst = true; isFirst || left.length > 0; isFirst = false) {
      const isFree = followsExchange || !isFirst;
      let wires = this.choose(left, tier, isFree, dearer + resting, shunsSleepers && resting !== 0);
      let split = take(left, this.all - dearer - wires);
      if (split.taken.length === 0 && left.length > 0 && isFree) {
        wires = makeRoom(wires, left[0].moves, this.all - dearer - resting);
        split = take(left, this.all - dearer - wires);
      }
      left = split.left;
      // While these sleep, the smaller state is spread over the devices by other wires.
      const sleepers = and(wires, this.asleep);
      if (shunsSleepers && resting === 0 && sleepers !== 0 && split.taken.length > 0) {
        this.split(split.taken, tier, isFree, sleepers);
      } else {
        this.global[tier] = wires;
        this.split(split.taken, tier + 1, isFree, resting);
      }
    }
  }

  /** The wires for a tier that hold up the least. */
  private choose(
    operations: Operation[],
    tier: number,
    isFree: boolean,
    barred: Mask,
    shunsSleepers: boolean,
  ): Mask {
    const { layout, target, asleep } = this;
    const current = without(this.global[tier], barred);
    const fixed = isFree ? 0 : without(current, asleep);
    const size = count(this.strategy.tiers[tier]) - count(fixed);
    const qubits = without(layout.qubitWires, barred + fixed);
    const pools = isFree
      ? [shunsSleepers ? without(qubits, asleep) : 0, qubits]
      : [and(or(qubits, current), asleep), qubits];
    const pool = pools.find((each) => count(each) >= size)!;
    const effort = effortFor(target, layout.qubits);
    const movable = layout.wires - count(this.strategy.tiers.slice(0, tier + 1).reduce(or));
    const demandsOf = (left: Operation[], wires: Mask) =>
      findDemands(left, limitsOf(wires, movable), (op) => costOf(op, target.costs));
    const choices = rankDispensable(
      demandsOf(operations, this.all - fixed),
      pool,
      size,
      effort,
      current,
    ).map((order) => fixed + maskOf(order));
    if (!target.links || tier > 0 || choices.length === 1) return choices[0];

    // The choice that holds up the least now may need more stages in all.
    const stagesAfter = (wires: Mask): number => {
      let [{ left }, stages] = [take(operations.slice(0, LOOKAHEAD), this.all - wires), 0];
      for (; left.length > 0 && stages < MAX_STAGES_AHEAD; stages++) {
        const next = chooseDispensable(demandsOf(left, this.all), qubits + fixed, count(wires), 2);
        ({ left } = take(left, this.all - maskOf(next)));
      }
      return stages + left.length / LOOKAHEAD;
    };
    const counts = choices.slice(0, MAX_CHOICES_FOLLOWED).map(stagesAfter);
    return choices[counts.indexOf(Math.min(...counts))];
  }

  private addStage(operations: Operation[]): void {
    const tiers = this.strategy.tiers.map((bits, at): Tier => ({ bits, wires: this.global[at] }));
    this.stages.push({ local: this.all - this.global.reduce(or), tiers, operations });
    for (const { moves } of operations) this.asleep = without(this.asleep, moves);
  }
}

/** Makes `wires` local. If a shard has too few qubits for that, padding wires become global. */
function makeRoom(global: Mask, wires: Mask, pool: Mask): Mask {
  const others = members(without(without(pool, global), wires));
  let result = without(global, wires);
  for (let index = 0; count(result) < count(global); index++) result += bit(others[index]);
  return result;
}
