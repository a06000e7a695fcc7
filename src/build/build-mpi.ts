// Builds MPI's part alone. It is one file, which needs nothing but mpicxx.

import { spawnSync } from 'node:child_process';
import { mkdirSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { DeviceError, messageOf } from '../errors.js';
import { loadAddon } from '../platform/addon.js';
import { MPI_LIBRARY, PACKAGE_ROOT } from '../platform/products.js';

/** Gives a line on what was built. */
export function buildMpi(): string {
  // Without an addon, there is nothing for it to be a part of.
  loadAddon();
  try {
    mkdirSync(dirname(MPI_LIBRARY), { recursive: true });
  } catch (cause) {
    throw new DeviceError(
      `cannot write MPI's part: ${messageOf(cause)}.\n  Run this as the user who installed qsim.`,
      { cause },
    );
  }
  // A job that is running keeps the file that it has loaded.
  const partial = `${MPI_LIBRARY}.${process.pid}`;
  const flags = ['-std=c++17', '-O2', '-shared', '-fPIC', '-fvisibility=hidden', '-Inative'];
  const { error, status, stderr } = spawnSync(
    'mpicxx',
    [
      ...flags,
      '-DOMPI_SKIP_MPICXX',
      '-DMPICH_SKIP_MPICXX',
      'native/ranks/mpi_library.cpp',
      '-ldl',
      '-o',
      partial,
    ],
    { cwd: PACKAGE_ROOT, encoding: 'utf8' },
  );
  if (error) {
    throw new DeviceError(
      'no mpicxx was found.\n  Install MPI with its headers, and put its mpicxx first on the PATH.',
      { cause: error },
    );
  }
  if (status !== 0)
    throw new DeviceError(
      `mpicxx could not build MPI's part. Mend what it reports:\n${stderr.trim()}`,
    );
  renameSync(partial, MPI_LIBRARY);
  return `Built ${MPI_LIBRARY}`;
}
