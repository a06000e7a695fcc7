// Turns requests into the parts that methods answer, and puts their answers together again.

import type { RunRequest } from '../request.js';
import { ResultTable, sumOfCosts } from '../result-table.js';
import { withinLightCone } from './light-cone.js';
import { splitReadOut } from './read-out.js';
import { splitSum } from './split-sum.js';

export class Parts {
  /** What the methods are to fill. */
  readonly tables: ResultTable[] = [];
  private readonly merges: (() => void)[] = [];

  /** Gives the table that has the request's answer after `merge`. */
  add(request: RunRequest): ResultTable {
    if (request.points.count === 0) return new ResultTable(request);
    const division = splitReadOut(request) ?? splitSum(request);
    if (!division) {
      this.tables.push(new ResultTable(withinLightCone(request)));
      return this.tables.at(-1)!;
    }
    const whole = new ResultTable(request);
    const parts = division.requests.map((part) => this.add(part));
    this.merges.push(() => {
      division.merge(whole, parts);
      describeWork(whole, parts);
    });
    return whole;
  }

  merge(): void {
    for (const merge of this.merges) merge();
  }
}

/** The whole has the time of all its parts, and the place of the largest. */
function describeWork(whole: ResultTable, parts: readonly ResultTable[]): void {
  const { count } = whole.request.points;
  const costs = parts.flatMap((part) => part.costs);
  const largest = costs.reduce((most, cost) =>
    cost.shards[0].bytes > most.shards[0].bytes ? cost : most,
  );
  whole.seed = parts[0].seed;
  whole.costs.push({ ...largest, ...sumOfCosts(costs), count });
  for (const part of parts)
    for (let point = 0; point < count; point++) whole.setMethod(point, part.methodAt(point));
}
