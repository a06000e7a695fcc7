import { expect, it } from 'vitest';
import { runNode } from '../support/processes.js';

it('measures long and dynamic programs', async () => {
  const flags = '--gates 1000 --qubits 6 --shots 100 --runs 1'.split(' ');
  const { status, stdout } = await runNode(['dist/benchmarks/dynamic.js', ...flags]);
  expect(stdout).toMatch(/ 100 gates.*\n +1000 gates.*\n.*6 qubits +1 .*\n.*6 qubits +100 /);
  expect(status).toBe(0);
});
