import { createHash } from 'node:crypto';
import { expect } from 'vitest';

const scale = Number(process.env.QSIM_TEST_SCALE ?? 1);
if (!(scale > 0)) throw new Error('QSIM_TEST_SCALE must be a number above 0.');

/** By test file, since several may share a process. */
const shares = new Map<string | undefined, number>();

/** Makes the suites of a test file take only this share of their random cases. */
export function takeShare(share: number): void {
  shares.set(expect.getState().testPath, share);
}

/** A number of runs, multiplied by QSIM_TEST_SCALE. */
export function scaled(runs: number): number {
  return Math.ceil(runs * scale * (shares.get(expect.getState().testPath) ?? 1));
}

/** A fixed seed that differs from test to test. QSIM_TEST_SEED changes them all. */
export function seedFor(name: string): number {
  const salt = process.env.QSIM_TEST_SEED ?? '';
  return createHash('sha256').update(`${salt} ${name}`).digest().readInt32LE();
}

/** Set by `npm run test:thorough`, which tries the cases and MPI jobs that `npm test` leaves out. */
export const IS_THOROUGH = Boolean(process.env.QSIM_TEST_THOROUGH);

/** For a test file that `npm run test:thorough` runs again, with all of its cases. */
export function takeQuickShare(): void {
  if (!IS_THOROUGH) takeShare(0.25);
}
