// A setting for the long suites, which follow a build: they import dist/ in place of src/. Modules that
// vitest has transformed call one another through getters, which slows the planner.

import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const DIST = fileURLToPath(new URL('../../dist/', import.meta.url));

export const BUILT_SOURCE = defineConfig({
  resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: DIST }] },
  test: { server: { deps: { external: [DIST] } } },
});
