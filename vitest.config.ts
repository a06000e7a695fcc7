import { defineConfig, mergeConfig } from 'vitest/config';
import { FROM_BUILD, FROM_SOURCE } from './test/support/vitest-configs.js';

const GPU_TESTS = 'test/**/*.gpu.test.ts';
/** These change nothing in their process, so they can share one that is loaded and warm. */
const PURE_TESTS = 'test/{benchmarks,circuit,draw,plan,qasm}/*.test.ts';

const config = defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'cpu',
          include: ['test/**/*.test.ts'],
          exclude: [GPU_TESTS, PURE_TESTS],
          sequence: { groupOrder: 0 },
        },
      },
      {
        extends: true,
        test: { name: 'pure', include: [PURE_TESTS], isolate: false, sequence: { groupOrder: 0 } },
      },
      {
        extends: true,
        // One file at a time, after all the others, so that each has the GPU's memory to itself.
        test: {
          name: 'gpu',
          include: [GPU_TESTS],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});

// By itself vitest takes src/, so that an edit needs no build.
export default mergeConfig(process.env.QSIM_TEST_BUILT ? FROM_BUILD : FROM_SOURCE, config);
