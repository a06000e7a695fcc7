// The files that users name, and what goes wrong with them, in their words.

import type { EventEmitter } from 'node:events';
import { constants, unlinkSync } from 'node:fs';
import { access, realpath, rm, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ArgumentError, DeviceError } from '../errors.js';

export {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
export { open, rename, type FileHandle } from 'node:fs/promises';
export { basename, dirname, isAbsolute, join } from 'node:path';

/** Opens for reading. A pipe must be refused, not waited for. */
export const READ_AT_ONCE = constants.O_RDONLY | constants.O_NONBLOCK;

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

/** The signals that end a process unless it listens for them. */
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs `work`, which writes a file at `path` and then renames it. Whatever is still there is removed
 * when the work ends, and also if the process exits or a signal ends it meanwhile.
 */
export async function withPartialFile(path: string, work: () => Promise<void>): Promise<void> {
  if (partialFiles.size === 0) listen('prependListener');
  partialFiles.add(path);
  try {
    await work();
  } finally {
    await rm(path, { force: true }).catch(() => undefined);
    partialFiles.delete(path);
    if (partialFiles.size === 0) listen('off');
  }
}

const partialFiles = new Set<string>();

function listen(change: 'prependListener' | 'off'): void {
  const events: EventEmitter = process;
  events[change]('exit', removePartialFiles);
  for (const signal of ENDING_SIGNALS) events[change](signal, onEndingSignal);
}

function removePartialFiles(): void {
  for (const path of partialFiles) {
    try {
      unlinkSync(path);
    } catch {
      // Another rank has removed it, or it has not been made yet.
    }
  }
}

/** A program with a listener of its own decides for itself whether to go on. */
function onEndingSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  removePartialFiles();
  listen('off');
  process.kill(process.pid, signal);
}
