import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/install/*.install.ts'],
    globalSetup: 'test/install/sources.ts',
    // Only a guard against hangs.
    testTimeout: 1_200_000,
    maxWorkers: 2,
  },
});
