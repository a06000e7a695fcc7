// Each way of installing, on a machine that has neither nvcc nor MPI.

import { readFileSync } from 'node:fs';
import { describe, expect, inject, it } from 'vitest';
import { Machine } from './machine.js';
import { shell } from './shell.js';
import { NPX_QSIM, expectToRun, expectTypedImport, follow, refusalOf } from './use.js';

const { tarball, gitUrl } = inject('sources');

/** Installs, and expects that the addon is compiled once, with neither optional part found. */
async function install(machine: Machine, flags: string, source: string): Promise<void> {
  const calls = machine.path('cmake-calls');
  machine.replace('cmake', `echo "$1" >>'${calls}'; real`);
  const output = await shell(
    machine,
    `npm install --foreground-scripts ${flags} "$1" 2>&1`,
    source,
  );
  expect(output).toContain('CUDA: left out, because no nvcc was found');
  expect(output).toContain('MPI: left out, because no mpicxx was found');
  expect(readFileSync(calls, 'utf8').match(/^--build$/gm)).toHaveLength(1);
}

describe.each([
  ['a tarball', tarball],
  ['a git URL', gitUrl],
])('from %s', (_, source) => {
  it('gives a project the command and the typed library', async () => {
    const machine = new Machine();
    await install(machine, '--prefix .', source);
    await expectToRun(machine, NPX_QSIM);
    await expectTypedImport(machine);
  });

  it('installs the command globally, with make in place of ninja', async () => {
    const machine = new Machine();
    machine.hide(/^ninja/);
    await install(machine, '--global', source);
    await expectToRun(machine, 'qsim');
  });
});

it('mends an install from git with scripts off, which has not even JavaScript', async () => {
  const machine = new Machine();
  machine.env.npm_config_ignore_scripts = 'true';
  await shell(machine, 'npm install --prefix . "$1"', gitUrl);
  const message = await refusalOf(machine, NPX_QSIM);
  expect(message).toContain('install scripts');
  await follow(machine, message);
  await expectToRun(machine, NPX_QSIM);
});
