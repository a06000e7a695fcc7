// Whether an MPI launcher started this process.

import { existsSync } from 'node:fs';
import { ArgumentError, DeviceError, messageOf } from '../errors.js';
import type { MpiChoice } from '../placement/options.js';
import { loadAddon } from './addon.js';
import { Job } from './job.js';
import { ADDON, BUILD_COMMAND, MPI_LIBRARY } from './products.js';

/** The variables that give a job's size and a rank's number: Open MPI's, MPICH's and srun's. */
const SIZE_AND_RANK = [
  ['OMPI_COMM_WORLD_SIZE', 'OMPI_COMM_WORLD_RANK'],
  ['PMI_SIZE', 'PMI_RANK'],
  ['SLURM_STEP_NUM_TASKS', 'SLURM_PROCID'],
];

/** Those of launchers that leave the size to MPI: a mark, and the rank's number. */
const RANK_ALONE = [
  ['PMIX_RANK', 'PMIX_RANK'],
  ['PALS_RANKID', 'PALS_RANKID'],
  ['PMI_RANK', 'PMI_RANK'],
  ['PMI_PORT', 'PMI_ID'],
];

export interface Launch {
  readonly rank: number;
  /** Absent if the launcher does not say. */
  readonly size?: number;
}

export type World = Required<Launch>;

let world: World | undefined;
let joining: Promise<Job> | undefined;

/** What the launcher says of this process, unless it is known to have started no other. */
export function findLaunch(): Launch | undefined {
  const { env } = process;
  const sized = SIZE_AND_RANK.find(([size]) => env[size]);
  // Inside a Slurm step, as in a shell from `srun --pty`, another launcher has the last word.
  const isNested = sized?.[0] === 'SLURM_STEP_NUM_TASKS' && (env.PMI_PORT ?? env.PALS_RANKID);
  if (sized && !isNested) {
    const [size, rank] = sized.map((name) => Number(env[name]));
    return size > 1 ? { rank, size } : undefined;
  }
  const unsized = RANK_ALONE.find(([mark]) => env[mark]);
  return unsized && { rank: Number(env[unsized[1]] ?? 0) };
}

/** A command typed into the shell of `srun --pty` sees the variables of a job that it is no part of. */
function isInSlurmShell(): boolean {
  const { env } = process;
  const isOwnLaunch = env.OMPI_COMM_WORLD_SIZE ?? env.PMI_PORT ?? env.HYDI_CONTROL_FD;
  return Boolean(env.SLURM_PTY_PORT) && !isOwnLaunch && env.SLURM_TASK_PID !== String(process.pid);
}

/** The job that a call with this option is part of, if any. Calls resolve in the order made. */
export function joinRanks(mpi: MpiChoice = 'auto'): Promise<Job> | undefined {
  const launch = mpi === 'off' ? undefined : findLaunch();
  if (mpi === 'off' || (mpi === 'auto' && !launch)) return undefined;
  if (mpi === 'auto' && !joining && isInSlurmShell()) {
    throw new ArgumentError(
      `this looks like a shell from srun --pty, where the other tasks do not run qsim.\n` +
        "  Use `mpi: 'off'` to run it on its own, or `mpi: 'on'` if every task runs it.",
    );
  }
  const hasNoPmi = Object.keys(process.env).every(
    (name) => !/^(PMIX?_|OMPI_COMM_|PALS_)/.test(name),
  );
  if (!joining && launch?.rank === 0 && hasNoPmi) {
    // An MPI that cannot start ends the process, so this cannot wait for an error.
    process.emitWarning(
      "srun started several tasks without PMI. If MPI aborts, use srun --mpi=pmix, or `mpi: 'off'`",
      'QsimWarning',
    );
  }
  return (joining ??= Promise.resolve().then(() => Job.join(startMpi(launch))));
}

/** Starts MPI, once. It blocks until all ranks have come. */
function startMpi(launch: Launch | undefined): World {
  if (world) return world;
  const refuse = (problem: string, cause?: unknown) =>
    new DeviceError(
      `qsim was started as ${launch?.size ? `one of ${launch.size} MPI ranks` : 'an MPI rank'}, but ${problem}.\n` +
        "  Install this launcher's MPI with its headers (on Debian, libopenmpi-dev or libmpich-dev),\n" +
        `  put its mpicxx first on the PATH, and run:\n    ${BUILD_COMMAND}${existsSync(ADDON) ? '' : ' --mpi-only'}\n` +
        "  Or use `mpi: 'off'` to run each process on its own.",
      { cause },
    );
  const { ranks } = loadAddon();
  if (!existsSync(MPI_LIBRARY)) throw refuse('it was built without MPI');
  let rank, size;
  try {
    [rank, size] = ranks.join(MPI_LIBRARY);
  } catch (cause) {
    throw refuse(`MPI did not start: ${messageOf(cause)}`, cause);
  }
  // Under another MPI's launcher, every process takes itself for the only one.
  if (launch && (launch.size ? size !== launch.size : size <= launch.rank)) {
    throw refuse(`the MPI that it was built with finds ${size}`);
  }
  return (world = { rank, size });
}

/** The job, if some call has joined it. */
export function joinedRanks(): Promise<Job> | undefined {
  return joining;
}

/** What MPI says of this process, if it has been started. */
export function joinedWorld(): World | undefined {
  return world;
}

/** This process's number among those that an MPI launcher started, and how many they are. */
export function mpiWorld(): { rank: number; size: number } {
  if (world) return { ...world };
  const launch = isInSlurmShell() ? undefined : findLaunch();
  if (!launch) return { rank: 0, size: 1 };
  if (launch.size !== undefined) return { rank: launch.rank, size: launch.size };
  const started = startMpi(launch);
  // The job ends MPI when the process exits. A call that needs it reports its failure.
  joinRanks()?.catch(() => undefined);
  return { ...started };
}
