import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const GPU_TESTS = 'test/**/*.gpu.test.ts';

export default defineConfig({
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
