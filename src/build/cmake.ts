// Runs CMake on the package, and keeps its output in the log.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { BUILD_FOLDER, BUILD_LOG, PACKAGE_ROOT } from './products.js';
import type { Toolchain } from './toolchain.js';

/** The optional parts of the build. */
export type Part = 'CUDA' | 'MPI';
/** What CMake made of a part. `unusable` is a compiler that is there, but failed CMake's trial. */
export type Finding = 'built' | 'off' | 'absent' | 'unusable';

export interface Watcher {
  readonly signal?: AbortSignal;
  /** Gets all that goes to the log. */
  readonly onOutput?: (text: string) => void;
}

const CACHE = `${BUILD_FOLDER}/CMakeCache.txt`;
/** What the build folder was last configured for. */
const SETTINGS_FILE = `${BUILD_FOLDER}/settings.json`;
/** Variables that CMake reads only when it has no cache. */
const CACHED_VARIABLES = /^(CXXFLAGS|LDFLAGS|CUDA(CXX|ARCHS|FLAGS|HOSTCXX)|MPI_HOME|CMAKE_.*)$/;

/** Makes the next build look for its compilers and MPI again. What was compiled is kept. */
export function forgetConfiguration(): void {
  rmSync(SETTINGS_FILE, { force: true });
}

/** Builds with those of `parts` that CMake finds. Resolves to whether it succeeded. */
export async function runCmake(
  { compiler, generator }: Toolchain,
  parts: readonly Part[],
  watcher: Watcher,
): Promise<boolean> {
  const cmake = (words: string[]) => runLogged(words, { ...process.env, CXX: compiler }, watcher);
  const configure = [
    ...['-S', PACKAGE_ROOT, '-B', BUILD_FOLDER, '-G', generator],
    `-DQSIM_NODE=${process.execPath}`,
    `-DQSIM_CUDA=${parts.includes('CUDA')}`,
    `-DQSIM_MPI=${parts.includes('MPI')}`,
    `-DQSIM_CHECKING=${existsSync(`${PACKAGE_ROOT}test/native`)}`,
  ];
  const variables = Object.entries(process.env).filter(([name]) => CACHED_VARIABLES.test(name));
  const settings = JSON.stringify([configure, compiler, variables.sort()]);
  if (!existsSync(SETTINGS_FILE) || readFileSync(SETTINGS_FILE, 'utf8') !== settings) {
    forgetConfiguration();
    rmSync(CACHE, { force: true });
    if (!(await cmake(configure))) return false;
    writeFileSync(SETTINGS_FILE, settings);
  }
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(availableParallelism());
  return cmake(['--build', BUILD_FOLDER, '--parallel', jobs]);
}

/** What the last configuration found, if it succeeded. */
export function readFindings(): Record<Part, Finding> | undefined {
  if (!existsSync(SETTINGS_FILE)) return undefined;
  return JSON.parse(readFileSync(`${BUILD_FOLDER}/findings.json`, 'utf8')) as Record<Part, Finding>;
}

async function runLogged(
  words: string[],
  env: NodeJS.ProcessEnv,
  { signal, onOutput }: Watcher,
): Promise<boolean> {
  const log = (text: string) => {
    appendFileSync(BUILD_LOG, text);
    onOutput?.(text);
  };
  log(`cmake ${words.join(' ')}\n`);
  const child = spawn('cmake', words, { env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', log);
  await once(child, 'close');
  signal?.throwIfAborted();
  return child.exitCode === 0;
}
