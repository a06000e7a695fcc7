import { defineConfig, mergeConfig } from 'vitest/config';
import { FROM_BUILD, FROM_SOURCE } from './test/support/vitest-configs.js';

const GPU_TESTS = 'test/**/*.gpu.test.ts';
/**
 * These share a process that is loaded and warm. A file that uses pretend GPUs in its own process, or
 * changes its folder or flags, must not be among them.
 */
const SHARING_TESTS = [
  'test/*.test.ts',
  'test/{benchmarks,circuit,draw,hardening,plan,qasm}/!(*.gpu).test.ts',
  'test/{cli,run,statevec}/!(checkpoint|devices|monitor).test.ts',
  'test/conformance/{avx*,portable,reference}.test.ts',
  'test/devices/{choose-placement,host,network,options,swap}.test.ts',
];

const config = defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'cpu',
          include: ['test/**/*.test.ts'],
          exclude: [GPU_TESTS, ...SHARING_TESTS],
          sequence: { groupOrder: 0 },
        },
      },
      {
        extends: true,
        test: {
          name: 'sharing',
          include: SHARING_TESTS,
          isolate: false,
          setupFiles: 'test/support/fresh-start.ts',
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
export default mergeConfig(process.env.QSIM_TEST_BUILT ? FROM_BUILD : FROM_SOURCE, config);
