import { expect, it } from 'vitest';
import { runNode } from './support/processes.js';

it("runs the README's first command on a machine without GPUs", async () => {
  const words = ['dist/cli/main.js', 'run', 'examples/ghz.qasm', '--gpus', '4'];
  const { status, stdout, stderr } = await runNode(words);
  expect(stderr).toMatch(/^note: asked for 4 GPUs and found none.*4 shards on the CPU\n$/);
  expect(stdout).toMatch(/^00000 .*\n11111 .*\n\n5 qubits in f64 .*4 shards on cpu; 1024 shots/);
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
