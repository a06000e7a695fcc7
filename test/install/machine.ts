// A user's machine: an empty folder, and a PATH from which programs can be taken away.

import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import type { Place } from './shell.js';

export const CUDA_PROGRAMS = /^nvcc$/;
/** CMake also asks pkg-config for MPI. */
export const MPI_PROGRAMS = /^mpi|pkg-?conf/;

/** Folders that CMake searches even when they are not on the PATH. */
const USUAL_FOLDERS = ['/bin', '/usr/bin', '/usr/local/bin', '/usr/local/cuda/bin'];
/** Hides those folders. It also turns the optimiser off, which `npm test` has already tried. */
const TOOLCHAIN = `set(CMAKE_IGNORE_PATH ${USUAL_FOLDERS.join(' ')})
set(CMAKE_BUILD_TYPE None)
`;
const REAL_FOLDERS = (process.env.PATH ?? '')
  .split(':')
  .filter((folder) => !folder.includes('node_modules') && existsSync(folder));

/** The real programs by name. Of two with one name, the first on the PATH wins. */
export const PROGRAMS: ReadonlyMap<string, string> = new Map(
  REAL_FOLDERS.toReversed()
    .flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)] as const))
    .filter(([name]) => name !== 'qsim'),
);

/** What npm tells its scripts, and what would steer the build. */
const UNINHERITED = /^(npm_(?!config_)|npm_config_.*prefix$|QSIM_|CMAKE_|CUDA|MPI_|CXX)/;

/** It starts with neither CUDA nor MPI. */
export class Machine implements Place {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  private readonly home: string;

  constructor(folderName = 'project', scratch = inject('sources').scratch) {
    this.home = mkdtempSync(join(scratch, 'machine-'));
    this.cwd = this.path(folderName);
    for (const folder of [this.cwd, this.path('bin')]) mkdirSync(folder);
    this.restore(/./);
    this.hide(CUDA_PROGRAMS);
    this.hide(MPI_PROGRAMS);
    writeFileSync(this.path('toolchain.cmake'), TOOLCHAIN);
    const inherited = Object.entries(process.env).filter(([name]) => !UNINHERITED.test(name));
    this.env = {
      ...Object.fromEntries(inherited),
      PATH: `${this.path('global/bin')}:${this.path('bin')}`,
      npm_config_prefix: this.path('global'),
      npm_config_prefer_offline: 'true',
      npm_config_audit: 'false',
      CMAKE_TOOLCHAIN_FILE: this.path('toolchain.cmake'),
      // The installs share what any of them has compiled.
      ...(PROGRAMS.has('ccache') && { CMAKE_CXX_COMPILER_LAUNCHER: 'ccache' }),
      CCACHE_DIR: process.env.CCACHE_DIR ?? join(scratch, 'ccache'),
      CCACHE_BASEDIR: scratch,
    };
    mkdirSync(this.path('global/lib'), { recursive: true });
  }

  /** A path beside the project's folder. */
  path(name: string): string {
    return join(this.home, name);
  }

  hide(names: RegExp): void {
    for (const name of readdirSync(this.path('bin'))) {
      if (names.test(name)) rmSync(this.path(`bin/${name}`));
    }
  }

  /** Brings back the real programs, as installing them would. */
  restore(names: RegExp): void {
    this.hide(names);
    for (const [name, path] of PROGRAMS) {
      if (names.test(name)) symlinkSync(path, this.path(`bin/${name}`));
    }
  }

  /** Puts a shell script in a program's place. In it, `real` runs the program as it was called. */
  replace(name: string, script: string): void {
    const path = this.path(`bin/${name}`);
    const real = script.replace(/\breal\b/g, `exec '${PROGRAMS.get(name)}' "$@"`);
    rmSync(path, { force: true });
    writeFileSync(path, `#!/bin/sh\n${real}\n`, { mode: 0o755 });
  }
}
