// Launchers and MPIs that say less, or other, than Open MPI's mpirun does.

import { spawnSync } from 'node:child_process';
import { describe, expect, it, vi } from 'vitest';
import type { DevicesReport } from '../../src/index.js';
import { findLaunch } from '../../src/platform/launcher.js';
import { IS_THOROUGH } from '../conformance/settings.js';
import { TOPOLOGIES, environmentFor, pretendMachine } from '../support/checking-device.js';
import { HAS_MPI, LAUNCHER_ENVIRONMENT, runRanks } from '../support/launcher.js';
import { PROJECT_ROOT, runNode } from '../support/processes.js';

const QSIM = 'dist/cli/main.js';
const GHZ = [QSIM, 'run', 'examples/ghz.qasm', '--json'];

it.each<Record<string, string>>([
  { PMIX_RANK: '3' },
  { PALS_RANKID: '3' },
  { PMI_PORT: 'here:1', PMI_ID: '3' },
])('knows a launcher by %j', (variables) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect(findLaunch()).toEqual({ rank: 3 });
});

it('names --mpi off in a shell from srun --pty', async () => {
  const env = {
    SLURM_STEP_NUM_TASKS: '4',
    SLURM_PROCID: '0',
    SLURM_PTY_PORT: '1',
    SLURM_TASK_PID: '1',
  };
  const { status, stderr } = await runNode(GHZ, { env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/srun --pty[^]*--mpi off/)]);
  expect((await runNode([...GHZ, '--mpi', 'off'], { env })).status).toBe(0);
});

describe.skipIf(!HAS_MPI)('under Open MPI', () => {
  /** This leaves PMIX_RANK. */
  const withoutSize = `delete process.env.OMPI_COMM_WORLD_SIZE;`;
  const module = (text: string) => ['--input-type=module', '--eval', withoutSize + text];

  it('shares one state where the launcher gives only a rank', async () => {
    const { status, stdout } = await runRanks(
      2,
      module(`const { Circuit, mpiWorld, run } = await import('qsim');
        const { rank, size } = mpiWorld();
        const { shards } = await run(new Circuit(2).h(0).h(1));
        if (rank === 0) console.log(String(size), shards.map((shard) => shard.rank).join());`),
    );
    expect([status, stdout]).toEqual([0, '2 0,1\n']);
  });

  it('prints one result there', async () => {
    const argv = JSON.stringify(['node', ...GHZ]);
    const { stdout } = await runRanks(
      2,
      module(`process.argv = ${argv}; await import('${PROJECT_ROOT}${QSIM}');`),
    );
    expect(JSON.parse(stdout)).toMatchObject({ shards: [{ rank: 0 }, { rank: 1 }] });
  });

  it('runs as a job of one with --mpi on and no launcher', async () => {
    const { status, stdout } = await runNode([...GHZ, '--mpi', 'on'], {
      env: LAUNCHER_ENVIRONMENT,
    });
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { shards: [{ rank: 0 }] }]);
  });

  const isBefore5 = / 4\.\d/.test(
    spawnSync('mpirun', ['--version'], { encoding: 'utf8' }).stdout ?? '',
  );
  const twoHosts = `(await import('node:module')).syncBuiltinESMExports(
    (await import('node:os')).default.hostname = () => 'host' + process.env.OMPI_COMM_WORLD_RANK);`;
  it.runIf(IS_THOROUGH).each([
    ['IPC has failed', '', {}, 'staged', /CUDA IPC does not work between ranks 0 and 1/],
    ['it is asked for', '', { QSIM_MPI_ROUTE: 'device' }, 'device', /^$/],
    [
      'the ranks are on two hosts',
      twoHosts,
      {},
      isBefore5 ? 'staged' : 'device',
      isBefore5 ? /before 5.0/ : /^$/,
    ],
  ])(
    'with an MPI that claims device pointers, where %s',
    async (_, prelude, variables, route, note) => {
      const env = {
        ...environmentFor(pretendMachine(2, TOPOLOGIES['no peer access'])),
        LD_PRELOAD: `${PROJECT_ROOT}build/Release/libpretend_cuda_aware_mpi.so`,
        ...variables,
      };
      const { stdout, stderr } = await runRanks(
        2,
        [
          '--input-type=module',
          '--eval',
          `${prelude}
      const { Circuit, devices, mpiWorld, run } = await import('qsim');
      await run(new Circuit(2).h(0).h(1), { backend: 'cuda' });
      const { ranks } = await devices({ bandwidth: true });
      if (mpiWorld().rank === 0) console.log(JSON.stringify(ranks));`,
        ],
        { env },
      );
      expect(
        stderr
          .split('\n')
          .filter((line) => line.includes('through the host'))
          .join(),
      ).toMatch(note);
      const ranks = JSON.parse(stdout) as NonNullable<DevicesReport['ranks']>;
      expect(ranks.map(({ received }) => [received!.route, received!.verified])).toEqual([
        [route, true],
        [route, true],
      ]);
    },
  );
});
