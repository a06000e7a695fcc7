// Starts MPI jobs on this machine, over shared memory or over TCP on the loopback interface.

import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { PROJECT_ROOT, outcomeOf, type Invocation, type Outcome } from './processes.js';

/** Whether Open MPI is installed, and qsim was built with it. */
export const HAS_MPI =
  existsSync(`${PROJECT_ROOT}build/Release/qsim_mpi.so`) &&
  /Open MPI|OpenRTE/.test(spawnSync('mpirun', ['--version'], { encoding: 'utf8' }).stdout ?? '');

const TRANSPORTS = { 'shared memory': 'self,vader', TCP: 'self,tcp' };

/** Lets Open MPI start any number of ranks on this machine, and keeps them to it. */
export const LAUNCHER_ENVIRONMENT = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  OMPI_MCA_hwloc_base_binding_policy: 'none',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: TRANSPORTS['shared memory'],
  OMPI_MCA_btl_tcp_if_include: 'lo',
  OMPI_MCA_oob_tcp_if_include: 'lo',
  // Containers often forbid one process to read another's memory.
  OMPI_MCA_btl_vader_single_copy_mechanism: 'none',
  OMPI_MCA_mpi_yield_when_idle: '0',
  OMPI_MCA_odls_base_sigkill_timeout: '0',
};

export interface JobOptions extends Invocation {
  readonly transport?: keyof typeof TRANSPORTS;
}

/** Runs Node with `words` on each rank. Real GPUs are hidden unless `env` shows them. */
export function runRanks(
  ranks: number,
  words: readonly string[],
  { input = '', env, transport = 'shared memory' }: JobOptions = {},
): Promise<Outcome> {
  const child = spawn('mpirun', ['-n', `${ranks}`, process.execPath, ...words], {
    cwd: PROJECT_ROOT,
    env: {
      ...process.env,
      CUDA_VISIBLE_DEVICES: '',
      ...LAUNCHER_ENVIRONMENT,
      OMPI_MCA_btl: TRANSPORTS[transport],
      ...env,
    },
  });
  child.stdin.on('error', () => undefined).end(input);
  return outcomeOf(child);
}

/** The words that run a module whose text is `body`, with the library in `qsim` and `rank` set. */
export function script(body: string): string[] {
  const start = "import * as qsim from 'qsim'; const { rank } = qsim.mpiWorld();";
  return ['--input-type=module', '--eval', `${start}\n${body}`];
}
