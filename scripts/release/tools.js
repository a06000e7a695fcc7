// The compilers that a release needs, fetched from conda-forge once and kept.

import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '../npm.js';

/** Holds the tools, and what they have compiled. */
export const CACHE = resolve(
  process.env.QSIM_RELEASE_CACHE || `${PACKAGE_ROOT}node_modules/.cache/qsim`,
);
export const MODULES = `${PACKAGE_ROOT}node_modules`;

/**
 * Runs a program with its output on stderr, and throws if it fails.
 * @param {readonly string[]} command
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 */
export function call([program, ...words], options = {}) {
  try {
    execFileSync(program, words, { stdio: ['ignore', 2, 2], ...options });
  } catch (cause) {
    if (/** @type {NodeJS.ErrnoException} */ (cause).code !== 'ENOENT') throw cause;
    throw new Error(`${program} was not found. Install it, and put it on the PATH.`, { cause });
  }
}

/**
 * The folder of an environment that has these packages.
 * @param {string} name
 * @param {readonly string[]} packages
 */
export function environmentWith(name, packages) {
  const folder = join(CACHE, name);
  const mark = join(folder, `.has ${packages.join(' ')}`);
  if (!existsSync(mark)) {
    rmSync(folder, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    call(['micromamba', 'create', '--yes', '--quiet', '--prefix', folder, ...channel, ...packages]);
    writeFileSync(mark, '');
  }
  return folder;
}

/**
 * Builds the CMake target `qsim` with an environment's tools, and gives the folder that it is in.
 * @param {string} tools
 * @param {Record<string, string>} definitions
 */
export function buildWith(tools, definitions) {
  const folder = `${tools}-build`;
  const env = {
    HOME: process.env.HOME,
    PATH: [join(tools, 'bin'), process.env.PATH].join(delimiter),
  };
  const all = { CMAKE_BUILD_TYPE: 'Release', QSIM_MPI: 'OFF', ...definitions };
  const flags = Object.entries(all).map(([name, value]) => `-D${name}=${value}`);
  call(['cmake', '--log-level=WARNING', '-S', PACKAGE_ROOT, '-B', folder, ...flags], { env });
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(availableParallelism());
  call(['cmake', '--build', folder, '--target', 'qsim', '--parallel', jobs], { env });
  return folder;
}
