import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { parseSweep } from '../../src/cli/read-sweep.js';
import { runCommand } from '../../src/cli/run-command.js';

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
  runCommand(
    [program, '--param', 'n=6', '--param', 'b=pi', ...words],
    new AbortController().signal,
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
  expect(await qsim(...words, '--shots', '10')).toMatch(/^a=0\n000010 +10 /);
});

it.each([
  ['', 'has no list of points'],
  ['{"a": [1]}', 'has no list of points'],
  ['[{"a": 1}', 'is not valid JSON'],
  ['1,2\n3,4', 'points:1: the first line must name'],
  ['a,b\n1,2\n3', 'points:3: expected 2 values, not 1'],
  ['a,b\n1,', 'points:2: b must be a number, not ""'],
])('refuses the points %j', (text, problem) => {
  expect(() => parseSweep(text, 'points')).toThrow(problem);
});
