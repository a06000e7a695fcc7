import { describe, expect, it } from 'vitest';
import { ArgumentError, devices, type DevicesReport } from '../../src/index.js';
import {
  TOPOLOGIES,
  environmentFor,
  expectNoViolationOrLeak,
  pretendMachine,
  useMachine,
} from '../support/checking-device.js';
import { PROJECT_ROOT, runNode } from '../support/processes.js';

const qsim = (flags: string[], env?: NodeJS.ProcessEnv) =>
  runNode(['dist/cli/main.js', 'devices', ...flags], { env });

async function reportOf(env?: NodeJS.ProcessEnv): Promise<DevicesReport> {
  return JSON.parse((await qsim(['--json'], env)).stdout) as DevicesReport;
}

describe('qsim devices', () => {
  it('says why CUDA is unavailable', async () => {
    const { status, stdout } = await qsim(['--bandwidth']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^device .*\ncpu .*\n\nCUDA is unavailable: \w.*\.\n$/);
    expect(await reportOf()).toMatchObject({ devices: [{ device: 'cpu' }], peerAccess: [] });
  });

  it('shows memory, qubits, peer access and the network', async () => {
    const bytes = [5, 5, 9].map((gib) => gib * 2 ** 30);
    const env = environmentFor({ ...pretendMachine(3, TOPOLOGIES['linked pairs']), bytes });
    const { stdout } = await qsim([], env);
    expect(stdout).toMatch(/^cuda:2 +Pretend GPU +9 GiB +9 GiB +30 +29$/m);
    expect(stdout).toContain('Together the GPUs hold 31 qubits in f32, and 30 in f64.');
    expect(stdout).toMatch(/^cuda:1 +yes +- +no\n.*\n\nNetwork model: switch$/m);
    expect((await reportOf(env)).peerAccess).toEqual([
      [true, true, false],
      [true, true, false],
      [false, false, true],
    ]);
  });

  it.each([
    [4, 'switch', 'switch'],
    [8, 'gpus', 'full-mesh'],
  ])('asks NVML where the links of %i GPUs end', async (gpus, end, network) => {
    const report = await reportOf({
      ...environmentFor(pretendMachine(gpus, TOPOLOGIES['all linked'])),
      LD_LIBRARY_PATH: `${PROJECT_ROOT}build/pretend-nvml:${process.env.LD_LIBRARY_PATH ?? ''}`,
      QSIM_PRETEND_NVML: end,
    });
    expect([report.devices[0].nvLinkEnd, report.network]).toEqual([end, network]);
  });

  it('measures every pair, and marks a copy that arrives changed', async () => {
    const env = environmentFor(pretendMachine(3, TOPOLOGIES['faulty links'], 2 ** 20));
    const { stdout, stderr } = await qsim(['--bandwidth'], env);
    expect(stdout.replace(/\d+\.\d/g, '#')).toMatch(
      /host +- +# +# +#\ncuda:0 +# +# +# +CORRUPT\ncuda:1 +# +# +# +#\ncuda:2 +# +CORRUPT +# +#\n/,
    );
    expect(stderr).toMatch(/^note: between GPUs 0-2 peer copies corrupted/m);
  });

  it('refuses an operand', async () => {
    expect(await qsim(['all'])).toMatchObject({ status: 2, stdout: '' });
  });
});

describe('devices()', () => {
  it('measures the GPUs that can be used', async () => {
    useMachine({ ...pretendMachine(3, TOPOLOGIES['linked pairs']), bytes: [2 ** 20, 0, 2 ** 20] });
    const report = await devices({ bandwidth: true });
    expect(report.devices[1]).toMatchObject({ problem: 'the GPU is busy', maxQubits: { f32: 0 } });
    expect(report.bandwidth?.peers[0].map((speed) => speed?.verified)).toEqual([
      true,
      undefined,
      true,
    ]);
    expectNoViolationOrLeak();
  });

  it.each([null, { speed: true }, { bandwidth: 'yes' }])('refuses %j', (options) =>
    expect(devices(options as never)).rejects.toThrow(ArgumentError),
  );
});
