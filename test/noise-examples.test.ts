import { expect, it } from 'vitest';
import { runNode } from './support/processes.js';
import { sigmas } from './support/statistics.js';

it('loses the logical bit of a repetition code as often as theory says', async () => {
  const { status, stdout, stderr } = await runNode(['examples/repetition-code.js']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const [p, q] = [0.1, 0.9];
  const majorityFlips = [
    p,
    3 * p ** 2 * q + p ** 3,
    10 * p ** 3 * q ** 2 + 5 * p ** 4 * q + p ** 5,
  ];
  const lines = [...stdout.matchAll(/(\d+) of (\d+) shots/g)];
  expect(lines).toHaveLength(3);
  lines.forEach(([, lost, shots], at) => {
    const oddOfThreeRounds = (1 - (1 - 2 * majorityFlips[at]) ** 3) / 2;
    expect(sigmas(+lost, +shots, oddOfThreeRounds)).toBeLessThan(5);
  });
});

const runGhz = (...flags: string[]) =>
  runNode(['dist/cli/main.js', 'run', 'examples/ghz.qasm', ...flags]);

it('runs a program with the model in a file', async () => {
  const { status, stdout, stderr } = await runGhz(
    '--noise',
    'examples/noise.json',
    '--seed',
    '1',
    '--json',
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const { counts } = JSON.parse(stdout) as { counts: Record<string, number> };
  expect(Object.keys(counts).length).toBeGreaterThan(10);
  expect(counts['00000'] + counts['11111']).toBeGreaterThan(800);
});

it.each([
  ['examples/ghz.qasm', /noise model in examples\/ghz.qasm is not JSON/],
  ['package.json', /noise has no field "name"/],
  ['missing.json', /cannot read missing.json: there is no such file/],
])('refuses --noise %s', async (path, message) => {
  const { status, stderr } = await runGhz('--noise', path);
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});
