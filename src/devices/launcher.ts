// Whether an MPI launcher started this process. The code for ranks is loaded only if one did.

import type { Job } from './ranks/job.js';

/** The variables that give a job's size and a rank's number: Open MPI's, MPICH's and srun's. */
const LAUNCHER_VARIABLES = [
  ['OMPI_COMM_WORLD_SIZE', 'OMPI_COMM_WORLD_RANK'],
  ['PMI_SIZE', 'PMI_RANK'],
  ['SLURM_STEP_NUM_TASKS', 'SLURM_PROCID'],
];

export interface Launch {
  readonly rank: number;
  readonly size: number;
}

let joining: Promise<Job> | undefined;

/** What the launcher says of this process, if it started several. */
export function findLaunch(): Launch | undefined {
  const names = LAUNCHER_VARIABLES.find(([size]) => process.env[size]);
  const [size, rank] = names?.map((name) => Number(process.env[name])) ?? [];
  return size > 1 ? { rank, size } : undefined;
}

/** The job that a call with this option is part of, if any. Calls resolve in the order made. */
export function joinRanks(mpi: 'auto' | 'off' = 'auto'): Promise<Job> | undefined {
  const launch = mpi === 'off' ? undefined : findLaunch();
  return launch && (joining ??= import('./ranks/job.js').then(({ Job }) => Job.join(launch)));
}

/** The job, if some call has joined it. */
export function joinedRanks(): Promise<Job> | undefined {
  return joining;
}

/** This process's number among those that an MPI launcher started, and how many they are. */
export function mpiWorld(): { rank: number; size: number } {
  return findLaunch() ?? { rank: 0, size: 1 };
}
