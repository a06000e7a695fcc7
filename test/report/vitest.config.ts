// The tests in a browser: npm run test:browser.

import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The times only guard against hangs.
  test: { include: ['test/report/*.browser.ts'], testTimeout: 600_000, hookTimeout: 120_000 },
});
