// Runs a request as a batch, whether or not that is the quickest way.

import { dataOf, type Circuit } from '../../src/circuit/circuit.js';
import { Monitor } from '../../src/control/monitor.js';
import { Batch } from '../../src/methods/batch/batch.js';
import { planBatch } from '../../src/methods/batch/choose.js';
import { RunContext } from '../../src/methods/context.js';
import type { RunResult } from '../../src/methods/results.js';
import { withinLightCone } from '../../src/methods/parts/light-cone.js';
import { ResultTable } from '../../src/methods/result-table.js';
import type { PointTable } from '../../src/run/read-points.js';
import { readRequest, type TableOptions } from '../../src/run/read-request.js';
import { unpack } from '../../src/run/run.js';

/** A batch has left a request to the general method. */
export class TakenOver extends Error {}

/** Any `shards` in the options are left out. */
export async function batchTable(
  circuit: Circuit,
  options: TableOptions,
  points?: PointTable,
): Promise<ResultTable> {
  const request = readRequest(
    dataOf(circuit),
    { ...options, shards: undefined },
    points && { table: points },
  );
  const table = new ResultTable(withinLightCone(request));
  const context = new RunContext(() => {});
  const plan = await planBatch([table], context, true);
  if (!plan) throw new TakenOver();
  await new Batch(plan, () => Promise.reject(new TakenOver())).answer(
    context,
    new Monitor(options),
  );
  return table;
}

export async function batchRun(circuit: Circuit, options: TableOptions): Promise<RunResult> {
  const [result] = (await batchTable(circuit, options)).results();
  return unpack(result);
}
