// Each cause of a missing addon is named, and the command in the message mends it.

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { Machine } from './machine.js';
import { attempt, shell } from './shell.js';
import { NPX_QSIM, expectToRun, follow, refusalOf } from './use.js';

const { tarball, checkout } = inject('sources');
const COMPILERS = /\+\+/;

/** Installs the tarball, and resolves to what the user then types for `qsim`. */
const INSTALLS = {
  async local(machine: Machine) {
    await shell(machine, 'npm install --prefix . "$1"', tarball);
    return NPX_QSIM;
  },
  async global(machine: Machine) {
    await shell(machine, 'npm install --global "$1"', tarball);
    return 'qsim';
  },
};

it.each<[string, keyof typeof INSTALLS, (machine: Machine) => void]>([
  ['no C++ compiler was found', 'local', (machine) => machine.hide(COMPILERS)],
  [
    'the compiler, c++, is too old for C++20',
    'local',
    (machine) => {
      machine.hide(COMPILERS);
      machine.replace('c++', 'case "$*" in *-std=c++20*) exit 1;; esac; real');
    },
  ],
  ['CMake was not found', 'global', (machine) => machine.hide(/^cmake$/)],
  [
    'CMake 3.16.3 is too old',
    'local',
    (machine) => machine.replace('cmake', 'echo cmake version 3.16.3'),
  ],
  ['neither make nor ninja was found', 'local', (machine) => machine.hide(/^(make|ninja)$/)],
])('says that %s, in a %s install', async (cause, kind, spoil) => {
  const machine = new Machine();
  spoil(machine);
  const qsim = await INSTALLS[kind](machine);
  const message = await refusalOf(machine, qsim);
  expect(message).toContain(`is missing: ${cause}.\n`);
  machine.restore(/\+\+|^(cmake|make)$/);
  await follow(machine, message);
  await expectToRun(machine, qsim);
});

it('says that scripts were off, and then that the addon is damaged, in an odd folder', async () => {
  const machine = new Machine('my project');
  machine.env.npm_config_ignore_scripts = 'true';
  const qsim = await INSTALLS.local(machine);
  const script = "import { Circuit, toQasm } from 'qsim'; console.log(toQasm(new Circuit(1).h(0)))";
  expect(await shell(machine, 'node --input-type=module -e "$1"', script)).toContain('h q[0];');
  const missing = await refusalOf(machine, qsim);
  expect(missing).toContain('install scripts are turned off');
  await follow(machine, missing);
  await expectToRun(machine, qsim);

  writeFileSync(join(machine.cwd, 'node_modules/qsim/build/Release/qsim.node'), 'damaged');
  const damaged = await refusalOf(machine, qsim);
  expect(damaged).toMatch(/does not load: .*(file too short|invalid ELF header)/);
  await follow(machine, damaged);
  await expectToRun(machine, qsim);
});

it('says that the build failed and where its log is, in the cache of npx', async () => {
  const machine = new Machine();
  machine.env.npm_config_cache = machine.path('cache');
  machine.replace('c++', 'case "$*" in *native/*) echo "error: disk on fire"; exit 1;; esac; real');
  const qsim = `npx --yes --package 'file:${tarball}' -- qsim`;
  const message = await refusalOf(machine, qsim);
  const [, log] =
    /the build failed, and its log is (.*)\n +error: disk on fire/.exec(message) ?? [];
  expect(log, message).toContain('_npx');
  expect(readFileSync(log, 'utf8')).toContain('error: disk on fire');
  machine.restore(COMPILERS);
  await follow(machine, message);
  await expectToRun(machine, qsim);
});

it('fails npm test in a checkout whose build is broken', async () => {
  const place = { cwd: checkout, env: new Machine().env };
  const source = join(checkout, 'native/addon/addon.cpp');
  const original = readFileSync(source);
  appendFileSync(source, '#error broken on purpose\n');
  // If the tests did start, this would make them pass at once.
  const { status, stderr } = await attempt(place, 'npm test -- --version');
  expect(stderr).toMatch(/the build failed, and its log is .*\n.*broken on purpose/);
  expect(status).toBe(1);

  const qsim = 'npm run --silent qsim --';
  const message = await refusalOf(place, qsim);
  writeFileSync(source, original);
  await follow(place, message);
  await expectToRun(place, qsim);
});
