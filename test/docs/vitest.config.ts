import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/docs/*.docs.ts'],
    // Only a guard against hangs.
    testTimeout: 600_000,
  },
});
