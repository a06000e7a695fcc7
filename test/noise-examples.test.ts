import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PROJECT_ROOT, runNode } from './support/processes.js';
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

it("finds the fidelity that Aer's density matrix has under a chip's noise", async () => {
  const { status, stdout, stderr } = await runNode(['examples/chip-noise.js']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const { chip } = JSON.parse(
    readFileSync(`${PROJECT_ROOT}test/run/fixtures/aer.json`, 'utf8'),
  ) as { chip: number[] };
  const [exact, measured, error] = stdout.match(/0\.\d+/g)!.map(Number);
  expect(exact).toBeCloseTo((chip[0] + chip[14] + chip[112] + chip[126]) / 2, 5);
  expect(measured).toSatisfy((value: number) => value < exact - 3 * error && value > 0.9);
});

it('shows entanglement growing in a spin chain at the pace of theory', async () => {
  const { status, stdout, stderr } = await runNode(['examples/entanglement.js']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const rows = stdout
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(/ +/).map(Number));
  expect(rows).toHaveLength(12);
  // A mode k has the speed 2 cos(k / 2) and the occupation (1 - sin(k / 2)) / 2.
  const modes = Array.from({ length: 1000 }, (_, at) => (Math.PI * (at + 0.5)) / 2000);
  const bitsOf = (share: number) => -share * Math.log2(share) - (1 - share) * Math.log2(1 - share);
  const pace = modes.reduce(
    (sum, half) => sum + (2 * Math.cos(half) * bitsOf((1 - Math.sin(half)) / 2)) / 1000,
    0,
  );
  expect((rows[11][1] - rows[3][1]) / (rows[11][0] - rows[3][0])).toBeCloseTo(pace, 1);
});

it('prints reduced states and each shot, as text and as JSON', async () => {
  const flags = [
    '--entropy',
    '0,1',
    '--density-matrix',
    '4',
    '--memory',
    '--shots',
    '3',
    '--method',
    'density-matrix',
  ];
  const { stdout } = await runGhz(...flags);
  expect(stdout).toMatch(
    /shot by shot\n((0{5}|1{5})\n){3}\ndensity matrix\n0.500000\+0.000000i.*entropy {2}1 bits.*5 qubits as a density matrix/s,
  );
  expect(JSON.parse((await runGhz(...flags, '--json')).stdout)).toMatchObject({
    method: 'density-matrix',
    entropy: expect.closeTo(1) as number,
    memory: { length: 3 },
  });
});
