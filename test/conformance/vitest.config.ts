// All the cases of the suites that `npm test` samples: npm run test:thorough.

import { mergeConfig } from 'vitest/config';
import { BUILT_SOURCE } from '../support/built-source.js';

export default mergeConfig(BUILT_SOURCE, {
  test: {
    include: [
      'test/conformance/*.test.ts',
      'test/devices/faults.test.ts',
      'test/qasm/control-flow.test.ts',
      'test/ranks/{conformance,launchers}.test.ts',
      'test/serve/serve.test.ts',
    ],
    exclude: ['**/*.gpu.test.ts'],
    env: { QSIM_TEST_THOROUGH: '1' },
    // The times only guard against hangs.
    testTimeout: 600_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    unstubEnvs: true,
    restoreMocks: true,
  },
});
