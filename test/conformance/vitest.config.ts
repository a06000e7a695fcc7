// All the cases of the suites that `npm test` samples: npm run test:thorough.

import { mergeConfig } from 'vitest/config';
import { FROM_BUILD } from '../support/vitest-configs.js';

export default mergeConfig(FROM_BUILD, {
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
  },
});
