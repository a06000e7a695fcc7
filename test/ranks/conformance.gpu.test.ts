import { describe, expect, it } from 'vitest';
import { parseQasm, run, type RunResult } from '../../src/index.js';
import { surveyGpus } from '../../src/platform/addon.js';
import { HAS_MPI, runRanks } from '../support/launcher.js';
import { expectConformance } from './run-conformance.js';

const { gpus } = await surveyGpus();

const ROUTES = ['ipc', 'staged'] as const;
/** Large enough that each transfer has several chunks. */
const PROGRAM = `OPENQASM 2.0; include "qelib1.inc"; qreg q[27];
  ry(0.4) q; cx q[26], q[0]; cx q[1], q[25]; cx q[24], q[23]; rx(0.3) q;
  cx q[0], q[26]; cx q[23], q[25]; cx q[25], q[1]; cx q[26], q[24]; ry(0.2) q;`;

const environmentFor = (route: string) => ({
  CUDA_VISIBLE_DEVICES: gpus[0].uuid,
  QSIM_MPI_ROUTE: route,
});

describe.skipIf(!HAS_MPI || gpus.length === 0)(
  'four ranks on one GPU (needs it and Open MPI)',
  () => {
    it.each(ROUTES)('pass the conformance suite by the %s route', (route) =>
      expectConformance(
        { name: `ranks by ${route}`, backend: 'cuda', routes: [route, route, route, route] },
        { env: environmentFor(route) },
      ),
    );

    it.each(ROUTES)('give the counts of one process by the %s route', async (route) => {
      const words = ['dist/cli/main.js', 'run', '-', '--backend', 'cuda', '--seed', '7', '--json'];
      const { status, stdout, stderr } = await runRanks(4, words, {
        input: PROGRAM,
        env: environmentFor(route),
      });
      expect(status, stderr).toBe(0);
      const { counts, stats } = JSON.parse(stdout) as RunResult;
      expect(stats.exchanges).toBeGreaterThan(0);
      expect(counts).toEqual((await run(parseQasm(PROGRAM), { backend: 'cuda', seed: 7 })).counts);
    });
  },
);
