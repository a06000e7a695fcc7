import { readFileSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PROJECT_ROOT } from '../support/processes.js';

/** From the bottom up. Files at the top of native/ are below them all. */
const LAYERS = ['kernels', 'backend', 'cpu', 'gpu', 'batch', 'ranks', 'addon', 'wasm'];

const layerOf = (path: string) => LAYERS.indexOf(path.split('/')[0]);

const includes = readdirSync(`${PROJECT_ROOT}native`, { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.\w+$/.test(file))
  .flatMap((file) => {
    const lines = readFileSync(`${PROJECT_ROOT}native/${file}`, 'utf8');
    return Array.from(lines.matchAll(/^#include ["<](.+)[">]/gm), ([, header]) => ({
      file,
      header,
    }));
  });

it('native code includes from its own layer and those below, by paths from the top', () => {
  expect(new Set(includes.map(({ file }) => LAYERS[layerOf(file)] ?? file))).toEqual(
    new Set([...LAYERS, 'failure.hpp']),
  );
  const isWrong = ({ file, header }: (typeof includes)[number]) =>
    layerOf(header) > layerOf(file) || header.startsWith('.');
  expect(includes.filter(isWrong)).toEqual([]);
});

it.each([
  ['napi.h', /^addon\//],
  ['mpi.h', /^ranks\/mpi_library\.cpp$/],
  ['cuda_runtime.h', /\.cuh?$/],
])('%s is included only by %s', (header, allowed) => {
  const files = includes.filter((include) => include.header === header).map(({ file }) => file);
  expect(files).not.toEqual([]);
  for (const file of files) expect(file).toMatch(allowed);
});
