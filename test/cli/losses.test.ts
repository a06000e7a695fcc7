// Ways in which a result, a user's file or disk space could be lost.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, expect, it } from 'vitest';
import { HAS_MPI, LAUNCHER_ENVIRONMENT } from '../support/launcher.js';
import { PROJECT_ROOT, outcomeOf, runNode, startNode } from '../support/processes.js';

const QSIM = `${PROJECT_ROOT}dist/cli/main.js`;
const folder = mkdtempSync(`${tmpdir()}/qsim-losses-`);
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string): string {
  writeFileSync(`${folder}/${name}`, text);
  return `${folder}/${name}`;
}

it('fails if the disk cuts the result short', async () => {
  const program = file('wide.qasm', 'qubit[12] q; h q;');
  const command = `trap '' XFSZ; ulimit -f 4; "$0" "$1" run "$2" --json > "$3"`;
  const child = spawn('bash', [
    '-c',
    command,
    process.execPath,
    QSIM,
    program,
    `${folder}/cut.json`,
  ]);
  const { status, stderr } = await outcomeOf(child);
  expect(stderr).toMatch(/cannot write the result: the file would be larger/);
  expect(status).toBe(4);
});

it('saves over none of the files that it reads, but over the state that it loaded', async () => {
  const included = file('mine.inc', 'gate g a { x a; }');
  const [program, observable] = [
    file('own.qasm', 'include "mine.inc"; qubit q;'),
    file('h.txt', 'Z0'),
  ];
  symlinkSync(program, `${folder}/link`);
  const words = [QSIM, 'run', program, '--observable', `@${observable}`];
  for (const path of [program, observable, included, `${folder}/link`]) {
    const before = readFileSync(path, 'utf8');
    const { status, stderr } = await runNode([...words, '--save', path]);
    expect([status, readFileSync(path, 'utf8')]).toEqual([2, before]);
    expect(stderr).toMatch(/the save would overwrite/);
  }
  const state = `${folder}/state.qsim`;
  await runNode([...words, '--save', state]);
  expect((await runNode([...words, '--load', state, '--save', state])).status).toBe(0);
});

/** Sends the signal as soon as the partial file is there, and gives what is left in its folder. */
async function leftAfter(signal: NodeJS.Signals, launcher: string[] = []) {
  const target = mkdtempSync(`${folder}/save-`);
  const words = [
    QSIM,
    'run',
    file('large.qasm', 'qubit[25] q; h q;'),
    '--save',
    `${target}/s.qsim`,
  ];
  const [command, ...rest] = [...launcher, process.execPath, ...words, '--backend', 'cpu'];
  const env = { ...process.env, ...LAUNCHER_ENVIRONMENT, OMPI_MCA_odls_base_sigkill_timeout: '1' };
  const watcher = watch(target);
  const child = spawn(command, rest, { env, stdio: 'ignore' });
  await once(watcher, 'change');
  watcher.close();
  child.kill(signal);
  await once(child, 'close');
  return {
    ending: child.signalCode ?? child.exitCode,
    partial: readdirSync(target).filter((name) => name !== 's.qsim'),
  };
}

it.each(['SIGTERM', 'SIGHUP'] as const)('leaves no partial checkpoint after %s', async (signal) => {
  expect(await leftAfter(signal)).toEqual({ ending: signal, partial: [] });
});

it.skipIf(!HAS_MPI)('leaves none after Ctrl-C to mpirun', async () => {
  expect((await leftAfter('SIGINT', ['mpirun', '-n', '2'])).partial).toEqual([]);
});

it('prints JSON that is longer than any string', async () => {
  const program = file('keys.qasm', 'qubit[20000] q; h q[0:19];');
  const child = startNode([QSIM, 'run', program, '--shots', '30000', '--json']);
  let [length, end] = [0, ''];
  for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
    length += chunk.length;
    end = (end + chunk.toString('latin1', Math.max(chunk.length - 99, 0))).slice(-99);
  }
  expect(length).toBeGreaterThan(2 ** 29);
  expect(end).toMatch(/"totalMs":[\d.]+}}\n$/);
});

it("prints a program's integer in place of its qubits", async () => {
  const input = 'qubit q; output int n; x q; bit b = measure q; n = 4 + int(b);';
  const { stdout } = await runNode([QSIM, 'run', '-'], { input: `qubit q; output int n = 5;` });
  expect(stdout).toMatch(/^n\n5 +1024 +100.0%.*\n\n1 qubit/);
  expect((await runNode([QSIM, 'run', '-'], { input })).stdout).toMatch(/^n\n5 +1024.*\n\n1 +1024/);
});
