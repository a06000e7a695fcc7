// What each rank of a conformance job runs. run-conformance.ts starts the job.

import { mergeConfig } from 'vitest/config';
import { FROM_BUILD } from '../support/vitest-configs.js';

export default mergeConfig(FROM_BUILD, {
  test: {
    include: ['test/ranks/conformance.rank.ts'],
    // The process that the launcher started must be the one that joins.
    pool: 'threads',
    cache: false,
  },
});
