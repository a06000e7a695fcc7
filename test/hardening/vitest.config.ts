// The checks that are too slow for `npm test`.

import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/hardening/*.slow.ts'],
    // Only guards against hangs.
    testTimeout: 600_000,
    hookTimeout: 1_200_000,
    maxConcurrency: 2,
  },
});
