// The tests of the WebAssembly build: npm run test:wasm.

import { mergeConfig } from 'vitest/config';
import { FROM_BUILD } from '../support/vitest-configs.js';

export default mergeConfig(FROM_BUILD, {
  test: { include: ['test/wasm/*.wasm.ts'] },
});
