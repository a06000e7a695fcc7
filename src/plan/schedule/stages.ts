// Splits operations into stages, between which global wires trade places with local ones.

import { and, bit, count, firstBits, maskOf, members, or, without, type Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import { costOf, type Operation } from '../operation.js';
import { effortFor, type Target } from '../target.js';
import { chooseDispensable } from './choose.js';
import { findDemands, limitsOf, take } from './demands.js';

export interface StageOutline {
  readonly local: Mask;
  readonly operations: Operation[];
}

/** The first stage needs no exchange: it only replaces sleeping global wires by other such wires. */
export function splitIntoStages(
  operations: Operation[],
  layout: Layout,
  target: Target,
): StageOutline[] {
  const all = firstBits(layout.wires);
  if (layout.globalBits === 0) return [{ local: all, operations }];

  const effort = effortFor(target, layout.qubits);
  const chooseGlobal = (left: Operation[], fixed: Mask, pool: Mask, current: Mask): Mask => {
    const size = layout.globalBits - count(fixed);
    const demands = findDemands(left, limitsOf(all - fixed, layout.localBits), (op) =>
      costOf(op, target.costs),
    );
    return fixed + maskOf(chooseDispensable(demands, pool, size, effort, current));
  };

  let global = all - layout.localWires;
  const sleepers = or(and(layout.asleep, layout.qubitWires), and(layout.asleep, global));
  global = chooseGlobal(operations, without(global, layout.asleep), sleepers, global);
  let { taken, left } = take(operations, all - global);
  const stages: StageOutline[] = [{ local: all - global, operations: taken }];
  while (left.length > 0) {
    global = chooseGlobal(left, 0, layout.qubitWires, global);
    let split = take(left, all - global);
    if (split.taken.length === 0) {
      global = makeRoom(global, left[0].moves, all);
      split = take(left, all - global);
    }
    ({ taken, left } = split);
    stages.push({ local: all - global, operations: taken });
  }
  return stages;
}

/** Makes `wires` local. If a shard has too few qubits for that, padding wires become global. */
function makeRoom(global: Mask, wires: Mask, all: Mask): Mask {
  const others = members(without(all - global, wires));
  let result = without(global, wires);
  for (let index = 0; count(result) < count(global); index++) result += bit(others[index]);
  return result;
}
