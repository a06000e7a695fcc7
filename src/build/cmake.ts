// Runs cmake-js on the package, and keeps its output in the log.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { BUILD_FOLDER, BUILD_LOG, PACKAGE_ROOT } from '../platform/products.js';

/** The optional parts of the build. */
export type OptionalPart = 'CUDA' | 'MPI';
/** What CMake made of a part. `unusable` is a compiler that is there, but failed CMake's trial. */
export type PartStatus = 'built' | 'off' | 'absent' | 'unusable';

export interface Watcher {
  readonly signal?: AbortSignal;
  /** Gets all that goes to the log. */
  readonly onOutput?: (text: string) => void;
}

const CACHE = `${BUILD_FOLDER}/CMakeCache.txt`;
/** What the build folder was last configured for. */
const SETTINGS_FILE = `${BUILD_FOLDER}/settings.json`;
/** Variables that CMake reads only when it has no cache. */
const CACHED_VARIABLES = /^(CXX|CXXFLAGS|LDFLAGS|CUDA(CXX|ARCHS|FLAGS|HOSTCXX)|MPI_HOME|CMAKE_.*)$/;

/** Makes the next build look for its compilers and MPI again. What was compiled is kept. */
export function forgetConfiguration(): void {
  rmSync(SETTINGS_FILE, { force: true });
}

/** Builds with those of `parts` that CMake finds. Resolves to whether it succeeded. */
export async function runCmake(parts: readonly OptionalPart[], watcher: Watcher): Promise<boolean> {
  const configure = [
    'configure',
    `--CDQSIM_CUDA=${parts.includes('CUDA')}`,
    `--CDQSIM_MPI=${parts.includes('MPI')}`,
    `--CDQSIM_CHECKING=${existsSync(`${PACKAGE_ROOT}test/native`)}`,
  ];
  const variables = Object.entries(process.env).filter(([name]) => CACHED_VARIABLES.test(name));
  const settings = JSON.stringify([configure, PACKAGE_ROOT, variables.sort()]);
  if (!existsSync(SETTINGS_FILE) || readFileSync(SETTINGS_FILE, 'utf8') !== settings) {
    forgetConfiguration();
    rmSync(CACHE, { force: true });
    if (!(await cmakeJs(configure, watcher))) return false;
    writeFileSync(SETTINGS_FILE, settings);
  }
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(availableParallelism());
  return cmakeJs(['build', '--parallel', jobs], watcher);
}

/** What the last configuration found, if it succeeded. */
export function readPartStatuses(): Record<OptionalPart, PartStatus> | undefined {
  if (!existsSync(SETTINGS_FILE)) return undefined;
  return JSON.parse(readFileSync(`${BUILD_FOLDER}/parts.json`, 'utf8')) as Record<
    OptionalPart,
    PartStatus
  >;
}

async function cmakeJs(words: string[], { signal, onOutput }: Watcher): Promise<boolean> {
  const log = (text: string) => {
    appendFileSync(BUILD_LOG, text);
    onOutput?.(text);
  };
  const program = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const child = spawn(process.execPath, [program, ...words], {
    cwd: PACKAGE_ROOT,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', log);
  await once(child, 'close');
  signal?.throwIfAborted();
  return child.exitCode === 0;
}
