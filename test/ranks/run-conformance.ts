import { expect } from 'vitest';
import type { RankRoute } from '../../src/placement/types.js';
import { runRanks, type JobOptions } from '../support/launcher.js';

export interface ConformanceJob {
  /** It also chooses the random circuits. */
  readonly name: string;
  readonly backend: 'cpu' | 'cuda';
  readonly addon?: string;
  /** For each rank, the route from the one before it. */
  readonly routes: readonly RankRoute[];
}

/** Every rank also runs the reference, so a job takes this share of the usual random circuits. */
const SHARE = 0.12;
const VITEST = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/ranks/vitest.config.ts'];

export async function expectConformance(job: ConformanceJob, options: JobOptions = {}) {
  const ranks = job.routes.length;
  const { status, stdout, stderr } = await runRanks(ranks, [...VITEST, '--reporter=dot'], {
    ...options,
    env: {
      NO_COLOR: '1',
      QSIM_TEST_RANKS: JSON.stringify(job),
      QSIM_TEST_SCALE: String(SHARE * Number(process.env.QSIM_TEST_SCALE ?? 1)),
      ...options.env,
    },
  });
  const passes = stdout.match(/Tests +\d+ passed \(/g)?.length;
  expect({ status, passes }, stdout + stderr).toEqual({ status: 0, passes: ranks });
}
