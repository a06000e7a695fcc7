// Measures exchanges between shards on one GPU, beside that GPU's own copies.

import { numberFlag } from '#internal/cli/flags.js';
import { PLACEMENT_FLAGS } from '#internal/cli/placement-flags.js';
import { formatTable } from '#internal/cli/table.js';
import { surveyGpus } from '#internal/devices/addon.js';
import { measureCopy } from '#internal/devices/bandwidth.js';
import { formatBytes } from '#internal/devices/format.js';
import { place } from '#internal/devices/placement.js';
import { ArgumentError, DeviceError } from '#internal/errors.js';
import { Engine } from '#internal/statevec/engine.js';
import type { BitPair } from '#internal/statevec/index-bit-swap.js';
import { runBenchmark } from './command.js';
import { denseGates } from './measure.js';
import { median } from './statistics.js';

const FLAGS = {
  qubits: numberFlag('N', '30 by default'),
  shards: numberFlag('N', '4 by default'),
  runs: numberFlag('N', 'Timed runs, of which the median counts; 7 by default'),
  precision: PLACEMENT_FLAGS.precision,
  network: PLACEMENT_FLAGS.network,
};

const LOW_BITS = [0, 1, 2, 3];
const MOST_COPY_BYTES = 2 ** 30;

/** Single pairs from the top to the bottom, then all the global bits at once. */
function swapsToTime(localBits: number, globalBits: number): BitPair[][] {
  const withGlobalBits = (localOf: (place: number) => number) =>
    Array.from({ length: globalBits }, (_, place): BitPair => [localOf(place), localBits + place]);
  const singles = [localBits - 1, 12, 5, 4, ...LOW_BITS].map((bit): BitPair[] => [
    [bit, localBits],
  ]);
  if (globalBits === 1) return singles;
  return [
    ...singles,
    [[localBits, localBits + 1]],
    withGlobalBits((place) => localBits - 1 - place),
    withGlobalBits((place) => (place === 0 ? 0 : localBits - place)),
    withGlobalBits((place) => place),
  ];
}

async function timeSwap(engine: Engine, pairs: BitPair[], runs: number) {
  const swap = () => engine.swapIndexBits({ pairs, mask: [] });
  const before = engine.stats.exchangedBytes;
  await swap();
  const bytes = engine.stats.exchangedBytes - before;
  const times = [];
  for (let run = 0; run < runs; run++) {
    const startedAt = performance.now();
    await swap();
    times.push(performance.now() - startedAt);
  }
  return { bytes, ms: median(times) };
}

await runBenchmark(FLAGS, async ({ qubits = 30, shards = 4, runs = 7, ...options }) => {
  const { placement } = await place(qubits, { ...options, backend: 'cuda', gpus: 1, shards });
  const globalBits = Math.log2(shards);
  if (globalBits < 1 || qubits - globalBits < 14 || runs < 1) {
    throw new ArgumentError('this needs a run, and two or more shards of at least 14 qubits each.');
  }
  const [id] = placement.shardDevices;
  const describeGpu = async () => (await surveyGpus()).gpus[id];
  const { name, freeBytes } = await describeGpu();
  const copy = await measureCopy(id, id, Math.min(8 * 2 ** qubits, MOST_COPY_BYTES));
  if (!copy.verified) throw new DeviceError(`a copy within GPU ${id} was corrupted.`);

  const engine = await Engine.create(qubits, placement);
  try {
    await engine.apply(denseGates(qubits));
    await engine.putInIndexOrder();
    const rows = [['pairs', 'moved', 'ms', 'GB/s', 'of a copy']];
    for (const pairs of swapsToTime(qubits - globalBits, globalBits)) {
      const { bytes, ms } = await timeSwap(engine, pairs, runs);
      rows.push([
        pairs.map((pair) => pair.join('-')).join(' '),
        formatBytes(bytes),
        ms.toFixed(2),
        (bytes / ms / 1e6).toFixed(0),
        `${((100 * 1000 * bytes) / ms / copy.bytesPerSecond).toFixed(0)}%`,
      ]);
    }
    const extra = freeBytes - (await describeGpu()).freeBytes - shards * engine.shards[0].bytes;
    const { precision, network } = placement;
    console.log(`${qubits} qubits in ${precision}, ${shards} shards on one ${name}, ${network}`);
    console.log(`A copy within the GPU moves ${(copy.bytesPerSecond / 1e9).toFixed(0)} GB/s.\n`);
    console.log(formatTable(rows, { leftAligned: 1 }));
    console.log(`\nDevice memory beyond the state: ${formatBytes(extra)}`);
  } finally {
    await engine.dispose();
  }
});
