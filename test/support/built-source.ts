// Makes tests that follow a build import dist/ in place of src/. That saves transforming the modules,
// after which they would also call one another through slow getters.

import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const DIST = fileURLToPath(new URL('../../dist/', import.meta.url));

export const BUILT_SOURCE = defineConfig({
  resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: DIST }] },
  test: { server: { deps: { external: [DIST] } } },
});
