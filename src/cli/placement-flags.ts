import { ArgumentError } from '../errors.js';
import { BACKEND_CHOICES, MPI_CHOICES, type PlacementOptions } from '../placement/options.js';
import { speedsOf, type Speeds } from '../placement/speeds.js';
import type { Placement } from '../placement/types.js';
import { NETWORKS } from '../sharding.js';
import {
  bytesFlag,
  choiceFlag,
  listFlag,
  numberFlag,
  type Flag,
  type FlagValues,
} from './flags.js';

/** One flag for each placement option of the library. */
export const PLACEMENT_FLAGS = {
  backend: choiceFlag(BACKEND_CHOICES, 'auto takes the fastest place that fits the state'),
  gpus: numberFlag('N', 'Spread the state over N GPUs'),
  gpuIds: listFlag(numberFlag('I,J,...', 'The GPUs to use')),
  shards: numberFlag('N', 'Split the state into N shards, a power of two'),
  gpuMemory: bytesFlag('The most to take of each GPU, such as 20GiB'),
  hostMemory: bytesFlag('The most host memory to hold shards for the GPUs; 0 for none'),
  network: choiceFlag(['auto', ...NETWORKS], 'The order of transfers in an exchange'),
  precision: choiceFlag(['f32', 'f64'], 'f64 by default; f32 takes half the memory'),
  mpi: choiceFlag(MPI_CHOICES, 'auto joins the other ranks under a known MPI launcher'),
  threads: numberFlag('N', 'CPU threads; by default all that may be used'),
} satisfies { [Key in keyof PlacementOptions]-?: Flag<PlacementOptions[Key]> };

/** The rates that an estimate takes in place of its own. */
export const SPEED_FLAGS = {
  linkBandwidth: bandwidthFlag('For the estimate: of one link between GPUs or ranks, one way'),
  networkBandwidth: bandwidthFlag("The same of one host's link to the others, one way"),
  hostBandwidth: bandwidthFlag('The same between a GPU and host memory, each way at once'),
  memoryBandwidth: bandwidthFlag("The same of one device's memory"),
};

export function speedsWith(placement: Placement, flags: FlagValues<typeof SPEED_FLAGS>): Speeds {
  const { memory, host, links, rotation } = speedsOf(placement);
  const { linkBandwidth: near, networkBandwidth: network = links.network } = flags;
  return {
    memory: flags.memoryBandwidth ?? memory,
    host: flags.hostBandwidth ?? host,
    links: { ...links, ...(near && { nvlink: near, pcie: near, staged: near }), network },
    rotation,
  };
}

/** Reads gigabytes a second, and gives bytes a second. */
function bandwidthFlag(help: string): Flag<number> {
  const parse = (text: string, name: string) => {
    if (/^\d{1,9}(\.\d{1,9})?$/.test(text) && Number(text) > 0) return Number(text) * 1e9;
    throw new ArgumentError(`${name} takes a number of GB/s above 0, such as 12.5, not '${text}'.`);
  };
  return { help, placeholder: 'GB/S', parse };
}
