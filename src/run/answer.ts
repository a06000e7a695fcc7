// Chooses the method for each request, and has it answered.

import type { Monitor } from '../control/monitor.js';
import { Batch } from '../methods/batch/batch.js';
import { planBatch } from '../methods/batch/choose.js';
import type { RunContext } from '../methods/context.js';
import type { Method } from '../methods/method.js';
import type { RunRequest } from '../methods/request.js';
import { ResultTable } from '../methods/result-table.js';
import { Trajectories } from '../methods/trajectories/trajectories.js';

/** The library and the command line both call this. The requests have the same placement and `load`. */
export async function answer(
  requests: readonly RunRequest[],
  context: RunContext,
  monitor: Monitor,
): Promise<ResultTable[]> {
  const all = requests.map((request) => new ResultTable(request));
  const tables = all.filter(({ request }) => request.points.count > 0);
  if (tables.length === 0) return all;
  context.notify([...new Set(tables.flatMap(({ request }) => request.notices))]);
  const oneAtATime = async (table: ResultTable, firstPoint = 0) =>
    (await generalMethod(table, firstPoint)).answer(context, monitor);

  const plan = await planBatch(tables, context);
  const batched = new Set(plan?.workloads.map(({ table }) => table));
  const others = tables.filter((table) => !batched.has(table));
  const parts = others.map((table) => () => oneAtATime(table));
  if (plan) parts.unshift(() => new Batch(plan, oneAtATime).answer(context, monitor));
  for (const [at, part] of parts.entries())
    await monitor.within(at / parts.length, (at + 1) / parts.length, part);
  monitor.finish();
  return all;
}

/** Methods that few runs need are loaded on first use. */
async function generalMethod(table: ResultTable, firstPoint: number): Promise<Method> {
  if (table.request.outputs.gradient)
    return new (await import('../methods/adjoint/adjoint.js')).Adjoint(table, firstPoint);
  return new Trajectories(table, firstPoint);
}
