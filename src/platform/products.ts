// Where the native build puts what it makes, and what to tell a user who finds it missing.

import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BUILD_FOLDER = `${PACKAGE_ROOT}build`;
export const ADDON = `${BUILD_FOLDER}/Release/qsim.node`;
export const MPI_LIBRARY = `${BUILD_FOLDER}/Release/qsim_mpi.so`;
export const WASM_MODULE = `${PACKAGE_ROOT}dist/wasm/qsim.cjs`;
export const BUILD_LOG = `${BUILD_FOLDER}/build.log`;
/** Why the last build made no addon. A build that succeeds removes it. */
export const PROBLEM_FILE = `${BUILD_FOLDER}/problem.txt`;

/** The copy in a wheel has none. */
export function hasSources(): boolean {
  return existsSync(`${PACKAGE_ROOT}CMakeLists.txt`);
}

export function readManifest() {
  return JSON.parse(readFileSync(`${PACKAGE_ROOT}package.json`, 'utf8')) as {
    version: string;
    optionalDependencies?: Record<string, string>;
  };
}

/** `qsim build` by its path, which finds this copy from any folder, however it was installed. */
export const BUILD_COMMAND = `node ${quoteForShell(`${PACKAGE_ROOT}bin/qsim.js`)} build`;

/** Ends a message with the command, on a line of its own. `advice` leads up to it. */
export function withBuildCommand(problem: string, advice: string): string {
  return `${problem}\n  ${advice}\n    ${BUILD_COMMAND}`;
}

/** The cause of there being no addon, and the remedy. */
export function whyAddonIsMissing(): string {
  // The package may have been moved since, so the file does not hold the command.
  if (existsSync(PROBLEM_FILE))
    return `${readFileSync(PROBLEM_FILE, 'utf8')}\n    ${BUILD_COMMAND}`;
  return withBuildCommand(
    "it was never built, as happens when npm's install scripts are turned off.",
    'To build it, run:',
  );
}

function quoteForShell(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
