import type { Network } from '../sharding.js';
import type { GpuSurvey } from './types.js';

/** Boards with more GPUs than this have no NVLink of its own for each pair. */
const MAX_MESH = 4;

/** The network model that suits the links between these GPUs. */
export function chooseNetwork(ids: readonly number[], survey: GpuSurvey): Network {
  // Within one GPU no link is shared, and transfers that go at once can share lines of memory.
  if (ids.length === 1) return 'full-mesh';
  // Over PCIe a GPU has one link for all its partners, just as it has behind a switch.
  const areAllLinked = ids.every((a) => ids.every((b) => a === b || survey.nvLinks?.[a]?.[b]));
  if (ids.length === 0 || !areAllLinked) return 'switch';
  const ends = survey.gpus.filter((gpu) => ids.includes(gpu.id)).map((gpu) => gpu.nvLinkEnd);
  if (ends.includes('switch')) return 'switch';
  return ends.includes('gpus') || survey.gpus.length <= MAX_MESH ? 'full-mesh' : 'switch';
}
