// Looks for the native addon: the one that QSIM_ADDON names, the one built here, or a prebuilt one.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { DeviceError, messageOf } from '../errors.js';
import type { Addon, AddonSearch } from './native.js';
import { ADDON, BUILD_COMMAND, BUILD_FOLDER, hasSources, readManifest } from './products.js';
import { whyAddonIsMissing, withBuildCommand } from './products.js';

const require = createRequire(import.meta.url);

const PLATFORM = `${process.platform}-${process.arch}`;
const PREBUILT = `@qsimjs/${PLATFORM}`;
/** The reason that native/gpu/no_gpu_runtime.cpp gives. */
const WITHOUT_CUDA = 'qsim was built without CUDA';

let last: { other: string | undefined; search: AddonSearch } | undefined;

/** Throws only if QSIM_ADDON is wrong, since nothing may stand in for that. */
export function findAddon(): AddonSearch {
  const other = process.env.QSIM_ADDON;
  if (!last || last.other !== other)
    last = { other, search: other ? { addon: loadNamed(other) } : search() };
  return last.search;
}

/** The path of the release's addon for this platform, or why there is none. */
function findPrebuilt(): { path: string } | { lack: string } | undefined {
  const version = readManifest().optionalDependencies?.[PREBUILT];
  // Only a release names the package. Elsewhere one of that name may be anybody's.
  if (version === undefined) return undefined;
  try {
    const found = (require(`${PREBUILT}/package.json`) as { version: string }).version;
    return found === version
      ? { path: require.resolve(PREBUILT) }
      : { lack: `${PREBUILT} has the version ${found}, and not ${version}.` };
  } catch {
    return { lack: `the package ${PREBUILT} is not installed.` };
  }
}

/** Adds the remedy to CUDA's reason for not starting. */
export function adviseOnCuda(reason: string, isAbsent: boolean) {
  if (reason !== WITHOUT_CUDA) {
    const unavailable = reason.replace('`qsim build`', `\`${BUILD_COMMAND}\``);
    return { unavailable, isFaulty: !isAbsent };
  }
  const unavailable = `${reason}; run \`${BUILD_COMMAND}\` with nvcc 12.1 or later on the PATH`;
  return { unavailable, isFaulty: existsSync('/dev/nvidiactl') };
}

function loadNamed(path: string): Addon {
  try {
    return require(resolve(path)) as Addon;
  } catch (cause) {
    const problem = `QSIM_ADDON names ${path}, which does not load: ${firstLineOf(cause)}`;
    throw new DeviceError(`${problem}\n  Name a build of the addon, or unset it.`, { cause });
  }
}

function search(): AddonSearch {
  const fail = (problem: string, isExpected: boolean, cause?: unknown) => ({
    error: new DeviceError(`qsim's native addon ${problem}`, { cause }),
    isExpected,
  });
  if (process.platform !== 'linux')
    return fail('is only for Linux.\n  Install a release, which runs on WebAssembly here.', false);
  const found = existsSync(ADDON) ? { path: ADDON } : findPrebuilt();
  if (!found && !hasSources())
    return fail(
      'is not in this wheel, which is for any platform.\n  Install the one for Linux.',
      false,
    );
  if (!found) return fail(`is missing: ${whyAddonIsMissing()}`, existsSync(BUILD_FOLDER));
  if ('lack' in found) {
    const tarball = `qsimjs-${PLATFORM}-${readManifest().version}.tgz`;
    const advice = `Add ${tarball} with npm install --save-optional. Or compile the addon with:`;
    return fail(withBuildCommand(`is missing: ${found.lack}`, advice), true);
  }
  try {
    return { addon: require(found.path) as Addon };
  } catch (cause) {
    const advice = 'To build it for this machine, run:';
    return fail(withBuildCommand(`does not load: ${firstLineOf(cause)}`, advice), true, cause);
  }
}

function firstLineOf(error: unknown): string {
  return messageOf(error).split('\n')[0];
}
