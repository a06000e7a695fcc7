// The release's wheels. Each carries the command line, and those for Linux an addon too.

import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { PACKAGE_ROOT } from '../npm.js';
import { MANIFEST, dependenciesOn, writeManifest } from './tarballs.js';
import { call, environmentWith } from './tools.js';

/** All that the command line reads, and the sources of MPI's part. */
const CARRIED = [
  'LICENSE',
  'bin/qsim.js',
  'dist/cli/main.js',
  'dist/bundle',
  'dist/wasm/qsim.cjs',
  'dist/wasm/LICENSES.txt',
  'native/ranks/mpi_library.cpp',
  'native/ranks/mpi_library.hpp',
  'node_modules/@exodus/bytes/LICENSE',
  ...[
    'package.json',
    'LICENSE',
    'NOTICE',
    'lib/browser/math.js',
    'lib/browser/math.js.LICENSE.txt',
    'lib/browser/package.json',
  ].map((file) => `node_modules/mathjs/${file}`),
  ...['package.json', 'LICENSE', 'papaparse.js'].map((file) => `node_modules/papaparse/${file}`),
];

/**
 * @param {string} folder Where to lay it out.
 * @param {string} destination
 * @param {{ name: string, folder: string, processor: string }} [addon] Without one, it is for any platform.
 */
export function buildWheel(folder, destination, addon) {
  const tools = environmentWith('python', ['python=3.12', 'hatchling', 'wheel']);
  const filter = (/** @type {string} */ path) => basename(path) !== '__pycache__';
  for (const name of ['pyproject.toml', 'qsimjs'])
    cpSync(`${PACKAGE_ROOT}python/${name}`, join(folder, name), { recursive: true, filter });
  const carried = join(folder, 'qsimjs/_qsim');
  for (const path of CARRIED) cpSync(PACKAGE_ROOT + path, join(carried, path), { recursive: true });
  if (addon) cpSync(addon.folder, join(carried, 'node_modules', addon.name), { recursive: true });
  const { name, version, type } = MANIFEST;
  writeManifest(carried, {
    name,
    version,
    type,
    optionalDependencies: dependenciesOn(addon ? [addon.name] : []),
  });

  const [python, out] = [join(tools, 'bin/python'), join(folder, 'out')];
  mkdirSync(out);
  call([python, '-m', 'hatchling', 'build', '--target', 'wheel', '--directory', out], {
    cwd: folder,
  });
  if (addon) {
    const tag = `manylinux_2_28_${addon.processor}`;
    call([python, '-m', 'wheel', 'tags', '--remove', '--platform-tag', tag, ...readdirSync(out)], {
      cwd: out,
    });
  }
  cpSync(out, destination, { recursive: true });
}
