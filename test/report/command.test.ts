import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import * as files from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { outcomeOf } from '../../src/cli/outcome.js';
import type { RunResult } from '../../src/methods/results.js';
import { HAS_MPI, runRanks } from '../support/launcher.js';
import { PROJECT_ROOT } from '../support/processes.js';

const BELL = 'include "gates.inc"; qubit[2] q; bit[2] c; pair q[0], q[1]; c = measure q;';
const MAIN = join(PROJECT_ROOT, 'dist/cli/main.js');

let folder: string;
const at = (name: string) => join(folder, name);
const read = (name: string) => files.readFile(at(name), 'utf8');
const qsimRun = (program: string, ...flags: string[]) =>
  outcomeOf(['run', at(program), '--backend', 'cpu', ...flags], new AbortController().signal);
const shell = (script: string) =>
  spawnSync('bash', ['-c', script, 'bash', process.execPath, MAIN], {
    cwd: folder,
    encoding: 'utf8',
  });

beforeEach(async () => {
  folder = await files.mkdtemp(join(tmpdir(), 'qsim-report-'));
  await files.writeFile(at('bell.qasm'), BELL);
  await files.writeFile(at('gates.inc'), 'gate pair a, b { h a; cx a, b; }');
});
afterEach(() => files.rm(folder, { recursive: true }));

describe('qsim run --report', () => {
  it('prints what it would without, and shows the same counts, passes and exchanges', async () => {
    await files.writeFile(
      at('mixed.qasm'),
      'qubit[5] q; h q; cz q[0], q[4]; rx(1) q; cx q[4], q[3]; ry(1) q; cz q[1], q[3]; h q;',
    );
    const flags = ['--seed', '7', '--shards', '4', '--json'];
    const [plain, reported] = [
      await qsimRun('mixed.qasm', ...flags),
      await qsimRun('mixed.qasm', ...flags, '--report', at('run.html')),
    ].map(({ output }) => ({
      ...(JSON.parse([...output!].join('')) as RunResult),
      timings: undefined,
    }));
    expect(reported).toEqual(plain);

    const text = (await read('run.html')).replace(/(<[^>]*>)+/g, ' ');
    for (const [key, count] of Object.entries(plain.counts!))
      expect(text).toContain(` ${key} ${count} `);
    const { passes, exchanges } = plain.stats;
    expect(exchanges).toBeGreaterThan(0);
    expect(text).toMatch(new RegExp(` Passes ${passes} [\\d.]+ m?s \\s* Exchanges ${exchanges} `));
  });

  it('shows a sweep, with the values that all its points share', async () => {
    await files.writeFile(at('turn.qasm'), 'input float a; input float b; qubit q; rx(a + b) q;');
    await files.writeFile(at('points.json'), '[{ "a": 0 }, { "a": 1 }]');
    const flags = [
      '--sweep',
      at('points.json'),
      '--param',
      'b=1',
      '--observable',
      'Z0',
      '--gradient',
    ];
    expect(await qsimRun('turn.qasm', ...flags, '--report', at('run.html'))).toMatchObject({
      status: 0,
    });
    const page = await read('run.html');
    expect(page).toContain('against a');
    expect(page).toContain(`<title>0: ${Math.cos(1).toFixed(7)}</title>`);
  });

  it('replaces a file through its link, keeps it private, and leaves nothing else', async () => {
    await files.writeFile(at('old.html'), 'old', { mode: 0o600 });
    await files.symlink('old.html', at('run.html'));
    await qsimRun('bell.qasm', '--report', at('run.html'));
    expect(await read('old.html')).toMatch(/^<!doctype html>[^]*<\/html>\n$/);
    expect((await files.stat(at('old.html'))).mode & 0o777).toBe(0o600);
    expect((await files.readdir(folder)).sort()).toEqual([
      'bell.qasm',
      'gates.inc',
      'old.html',
      'run.html',
    ]);
  });

  it.each([
    ['missing/run.html', 'there is no such file or folder'],
    ['bell.qasm/run.html', 'not a folder'],
    ['.', 'not a plain file'],
    ['new/', 'takes the name of a file'],
    ['x'.repeat(300), 'the name is too long'],
    ['bell.qasm', 'which is the program'],
    ['link.html', 'which is the program'],
    ['gates.inc', 'which is included by the program'],
    ['z.txt', 'which is an observable'],
    ['here/state.npy', 'which is the state to save'],
  ])('refuses %s before the run', async (name, message) => {
    await files.symlink('bell.qasm', at('link.html'));
    await files.symlink('.', at('here'));
    await files.writeFile(at('z.txt'), 'Z0');
    const before = await files.readdir(folder);
    const flags = ['--observable', `@${at('z.txt')}`, '--save', at('state.npy')];
    const outcome = await qsimRun('bell.qasm', ...flags, '--report', at(name));
    expect(outcome.status).toBe(2);
    expect(outcome.message).toContain(message);
    expect(await files.readdir(folder)).toEqual(before);
    expect(await read('bell.qasm')).toBe(BELL);
  });

  it('refuses the file that is its stdin or its stdout', () => {
    const { stderr } = shell(
      '"$@" run - --report bell.qasm < bell.qasm; "$@" run bell.qasm --report out > out',
    );
    expect(stderr).toMatch(/this run's stdin[^]*this run's stdout/);
  });

  it('leaves an earlier report as it is if the run fails', async () => {
    await files.writeFile(at('run.html'), 'old');
    const outcome = await qsimRun('bell.qasm', '--amplitudes', '4', '--report', at('run.html'));
    expect(outcome.status).toBe(2);
    expect(await read('run.html')).toBe('old');
  });

  it('prints the result, and keeps the earlier report, if the page cannot be written', async () => {
    await files.writeFile(at('run.html'), 'old');
    const { status, stdout, stderr } = shell(
      'ulimit -f 1; "$@" run bell.qasm --json --report run.html',
    );
    expect(JSON.parse(stdout)).toMatchObject({ shots: 1024 });
    expect(stderr).toContain('cannot save run.html: the file would be larger than is allowed');
    expect(status).toBe(4);
    expect(await read('run.html')).toBe('old');
    expect((await files.readdir(folder)).sort()).toEqual(['bell.qasm', 'gates.inc', 'run.html']);
  });
});

describe.skipIf(!HAS_MPI)('qsim run --report on MPI ranks', () => {
  /** Each rank works in the folder that has its number. */
  const runInOwnFolders = async (report: string) => {
    await Promise.all(['0', '1'].map((rank) => files.mkdir(at(rank))));
    const enter = `process.chdir(${JSON.stringify(`${folder}/`)} + process.env.OMPI_COMM_WORLD_RANK)`;
    return runRanks(2, [
      '--import',
      `data:text/javascript,${enter}`,
      MAIN,
      'run',
      '../bell.qasm',
      '--report',
      report,
    ]);
  };

  it('is written by rank 0 alone', async () => {
    expect(await runInOwnFolders('run.html')).toMatchObject({ status: 0, stderr: '' });
    expect(await read('0/run.html')).toContain('2 shards on the CPUs of 2 ranks');
    expect(existsSync(at('1/run.html'))).toBe(false);
  });

  it('is refused once, by all ranks together', async () => {
    const { status, stderr } = await runInOwnFolders('missing/run.html');
    expect(status).toBe(2);
    expect(stderr.match(/error: .*/g)).toEqual([
      expect.stringContaining('cannot save missing/run.html'),
    ]);
  });
});
