import { MPI_CHOICES, type PlacementOptions } from '../placement/options.js';
import { NETWORKS } from '../sharding.js';
import { choiceFlag, listFlag, numberFlag, type Flag } from './flags.js';

/** One flag for each placement option of the library. */
export const PLACEMENT_FLAGS = {
  backend: choiceFlag(['auto', 'cpu', 'cuda'], 'auto takes the fastest place that fits the state'),
  gpus: numberFlag('N', 'Spread the state over N GPUs'),
  gpuIds: listFlag(numberFlag('I,J,...', 'The GPUs to use')),
  shards: numberFlag('N', 'Split the state into N shards, a power of two'),
  network: choiceFlag(['auto', ...NETWORKS], 'The order of transfers in an exchange'),
  precision: choiceFlag(['f32', 'f64'], 'f64 by default; f32 takes half the memory'),
  mpi: choiceFlag(MPI_CHOICES, 'auto joins the other ranks under a known MPI launcher'),
  threads: numberFlag('N', 'CPU threads; by default all that may be used'),
} satisfies { [Key in keyof PlacementOptions]-?: Flag<PlacementOptions[Key]> };
