// Divides each request into parts, chooses the method for each part, and has it answered.

import type { Monitor } from '../control/monitor.js';
import { Batch } from '../methods/batch/batch.js';
import { planBatch } from '../methods/batch/choose.js';
import { takesDensityMatrix } from '../methods/choose-method.js';
import type { RunContext } from '../methods/context.js';
import type { Method } from '../methods/method.js';
import { Parts } from '../methods/parts/divide.js';
import { NeedsDensityMatrix, type RunRequest } from '../methods/request.js';
import type { ResultTable } from '../methods/result-table.js';
import { Trajectories } from '../methods/trajectories/trajectories.js';

/** The library and the command line both call this. The requests have the same placement and `load`. */
export async function answer(
  requests: readonly RunRequest[],
  context: RunContext,
  monitor: Monitor,
): Promise<ResultTable[]> {
  const isAlone = requests.length === 1 && !monitor.timeline;
  const known = isAlone && (await context.plans.answer(requests[0]));
  if (known) {
    monitor.finish();
    return [known];
  }
  const parts = new Parts();
  const all = requests.map((request) => parts.add(request));
  const { tables } = parts;
  context.notify([...new Set(tables.flatMap(({ request }) => request.notices))]);
  const oneAtATime = (table: ResultTable, firstPoint = 0) =>
    followTrajectories(table, firstPoint, context, monitor);

  const dense = new Set(tables.filter(({ request }) => takesDensityMatrix(request)));
  const plan = await planBatch(
    tables.filter((table) => !dense.has(table)),
    context,
  );
  const batched = new Set(plan?.workloads.map(({ table }) => table));
  const jobs = tables
    .filter((table) => !batched.has(table))
    .map(
      (table) => async () =>
        dense.has(table)
          ? (await densityMatrix(table, 0, table.request.points.count)).answer(context, monitor)
          : oneAtATime(table),
    );
  const batch = plan && new Batch(plan, oneAtATime);
  if (batch) jobs.unshift(() => batch.answer(context, monitor));
  for (const [at, job] of jobs.entries())
    await monitor.within(at / jobs.length, (at + 1) / jobs.length, job);
  parts.merge();
  if (isAlone && batch?.isShort && all[0] === tables[0])
    context.plans.offer(requests[0], plan!.workloads[0], plan!.choice);
  monitor.finish();
  return all;
}

/** With `auto`, a point whose shots turn out to branch gets a density matrix if its outputs need one. */
async function followTrajectories(
  table: ResultTable,
  first: number,
  context: RunContext,
  monitor: Monitor,
): Promise<void> {
  const { points, method } = table.request;
  while (first < points.count) {
    const earlier = table.costs.length;
    try {
      return await (await generalMethod(table, first)).answer(context, monitor);
    } catch (error) {
      if (!(error instanceof NeedsDensityMatrix) || method !== 'auto') throw error;
    }
    first += table.costs.length - earlier;
    await (await densityMatrix(table, first, ++first)).answer(context, monitor);
  }
}

/** Methods that few runs need are loaded on first use. */
async function generalMethod(table: ResultTable, firstPoint: number): Promise<Method> {
  if (table.request.outputs.gradient)
    return new (await import('../methods/adjoint/adjoint.js')).Adjoint(table, firstPoint);
  return new Trajectories(table, firstPoint);
}

async function densityMatrix(table: ResultTable, first: number, end: number): Promise<Method> {
  return new (await import('../methods/density/density-matrix.js')).DensityMatrix(table, {
    first,
    end,
  });
}
