// Installs from the release's tarballs, with install scripts off and no compiler.

import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROGRAMS } from '../install/machine.js';
import { attempt, shell } from '../install/shell.js';
import { NPX_QSIM, expectToRun, expectTypedImport, refusalOf } from '../install/use.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { ARM64, LIBRARY, Project, X64, expectPortfolio, released } from './project.js';

const GHZ = 'run node_modules/qsim/examples/ghz.qasm --gpus 4 --seed 7';
const MPIRUN = 'mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2';

const README = readFileSync(`${PROJECT_ROOT}README.md`, 'utf8');

it('installs and runs as the README says, with a lock file that `npm ci` takes', async () => {
  const project = await new Project().addPortfolio();
  for (const file of [LIBRARY, X64, ARM64].map(released))
    copyFileSync(file, join(project.cwd, basename(file)));
  for (const command of [...README.match(/^npm install [^#\n]*/gm)!, 'npm ci']) {
    const { status, stderr } = await attempt(project, `${command} --loglevel http`);
    expect(status, stderr).toBe(0);
    // A package of that name on a registry may be anybody's.
    expect(stderr).not.toMatch(/https?:\S*@qsimjs/);
  }
  expect(await shell(project, `${NPX_QSIM} ${GHZ}`)).toMatch(
    /^00000 +500 .*\n11111 +524 [^]* on (cpu|cuda)/,
  );
  const [, sample] = /^```ts\n([^]*?)^```/m.exec(README)!;
  expect(await shell(project, 'node --input-type=module -e "$1"', sample)).toMatch(/'00': \d+/);
  await expectPortfolio(await shell(project, 'node main.js'), 'cpu');
  await expectTypedImport(project);
  expect(await shell(project, `${NPX_QSIM} devices`)).not.toContain('built without CUDA');
});

it('installs the command globally', async () => {
  const project = await new Project().install([LIBRARY, X64, ARM64], '--global --save-optional');
  const ghz = `${PROJECT_ROOT}examples/ghz.qasm`;
  expect(JSON.parse(await shell(project, 'qsim run "$1" --json', ghz))).toMatchObject({
    backend: 'cpu',
  });
});

it('names the prebuilt addons, which the checkout does not', async () => {
  const project = await new Project().install([LIBRARY]);
  const read = (root: string) =>
    JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as Record<string, unknown>;
  const { version, scripts, optionalDependencies } = read(join(project.cwd, 'node_modules/qsim'));
  expect(scripts).toBeUndefined();
  expect(optionalDependencies).toEqual({
    '@qsimjs/linux-x64': version,
    '@qsimjs/linux-arm64': version,
  });
  for (const file of ['package.json', 'package-lock.json'])
    expect(readFileSync(PROJECT_ROOT + file, 'utf8')).not.toContain('@qsimjs');
});

it.each<[string, (addon: string) => void]>([
  ['is not installed', (addon) => rmSync(addon, { recursive: true })],
  ['does not load', (addon) => writeFileSync(join(addon, 'qsim.node'), 'damaged')],
  [
    'has the version 9.0.0',
    (addon) => writeFileSync(join(addon, 'package.json'), '{ "version": "9.0.0" }'),
  ],
])('takes WebAssembly, and says once that the addon %s', async (cause, spoil) => {
  const project = await new Project().install([LIBRARY, X64]);
  spoil(join(project.cwd, 'node_modules/@qsimjs/linux-x64'));
  const { stdout, stderr } = await attempt(project, 'node main.js');
  expect(stderr.match(/running on WebAssembly.*/g)).toEqual([expect.stringContaining(cause)]);
  await expectPortfolio(stdout, 'wasm');
});

it('runs every command on WebAssembly, without a note, on a system that has no addon', async () => {
  const project = await new Project().install([LIBRARY]);
  writeFileSync(
    join(project.cwd, 'mac.cjs'),
    "Object.defineProperty(process, 'platform', { value: 'darwin' });",
  );
  const qsim = 'node --require ./mac.cjs node_modules/qsim/bin/qsim.js';
  const ghz = 'node_modules/qsim/examples/ghz.qasm';
  for (const [words, printed] of [
    [
      `run ${ghz} --seed 7 --shards 4 --backend cpu --report run.html`,
      /^00000 +500 [^]*4 shards on wasm/,
    ],
    [`run ${ghz} --save ghz.qsim --amplitudes 0`, /0\.7071/],
    [`plan ${ghz} --shards 2`, /pass/],
    [`draw ${ghz}`, /H/],
    ['devices', /WebAssembly/],
  ] as const) {
    const { status, stdout, stderr } = await attempt(project, `${qsim} ${words}`);
    expect({ status, stderr }, words).toEqual({ status: 0, stderr: '' });
    expect(stdout).toMatch(printed);
  }
  expect(await shell(project, `${qsim} plan ${ghz} --gpus 4`)).toContain('cuda:');
  expect(await refusalOf(project, qsim, '--backend cuda')).toContain(
    'WebAssembly, which has no CUDA',
  );
  expect((await attempt(project, `${qsim} build`)).stderr).toContain('builds only on Linux');
});

it.runIf(PROGRAMS.has('mpicxx') && PROGRAMS.has('ompi_info'))(
  "builds MPI's part beside the prebuilt addon",
  async () => {
    const project = await new Project().install([LIBRARY, X64]);
    const qsim = `${MPIRUN} node_modules/.bin/qsim`;
    const [command] = /node .* build --mpi-only/.exec(await refusalOf(project.equipped, qsim))!;
    expect((await attempt(project, command)).stderr).toContain('no mpicxx was found');
    await shell(project.equipped, command);
    await expectToRun(project.equipped, qsim);
    const { stderr } = await attempt(project.equipped, `${qsim} run flip.qasm --backend wasm`);
    expect(stderr).toContain('ranks cannot share work on --backend wasm');
    expect(await shell(project.equipped, 'ls node_modules/qsim/build/Release')).toBe(
      'qsim_mpi.so\n',
    );
  },
);
