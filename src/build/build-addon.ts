// Builds the native addon with as many of its optional parts as work, and records why if it cannot.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DeviceError } from '../errors.js';
import {
  ADDON,
  BUILD_FOLDER,
  BUILD_LOG,
  PROBLEM_FILE,
  hasSources,
  whyAddonIsMissing,
  withBuildCommand,
} from '../platform/products.js';
import { forgetConfiguration, readPartStatuses, runCmake } from './cmake.js';
import type { OptionalPart, PartStatus, Watcher } from './cmake.js';
import { findLacks } from './toolchain.js';

export interface BuildOptions extends Watcher {
  /** Whether to go on without CUDA or MPI if the build fails with them. */
  readonly mayLeaveOut: boolean;
  /** Whether to look for the compilers and MPI again, though no setting has changed. */
  readonly looksAgain?: boolean;
}

const PARTS: readonly OptionalPart[] = ['CUDA', 'MPI'];
const COMPILER_OF: Record<OptionalPart, string> = { CUDA: 'nvcc', MPI: 'mpicxx' };

/** Resolves to a few lines on what was built. A `DeviceError` says why nothing was. */
export async function buildAddon(options: BuildOptions): Promise<string> {
  startRecord();
  const wanted = PARTS.filter(isWanted);
  const lacks = findLacks();
  if (lacks.length > 0) {
    const needed = lacks.map(([, program]) => program).join('; and ');
    fail(`${lacks.map(([problem]) => problem).join('; ')}.`, `Install ${needed}. Then run:`);
  }
  if (options.looksAgain) forgetConfiguration();
  // The damaged file is newer than its sources, so it would pass for up to date.
  if (existsSync(ADDON) && whyAddonDoesNotLoad() !== undefined) {
    rmSync(BUILD_FOLDER, { recursive: true });
    startRecord();
  }

  const statuses = await buildMost(wanted, options);
  const loadProblem = whyAddonDoesNotLoad();
  if (loadProblem !== undefined) {
    fail(`what was built does not load: ${loadProblem}`, 'Mend that, then run:');
  }
  rmSync(PROBLEM_FILE, { force: true });
  const lines = PARTS.map((part) => {
    const status = statuses[part] === 'off' && wanted.includes(part) ? 'unusable' : statuses[part];
    return `  ${part}: ${describeStatus(part, status)}`;
  });
  return [`Built ${ADDON}`, ...lines].join('\n');
}

/** Throws if this copy of qsim, or this system, can have no build at all. */
export function checkCanBuild(): void {
  if (process.platform !== 'linux') {
    throw new DeviceError(
      'the native addon builds only on Linux.\n  A release needs no build: it runs on WebAssembly here.',
    );
  }
  if (!hasSources()) {
    throw new DeviceError(
      "the copy of qsim in a wheel lacks the addon's sources.\n" +
        '  For another addon, install qsim with npm, build that, and name it in QSIM_COMMAND.',
    );
  }
}

/** Tries with all the wanted parts, then without each, then without both. */
async function buildMost(
  wanted: readonly OptionalPart[],
  options: BuildOptions,
): Promise<Record<OptionalPart, PartStatus>> {
  const attempt = async (parts: readonly OptionalPart[]) =>
    (await runCmake(parts, options)) ? readPartStatuses() : undefined;
  let statuses = await attempt(wanted);
  if (statuses) return statuses;

  const found = readPartStatuses();
  const suspects = wanted.filter((part) => !found || found[part] === 'built');
  const omissions = [...suspects.map((part) => [part]), ...(suspects.length > 1 ? [suspects] : [])];
  let logStart = 0;
  for (const omitted of options.mayLeaveOut ? omissions : []) {
    logStart = readFileSync(BUILD_LOG, 'utf8').length;
    statuses = await attempt(wanted.filter((part) => !omitted.includes(part)));
    if (statuses) return statuses;
  }
  const turnOff = (part: OptionalPart) => `QSIM_BUILD_${part}=off`;
  const firstError = /^.*\berror\b.*$/im.exec(readFileSync(BUILD_LOG, 'utf8').slice(logStart));
  return fail(
    `the build failed, and its log is ${BUILD_LOG}${firstError ? `\n    ${firstError[0]}` : ''}`,
    options.mayLeaveOut || suspects.length === 0
      ? 'Mend what the log reports, then run:'
      : `Mend what the log reports, or set ${suspects.map(turnOff).join(' or ')}. Then run:`,
  );
}

/** Starts a new log, and leaves word for the case that the build is killed. */
function startRecord(): void {
  try {
    mkdirSync(BUILD_FOLDER, { recursive: true });
    writeFileSync(BUILD_LOG, '');
    writeFileSync(PROBLEM_FILE, 'its build has not finished.\n  If it was stopped, run:');
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const problem = `cannot write to ${BUILD_FOLDER} (${code}).`;
    const advice = 'As a user who can, such as the one who installed qsim, run:';
    throw new DeviceError(withBuildCommand(problem, advice), { cause });
  }
}

function fail(problem: string, advice: string): never {
  writeFileSync(PROBLEM_FILE, `${problem}\n  ${advice}`);
  throw new DeviceError(`qsim's native addon was not built: ${whyAddonIsMissing()}`);
}

function isWanted(part: OptionalPart): boolean {
  const name = `QSIM_BUILD_${part}`;
  const value = process.env[name]?.toLowerCase() || 'auto';
  if (value !== 'auto' && value !== 'off') {
    fail(`${name} must be auto or off, not '${value}'.`, 'Change or unset it, then run:');
  }
  return value === 'auto';
}

/** Loads it in another process, which a damaged addon may crash. */
function whyAddonDoesNotLoad(): string | undefined {
  const script = 'try { require(process.argv[1]) } catch (error) { console.log(error.message) }';
  const { status, stdout } = spawnSync(process.execPath, ['-e', script, ADDON], {
    encoding: 'utf8',
  });
  return status === 0 ? stdout.trim() || undefined : 'it crashes Node';
}

function describeStatus(part: OptionalPart, status: PartStatus): string {
  switch (status) {
    case 'built':
      return 'included';
    case 'off':
      return `left out, because QSIM_BUILD_${part} is off`;
    case 'absent':
      return `left out, because no ${COMPILER_OF[part]} was found`;
    case 'unusable':
      return `left out, because ${COMPILER_OF[part]} could not build it; see ${BUILD_LOG}`;
  }
}
