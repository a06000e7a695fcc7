import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { runNode } from '../support/processes.js';

const folder = await mkdtemp(join(tmpdir(), 'qsim-tasks-test-'));
afterAll(() => rm(folder, { recursive: true }));

const bench = (python: string, task: string) =>
  runNode([
    ...'dist/benchmarks/speed.js --sections tasks --backend cpu --runs 1 --min-time 1'.split(' '),
    ...['--tasks', task, '--python', python],
  ]);

/** Stands in for a Python with Aer, whose every task is one rotation with this definition and value. */
async function pretendPython(angle: string, definition: object, value: object): Promise<string> {
  const input = angle === 't' ? 'input float t;' : '';
  const lines = [
    '#!/bin/sh',
    '[ "$1" = -c ] && exit',
    `echo 'OPENQASM 3; ${input} qubit q; ry(${angle}) q;' >"$2/$3.qasm"`,
    `echo '${JSON.stringify(definition)}' >"$2/$3.json"`,
    `echo '${JSON.stringify({ seconds: 2, value })}'`,
  ];
  const path = join(await mkdtemp(join(folder, 'python-')), 'python');
  await writeFile(path, lines.join('\n'), { mode: 0o755 });
  return path;
}

const observable = [['Z', [0], 1]];

it.each<[string, string, object, (error: number) => object]>([
  [
    'noisy',
    '0',
    { shots: 1000, depolarizing: { ry: 0.5 } },
    (error) => ({ allZeroShare: 0.75 + error, stderr: 0.01 }),
  ],
  [
    'gradient',
    't',
    { observable, inputs: { t: 1 } },
    (error) => ({
      energy: Math.cos(1),
      gradientNorm: Math.sin(1),
      gradientHead: [-Math.sin(1) + error / 1e6],
    }),
  ],
])("holds the task %s to Aer's answer", async (task, angle, definition, valueWith) => {
  const right = await bench(await pretendPython(angle, definition, valueWith(0)), task);
  expect(right).toMatchObject({ status: 0, stderr: '' });
  expect(right.stdout).toMatch(/ 2000 +[\d.]+ +the same\n.*lacks its vector kernels/);
  const wrong = await bench(await pretendPython(angle, definition, valueWith(0.2)), task);
  expect(wrong.stdout).toMatch(/ 2000 +DIFFERS/);
  expect(wrong.status).toBe(1);
});

it('leaves the tasks out, with a note, where there is no Aer', async () => {
  const { status, stderr } = await bench(join(folder, 'absent'), 'bell');
  expect(stderr).toMatch(/^note: the tasks are left out/);
  expect(status).toBe(0);
});
