import { formatTable } from '#internal/cli/format/table.js';
import { measureCopy } from '#internal/devices/bandwidth.js';
import { AMPLITUDE_BYTES } from '#internal/placement/precision.js';
import type { Placement } from '#internal/placement/types.js';
import { surveyGpus } from '#internal/platform/addon.js';
import { putInIndexOrder } from '#internal/statevec/access.js';
import { swapIndexBits, type BitPair } from '#internal/statevec/index-bit-swap.js';
import { ShardedState } from '#internal/statevec/sharded-state.js';
import { formatBytes } from '#internal/wording.js';
import { floorOf } from '../floor.js';
import { denseGates } from '../measure.js';
import { repeat, timeOnce, timingOf, type Timing } from '../repeat.js';
import type { Settings } from '../settings.js';
import { formatMs, reportFault, type Section } from './section.js';

interface Row extends Timing {
  readonly shards: number;
  readonly pairs: readonly BitPair[];
  readonly bytes: number;
  /** The time of a plain copy of as many bytes. */
  readonly copyMs: number;
  /** What the first shard's GPU has in use beyond its shards. */
  readonly extraBytes?: number;
}

const DEFAULT_SHARDS = 4;
const LOW_BITS = [0, 1, 2, 3];
const MOST_COPY_BYTES = 2 ** 30;

/** Single pairs from the top to the bottom, then all the global bits at once. */
function swapsToTime(localBits: number, globalBits: number): BitPair[][] {
  const withGlobalBits = (localOf: (place: number) => number) =>
    Array.from({ length: globalBits }, (_, place): BitPair => [localOf(place), localBits + place]);
  const singles = [...new Set([localBits - 1, 12, 5, 4, ...LOW_BITS])]
    .filter((bit) => bit < localBits)
    .map((bit): BitPair[] => [[bit, localBits]]);
  if (globalBits === 1) return singles;
  return [
    ...singles,
    [[localBits, localBits + 1]],
    withGlobalBits((place) => localBits - 1 - place),
    withGlobalBits((place) => (place === 0 ? 0 : localBits - place)),
    withGlobalBits((place) => place),
  ];
}

/** On a GPU the copy is CUDA's own. */
async function copyMsPerByte(placement: Placement, settings: Settings): Promise<number> {
  const { qubits } = settings;
  if (placement.backend !== 'cuda') {
    const { floorMs } = await floorOf(2, qubits, placement, settings);
    return floorMs / AMPLITUDE_BYTES[placement.precision];
  }
  const [id] = placement.shardDevices;
  const copy = await measureCopy(id, id, Math.min(8 * 2 ** qubits, MOST_COPY_BYTES));
  if (!copy.verified) reportFault(`a copy within GPU ${id} was corrupted.`);
  return 1000 / copy.bytesPerSecond;
}

async function freeBytesOf({ backend, shardDevices }: Placement): Promise<number | undefined> {
  return backend !== 'cuda' ? undefined : (await surveyGpus()).gpus[shardDevices[0]].freeBytes;
}

/** `swapIndexBits` between shards, beside a plain copy. */
export const swap: Section<Row> = {
  async *measure(settings) {
    const { qubits } = settings;
    const asked = settings.placement.shardDevices.length;
    const shards = asked > 1 ? asked : DEFAULT_SHARDS;
    const placement = await settings.placeWith(qubits, { shards });
    const msPerByte = await copyMsPerByte(placement, settings);
    const freeBefore = await freeBytesOf(placement);
    const sharded = await ShardedState.allocate(qubits, placement);
    try {
      const own = sharded.shards.filter(({ device }) => device === sharded.shards[0].device);
      await sharded.apply(denseGates(qubits));
      await putInIndexOrder(sharded);
      for (const pairs of swapsToTime(qubits - Math.log2(shards), Math.log2(shards))) {
        const before = sharded.stats.exchangedBytes;
        const times = await repeat(settings, () =>
          timeOnce(() => swapIndexBits(sharded, { pairs, mask: [] })),
        );
        const bytes = (sharded.stats.exchangedBytes - before) / times.length;
        const extraBytes =
          freeBefore && freeBefore - (await freeBytesOf(placement))! - own.length * own[0].bytes;
        yield { shards, pairs, bytes, ...timingOf(times), copyMs: bytes * msPerByte, extraBytes };
      }
    } finally {
      await sharded.dispose();
    }
  },

  format(rows) {
    const cells = rows.map(({ pairs, bytes, ms, copyMs }) => [
      pairs.map((pair) => pair.join('-')).join(' '),
      formatBytes(bytes),
      formatMs(ms),
      (bytes / ms / 1e6).toFixed(0),
      `${((100 * copyMs) / ms).toFixed(0)}%`,
    ]);
    const table = formatTable([['pairs', 'moved', 'ms', 'GB/s', 'of a copy'], ...cells], {
      leftAligned: 1,
    });
    const { shards, extraBytes } = rows[rows.length - 1];
    const extra =
      extraBytes === undefined
        ? ''
        : `\nDevice memory beyond the state: ${formatBytes(extraBytes)}`;
    return `Index-bit swaps on ${shards} shards\n${table}${extra}`;
  },
};
