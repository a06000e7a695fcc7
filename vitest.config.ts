import { availableParallelism } from 'node:os';
import { defineConfig, mergeConfig } from 'vitest/config';
import { BUILT_SOURCE } from './test/support/built-source.js';

const GPU_TESTS = 'test/**/*.gpu.test.ts';

const config = defineConfig({
  test: {
    // Only a guard against hangs: no test depends on how long it takes.
    testTimeout: 600_000,
    hookTimeout: 120_000,
    // By default one core is left free, which of two is half.
    maxWorkers: availableParallelism(),
    unstubEnvs: true,
    restoreMocks: true,
    projects: [
      {
        extends: true,
        test: {
          name: 'cpu',
          include: ['test/**/*.test.ts'],
          exclude: [GPU_TESTS],
          sequence: { groupOrder: 0 },
        },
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
export default process.env.QSIM_TEST_BUILT ? mergeConfig(BUILT_SOURCE, config) : config;
