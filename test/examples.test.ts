import { describe, expect, it } from 'vitest';
import { TOPOLOGIES, environmentFor, pretendMachine } from './support/checking-device.js';
import { runNode } from './support/processes.js';

it("runs the README's first command on a machine without GPUs", async () => {
  const words = ['dist/cli/main.js', 'run', 'examples/ghz.qasm', '--gpus', '4'];
  const { status, stdout, stderr } = await runNode(words);
  expect(stderr).toMatch(/^note: asked for 4 GPUs and found none.*4 shards on the CPU\n$/);
  expect(stdout).toMatch(/^00000 .*\n11111 .*\n\n5 qubits in f64 .*4 shards on cpu; 1,024 shots/);
  expect(status).toBe(0);
});

it("finds the marked item by Grover's search", async () => {
  const { status, stdout, stderr } = await runNode(['examples/grover.js']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const [counts, ...progress] = stdout.trim().split('\n');
  expect((JSON.parse(counts) as Record<string, number>)['1011001110']).toBeGreaterThan(95);
  const probability = (steps: number) => Math.sin((2 * steps + 1) * Math.asin(1 / 32)) ** 2;
  expect(progress).toEqual(
    [5, 10, 15, 20, 25].map((steps) => `after ${steps} steps: ${probability(steps).toFixed(4)}`),
  );
});

describe.each([
  ['the CPU', undefined, Array<string>(4).fill('cpu')],
  [
    'four GPUs',
    environmentFor(pretendMachine(4, TOPOLOGIES['linked pairs'])),
    ['cuda:0', 'cuda:1', 'cuda:2', 'cuda:3'],
  ],
])('on %s', (_, env, devices) => {
  async function linesOf(example: string): Promise<string[]> {
    const { status, stdout, stderr } = await runNode([`examples/${example}.js`], { env });
    expect(status, stderr).toBe(0);
    return stdout.trim().split(/\n */);
  }
  const byShard = (rows: string[]) =>
    rows.map((row, shard) => `shard ${shard} on ${devices[shard]}: ${row}`);

  it('swaps index bits across devices', async () => {
    const lines = await linesOf('swap-across-devices');
    expect(lines[1]).toBe(byShard(['0 1 4 5 2 3 6 7'])[0]);
    expect(lines.slice(-4)).toEqual(
      byShard([
        '0 8 4 12 2 10 6 14',
        '1 24 5 28 3 26 7 30',
        '16 9 20 13 18 11 22 15',
        '17 25 21 29 19 27 23 31',
      ]),
    );
  });

  it('works on each shard and gathers', async () => {
    expect(await linesOf('gather-shards')).toEqual([
      ...byShard(['0.375', '0.375', '0.125', '0.125']),
      'together: 1.000',
    ]);
  });

  it('finds where the data is', async () => {
    expect((await linesOf('where-is-the-data')).at(-1)).toBe(
      `amplitude 1000000 is in shard 3 on ${devices[3]}`,
    );
  });
});

it('verifies a ring of peer copies, and fails on one that is corrupted', async () => {
  const ring = (topology: keyof typeof TOPOLOGIES) =>
    runNode(['examples/peer-ring.js'], {
      env: environmentFor(pretendMachine(3, TOPOLOGIES[topology], 2 ** 20)),
    });
  const sound = await ring('linked pairs');
  expect(sound.status).toBe(0);
  expect(sound.stdout.replace(/: [\d.]+ GB\/s\n/g, ';')).toBe(
    'cuda:0 -> cuda:1 with peer access;' +
      'cuda:1 -> cuda:2 without peer access;cuda:2 -> cuda:0 without peer access;',
  );
  const faulty = await ring('faulty links');
  expect(faulty.status).toBe(1);
  expect(faulty.stdout).toContain('cuda:2 -> cuda:0 with peer access: CORRUPT');
  expect((await runNode(['examples/peer-ring.js'])).stdout).toMatch(/^There is no GPU/);
});
