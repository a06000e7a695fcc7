// Measures how far the peak of resident memory lies above the size of a state on the CPU.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { listFlag, numberFlag } from '#internal/cli/flags.js';
import { formatTable } from '#internal/cli/format/table.js';
import { PLACEMENT_FLAGS } from '#internal/cli/placement-flags.js';
import { place } from '#internal/devices/place.js';
import { formatBytes } from '#internal/wording.js';
import { runBenchmark } from './command.js';
import type { MemoryRequest, MemoryUse } from './memory-probe.js';

const FLAGS = {
  qubits: numberFlag('N', '26 by default'),
  precision: PLACEMENT_FLAGS.precision,
  shards: listFlag(numberFlag('M,N,...', 'The shard counts to try; 1,4 by default')),
};

/** A peak never comes down, so each state gets a process of its own. */
async function probe(request: MemoryRequest): Promise<MemoryUse> {
  const script = fileURLToPath(new URL('memory-probe.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [script, JSON.stringify(request)]);
  return JSON.parse(stdout) as MemoryUse;
}

await runBenchmark(FLAGS, async ({ qubits = 26, precision = 'f64', shards: counts = [1, 4] }) => {
  const rows = [['shards', 'exchanges', 'state', 'peak', 'overhead', 'peak / state']];
  for (const shards of counts) {
    await place(qubits, { backend: 'cpu', precision, shards });
    const { stateBytes, peakBytes, exchanges } = await probe({ qubits, precision, shards });
    rows.push([
      ...[shards, exchanges].map(String),
      ...[stateBytes, peakBytes, peakBytes - stateBytes].map(formatBytes),
      (peakBytes / stateBytes).toFixed(3),
    ]);
  }
  console.log(`${qubits} qubits in ${precision} on the CPU\n\n${formatTable(rows)}`);
});
