// Builds the native addon with as many of its optional parts as work, and records why if it cannot.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DeviceError } from '../errors.js';
import {
  forgetConfiguration,
  readFindings,
  runCmake,
  type Finding,
  type Part,
  type Watcher,
} from './cmake.js';
import {
  ADDON,
  BUILD_FOLDER,
  BUILD_LOG,
  PROBLEM_FILE,
  whyAddonIsMissing,
  withBuildCommand,
} from './products.js';
import { findToolchain, type Toolchain } from './toolchain.js';

export interface BuildOptions extends Watcher {
  /** Whether to go on without CUDA or MPI if the build fails with them. */
  readonly mayLeaveOut: boolean;
  /** Whether to look for the compilers and MPI again, though no setting has changed. */
  readonly looksAgain?: boolean;
}

const PARTS: readonly Part[] = ['CUDA', 'MPI'];
const COMPILER_OF: Record<Part, string> = { CUDA: 'nvcc', MPI: 'mpicxx' };

/** Resolves to a few lines on what was built. A `DeviceError` says why nothing was. */
export async function buildAddon(options: BuildOptions): Promise<string> {
  startRecord();
  const wanted = PARTS.filter(isWanted);
  const toolchain = findToolchain();
  if (Array.isArray(toolchain)) {
    const problems = toolchain.map(({ problem }) => problem).join('; ');
    const needed = toolchain.map(({ needed }) => needed).join('; and ');
    fail(`${problems}.`, `Install ${needed}. Then run:`);
  }
  if (options.looksAgain) forgetConfiguration();
  // The damaged file is newer than its sources, so it would pass for up to date.
  if (existsSync(ADDON) && whyAddonDoesNotLoad() !== undefined) {
    rmSync(BUILD_FOLDER, { recursive: true });
    startRecord();
  }

  const findings = await buildMost(toolchain, wanted, options);
  const loadProblem = whyAddonDoesNotLoad();
  if (loadProblem !== undefined) {
    fail(`what was built does not load: ${loadProblem}`, 'Mend that, then run:');
  }
  rmSync(PROBLEM_FILE, { force: true });
  const lines = PARTS.map((part) => {
    const finding = findings[part] === 'off' && wanted.includes(part) ? 'unusable' : findings[part];
    return `  ${part}: ${describeFinding(part, finding)}`;
  });
  return [`Built ${ADDON}`, ...lines].join('\n');
}

/** Tries with all the wanted parts, then without each, then without both. */
async function buildMost(
  toolchain: Toolchain,
  wanted: readonly Part[],
  options: BuildOptions,
): Promise<Record<Part, Finding>> {
  const attempt = async (parts: readonly Part[]) =>
    (await runCmake(toolchain, parts, options)) ? readFindings() : undefined;
  let findings = await attempt(wanted);
  if (findings) return findings;

  const found = readFindings();
  const suspects = wanted.filter((part) => !found || found[part] === 'built');
  const omissions = [...suspects.map((part) => [part]), ...(suspects.length > 1 ? [suspects] : [])];
  let logStart = 0;
  for (const omitted of options.mayLeaveOut ? omissions : []) {
    logStart = readFileSync(BUILD_LOG, 'utf8').length;
    findings = await attempt(wanted.filter((part) => !omitted.includes(part)));
    if (findings) return findings;
  }
  const turnOff = (part: Part) => `QSIM_BUILD_${part}=off`;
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

function isWanted(part: Part): boolean {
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

function describeFinding(part: Part, finding: Finding): string {
  switch (finding) {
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
