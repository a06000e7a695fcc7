// What the configurations of the several test commands have in common.

import { fileURLToPath } from 'node:url';
import { defineConfig, mergeConfig } from 'vitest/config';

const DIST = fileURLToPath(new URL('../../dist/', import.meta.url));

export const FROM_SOURCE = defineConfig({
  test: {
    // Only guards against hangs: no test depends on how long it takes.
    testTimeout: 600_000,
    hookTimeout: 120_000,
    // By default one core is left free, which of two is half.
    maxWorkers: '100%',
    unstubEnvs: true,
    restoreMocks: true,
  },
});

/**
 * Imports dist/ in place of src/. That saves transforming the modules, after which they would also
 * call one another through slow getters.
 */
export const FROM_BUILD = mergeConfig(FROM_SOURCE, {
  resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: DIST }] },
  test: { server: { deps: { external: [DIST] } } },
});
