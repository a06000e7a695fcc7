import { expect, it } from 'vitest';
import { TOPOLOGIES, environmentFor, pretendMachine } from '../support/checking-device.js';
import { runNode } from '../support/processes.js';
import { CHECKING_ADDON } from '../support/targets.js';

const env = environmentFor(pretendMachine(1, TOPOLOGIES['all linked']));

it('times exchanges of high and low bits beside a copy', async () => {
  const words =
    'dist/benchmarks/speed.js --sections swap --backend cuda --qubits 16 --runs 1 --min-time 1'.split(
      ' ',
    );
  const { status, stdout } = await runNode(words, { env });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^0-14 +512 KiB +[\d.]+ +\d+ +\d+%$/m);
  expect(stdout).toMatch(/^13-14 12-15 +768 KiB /m);
  expect(stdout).toMatch(/^Device memory beyond the state: [\d.]+ KiB$/m);
});

it('starts every kind of kernel for the sanitizer', async () => {
  const script = `
    const device = require(${JSON.stringify(CHECKING_ADDON)});
    device.disturb();
    import('./dist/benchmarks/every-kernel.js').then(() => {
      const launches = device.report().calls.filter((call) => call.startsWith('launch'));
      console.log([...new Set(launches)].sort().join(' ').replaceAll('launch', ''));
    });`;
  expect(await runNode(['-e', script], { env })).toEqual({
    status: 0,
    stderr: '',
    stdout:
      'f32: done\nf64: done\nClear ClockSearch Copy Lines Overlap Pass Paulis Swap Weigh WideGate\n',
  });
});
