// Makes dist/wasm/: the WebAssembly build as one module, and the library for browsers.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { minifySync } from 'rolldown/utils';
import { PACKAGE_ROOT } from '../npm.js';
import { MODULES, buildWith, environmentWith } from './tools.js';

const EMSCRIPTEN = '4.0.9';
const OUT = `${PACKAGE_ROOT}dist/wasm`;

/** Gives the folders of the products and of Emscripten. */
export function compileWasm() {
  const tools = environmentWith('wasm', [`emscripten=${EMSCRIPTEN}`]);
  const emscripten = join(tools, `lib/emscripten-${EMSCRIPTEN}`);
  const folder = buildWith(tools, {
    CMAKE_TOOLCHAIN_FILE: join(emscripten, 'cmake/Modules/Platform/Emscripten.cmake'),
    CMAKE_JS_INC: `${MODULES}/emnapi/include/node;${MODULES}/node-addon-api`,
    CMAKE_CXX_FLAGS: `-ffile-prefix-map=${PACKAGE_ROOT}=`,
    QSIM_CUDA: 'OFF',
    QSIM_EMNAPI: `${MODULES}/emnapi`,
  });
  return { folder, emscripten };
}

export async function buildWasm() {
  const { folder, emscripten } = compileWasm();
  mkdirSync(OUT, { recursive: true });
  await packModule(folder);
  await bundleForBrowsers();
  const licences = [join(emscripten, 'LICENSE'), `${MODULES}/emnapi/LICENSE`];
  writeFileSync(`${OUT}/LICENSES.txt`, licences.map((file) => readFileSync(file)).join('\n\n'));
}

/**
 * The binary and the threads' script are strings in it, so no bundler has to find another file.
 * @param {string} folder
 */
async function packModule(folder) {
  const glue = join(folder, 'qsim.cjs');
  const binary = readFileSync(join(folder, 'qsim.wasm'), 'base64');
  const threadScript = minifySync('thread.js', readFileSync(glue, 'utf8')).code;
  const input = join(folder, 'entry.mjs');
  writeFileSync(
    input,
    `export { createContext } from '@emnapi/runtime';
     export { default as createModule } from './qsim.cjs';
     export const binary = '${binary}', threadScript = ${JSON.stringify(threadScript)};`,
  );
  await build({
    input,
    resolve: { modules: [MODULES] },
    output: { file: `${OUT}/qsim.cjs`, format: 'cjs', esModule: false, minify: true },
  });
}

/** One file, since a worker that is not a module can load no other. */
async function bundleForBrowsers() {
  const browser = `${PACKAGE_ROOT}src/platform/browser.ts`;
  await build({
    input: `${PACKAGE_ROOT}src/index.ts`,
    cwd: PACKAGE_ROOT,
    platform: 'browser',
    external: ['mathjs'],
    plugins: [
      {
        name: 'browser platform',
        resolveId: (name, importer) =>
          importer?.includes('src/platform/') && /^\.\/(system|launcher)\.js$/.test(name)
            ? browser
            : null,
      },
    ],
    output: { file: `${OUT}/browser.js`, codeSplitting: false, comments: false },
  });
}
