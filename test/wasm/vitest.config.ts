// The tests of the WebAssembly build: npm run test:wasm.

import { mergeConfig } from 'vitest/config';
import { BUILT_SOURCE } from '../support/built-source.js';

export default mergeConfig(BUILT_SOURCE, {
  // The times only guard against hangs.
  test: {
    include: ['test/wasm/*.wasm.ts'],
    testTimeout: 600_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    unstubEnvs: true,
    restoreMocks: true,
  },
});
