// Starts MPI jobs on this machine, over shared memory or over TCP on the loopback interface.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { PROJECT_ROOT, type Invocation, type Outcome } from './processes.js';

/** Whether Open MPI is installed, and qsim was built with it. */
export const HAS_MPI =
  existsSync(`${PROJECT_ROOT}build/Release/qsim_mpi.so`) &&
  /Open MPI|OpenRTE/.test(spawnSync('mpirun', ['--version'], { encoding: 'utf8' }).stdout ?? '');

const TRANSPORTS = { 'shared memory': 'self,vader', TCP: 'self,tcp' };

export interface JobOptions extends Invocation {
  readonly transport?: keyof typeof TRANSPORTS;
}

/** Runs Node with `words` on each rank. Real GPUs are hidden unless `env` shows them. */
export async function runRanks(
  ranks: number,
  words: readonly string[],
  { input = '', env, transport = 'shared memory' }: JobOptions = {},
): Promise<Outcome> {
  const flags = ['--allow-run-as-root', '--oversubscribe', '--bind-to', 'none', '-n', `${ranks}`];
  const child = spawn('mpirun', [...flags, process.execPath, ...words], {
    cwd: PROJECT_ROOT,
    env: {
      ...process.env,
      CUDA_VISIBLE_DEVICES: '',
      OMPI_MCA_pml: 'ob1',
      OMPI_MCA_btl: TRANSPORTS[transport],
      OMPI_MCA_btl_tcp_if_include: 'lo',
      OMPI_MCA_oob_tcp_if_include: 'lo',
      // Containers often forbid one process to read another's memory.
      OMPI_MCA_btl_vader_single_copy_mechanism: 'none',
      OMPI_MCA_mpi_yield_when_idle: '0',
      OMPI_MCA_odls_base_sigkill_timeout: '0',
      ...env,
    },
  });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status: child.exitCode, stdout, stderr };
}

/** The words that run a module whose text is `body`, with the library in `qsim` and `rank` set. */
export function script(body: string): string[] {
  const start = "import * as qsim from 'qsim'; const { rank } = qsim.mpiWorld();";
  return ['--input-type=module', '--eval', `${start}\n${body}`];
}
