// The tests of what `npm run release` has made: npm run test:release.

import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The times only guard against hangs.
  test: {
    include: ['test/release/*.release.ts'],
    testTimeout: 900_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
  },
});
