// CUDA and MPI: installed later, turned off, and present but unusable.

import { expect, inject, it } from 'vitest';
import { MPI_PROGRAMS, Machine, PROGRAMS } from './machine.js';
import { attempt, shell } from './shell.js';
import { NPX_QSIM, expectToRun, follow, refusalOf } from './use.js';

const { tarball } = inject('sources');
const hasMpi = PROGRAMS.has('mpicxx') && PROGRAMS.has('ompi_info');
const MPIRUN = 'mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2';
const QSIM = 'node_modules/.bin/qsim';

function install(machine: Machine): Promise<string> {
  return shell(machine, 'npm install --foreground-scripts --prefix . "$1" 2>&1', tarball);
}

it.runIf(hasMpi)('takes up an MPI that is installed later, and drops it when told', async () => {
  const machine = new Machine();
  await install(machine);
  machine.restore(MPI_PROGRAMS);
  const message = await refusalOf(machine, `${MPIRUN} ${QSIM}`);
  expect(message).toContain('built without MPI');
  expect(await follow(machine, message)).toContain('MPI: included');
  await expectToRun(machine, `${MPIRUN} ${QSIM}`);

  machine.replace('nvcc', `touch '${machine.path('nvcc-ran')}'`);
  const summary = await shell(machine, `QSIM_BUILD_CUDA=off QSIM_BUILD_MPI=off ${QSIM} build`);
  expect(summary).toContain('CUDA: left out, because QSIM_BUILD_CUDA is off');
  expect(summary).toContain('MPI: left out, because QSIM_BUILD_MPI is off');
  await shell(machine, 'test ! -e "$1"', machine.path('nvcc-ran'));
  expect(await refusalOf(machine, `${MPIRUN} ${QSIM}`)).toContain('built without MPI');

  const { status, stderr } = await attempt(machine, `QSIM_BUILD_MPI=never ${QSIM} build`);
  expect(stderr).toContain("QSIM_BUILD_MPI must be auto or off, not 'never'");
  expect(status).toBe(4);
  await expectToRun(machine, QSIM);
});

it('does without an nvcc and an MPI that do not run, and looks again when asked', async () => {
  const machine = new Machine();
  machine.replace('mpicxx', 'exit 1');
  expect(await install(machine)).toContain('MPI: left out, because mpicxx could not build it');
  const message = await refusalOf(machine, NPX_QSIM, '--backend cuda');
  expect(message).toContain('built without CUDA');
  machine.replace('nvcc', 'exit 1');
  expect(await follow(machine, message)).toContain('CUDA: left out, because nvcc could not');
  await expectToRun(machine, NPX_QSIM);
});

it.runIf(hasMpi && PROGRAMS.has('nvcc'))(
  'keeps MPI if nvcc fails only on the kernels',
  async () => {
    const machine = new Machine();
    machine.restore(MPI_PROGRAMS);
    machine.replace('nvcc', 'case "$*" in *_kernel.cu*) exit 1;; esac; real');
    const output = await install(machine);
    expect(output).toContain('tile_kernel.cu');
    expect(output).toMatch(/CUDA: left out, because nvcc could not build it.*\n +MPI: included/);
    await expectToRun(machine, NPX_QSIM);
  },
);
