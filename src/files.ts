// What goes wrong with the files that users name, in their words.

import { constants } from 'node:fs';
import { access, realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ArgumentError, DeviceError } from './errors.js';

/** The faults of the path. Any other is the disk's. */
const BAD_PATHS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder, not a file',
  ENOTDIR: 'part of the path is not a folder',
  ENAMETOOLONG: 'the name is too long',
  ELOOP: 'its links go round in a circle',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
};
const FULL_DISKS: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would be larger than is allowed',
};

/** Why a file could not be used, as a clause. */
export function describeFileError(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return BAD_PATHS[code] ?? FULL_DISKS[code] ?? message;
}

/** The error that a user should see for one of the system's. Any other is returned as it is. */
export function explainFileError(error: unknown, action: 'save' | 'load', path: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  const message = `cannot ${action} ${path}: ${describeFileError(error)}.`;
  if (code in BAD_PATHS) return new ArgumentError(message, { cause: error });
  const remedy =
    code in FULL_DISKS ? '\n  Make room, or save elsewhere. An earlier file is unchanged.' : '';
  return new DeviceError(message + remedy, { cause: error });
}

export interface Destination {
  /** The file that the path leads to, and its mode if it exists. */
  readonly target: string;
  readonly mode?: number;
}

/** Where a file saved at `path` would go. Throws if that is no plain file in a writable folder. */
export async function inspectPath(path: string): Promise<Destination> {
  const target = await realpath(path).catch(() => resolve(path));
  await access(dirname(target), constants.W_OK);
  const status = await stat(target).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!status) return { target };
  if (status.isFile()) return { target, mode: status.mode };
  throw new ArgumentError(`cannot save ${path}: it is not a plain file. Name a file to write.`);
}
