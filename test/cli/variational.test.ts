import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { runCommand } from '../../src/cli/commands/run.js';
import { textOf } from '../support/internals.js';

const folder = await mkdtemp(join(tmpdir(), 'qsim-variational-'));
afterAll(() => rm(folder, { recursive: true }));

async function file(name: string, text: string): Promise<string> {
  await writeFile(join(folder, name), text);
  return join(folder, name);
}

const program = await file(
  'ansatz.qasm',
  'include "stdgates.inc"; input int n; input float a; input float b;' +
    'qubit[n] q; ry(a) q[0]; ry(b) q[1];',
);
const qsim = (...words: string[]) =>
  textOf(
    runCommand(
      [program, '--param', 'n=6', '--param', 'b=pi', ...words],
      new AbortController().signal,
    ),
  );
const near = (value: number) => expect.closeTo(value, 12) as number;

it('gives the gradient at the values of --param, for each --observable', async () => {
  const observables = ['--observable', '-2 Z0', '--observable', `@${await file('h', '1 [X1]\n')}`];
  const words = ['--param', 'a=1/2', '--gradient', ...observables];
  expect(JSON.parse(await qsim(...words, '--json'))).toMatchObject({
    expectation: [near(-2 * Math.cos(0.5)), near(0)],
    gradient: [
      { a: near(2 * Math.sin(0.5)), b: near(0) },
      { a: near(0), b: near(-1) },
    ],
  });
  expect(await qsim(...words)).toMatch(/^expectation +-1.755165124 .*\nd\/da +0.9588510772 /);
});

it('prints probabilities, the likeliest first where they are many', async () => {
  const text = await qsim('--param=a=pi/3', '--probabilities=0,1,2,3,4,5', '--most-likely=1');
  expect(text).toMatch(/^bits +probability\n000010 +0.75\n000011 +0.25\n/);
  expect(text).toMatch(/and 32 more outcomes.*\n\nbits +probability\n000010 +0.75\n\n/);
});

it.each([
  ['points.csv', '"a"\r\n0\r\n\r\n 1e0\r\n'],
  ['points.json', '[{"a": 0}, {"a": 1}]'],
])('sweeps over %s', async (name, text) => {
  const words = ['--sweep', await file(name, text), '--observable', 'Z0 Z1'];
  expect(JSON.parse(await qsim(...words, '--json'))).toMatchObject([
    { expectation: near(-1) },
    { expectation: near(-Math.cos(1)) },
  ]);
  expect(await qsim(...words)).toMatch(/^a +expectation\n0 +-1\n1 +-0.5403023059\n\n2 points; /);
  expect(await qsim(...words, '--shots', '10')).toMatch(/^a=0 \(seed \d+\)\n000010 +10 /);
});

it.each([[[]], [['--gradient']]])(
  'refuses an input from both --param and the sweep (%j)',
  async (flags) => {
    const words = ['--sweep', await file('both.csv', 'a,b\n0,1\n'), '--observable', 'Z0', ...flags];
    await expect(qsim(...words)).rejects.toThrow(
      /b has a value from --param and others from .*both/,
    );
  },
);

it('keeps the headings and the seed of a table in which only some points branch', async () => {
  const text = 'input float a; qubit q; bit c; ry(a) q; c = measure q; if (c) z q;';
  const words = [await file('some.qasm', text), '--sweep', await file('some.csv', 'a\n0\n1\n')];
  const table = await textOf(
    runCommand([...words, '--observable', 'Z0', '--seed', '5'], new AbortController().signal),
  );
  expect(table).toMatch(
    /^a +expectation +standard error\n0 +1 +0\n1 +0\.\d+ +0\.0\d+\n\n.*seed 5;/,
  );
});

it('differentiates by each element of an array, and sweeps over them', async () => {
  const text = 'input array[float[64], 2] w; qubit[2] q; ry(w[0]) q[0]; ry(2 * w[1]) q[1];';
  const words = [await file('array.qasm', text), '--observable', 'X0 + X1', '--gradient', '--json'];
  const result = async (...more: string[]): Promise<unknown> =>
    JSON.parse(await textOf(runCommand([...words, ...more], new AbortController().signal)));
  const gradient = { 'w[0]': near(Math.cos(0.25)), 'w[1]': near(2 * Math.cos(1)) };
  expect(await result('--param', 'w={1/4, 0.5}')).toMatchObject({ gradient });
  expect(await result('--sweep', await file('w.csv', 'w[0],w[1]\n0.25,0.5'))).toMatchObject([
    { gradient },
  ]);
});
