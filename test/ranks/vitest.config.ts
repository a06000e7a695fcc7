// What each rank of a conformance job runs. run-conformance.ts starts the job.

import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/ranks/conformance.rank.ts'],
    // The process that the launcher started must be the one that joins.
    pool: 'threads',
    cache: false,
    testTimeout: 600_000,
    unstubEnvs: true,
  },
});
