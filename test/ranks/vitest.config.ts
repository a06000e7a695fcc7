// What each rank of a conformance job runs. run-conformance.ts starts the job.

import { mergeConfig } from 'vitest/config';
import { BUILT_SOURCE } from '../support/built-source.js';

export default mergeConfig(BUILT_SOURCE, {
  test: {
    include: ['test/ranks/conformance.rank.ts'],
    // The process that the launcher started must be the one that joins.
    pool: 'threads',
    cache: false,
    testTimeout: 600_000,
    unstubEnvs: true,
  },
});
