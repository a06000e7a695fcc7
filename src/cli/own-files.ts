// Keeps a run from writing over a file that it reads, or that it writes for another purpose.

import { fstatSync, statSync, type Stats } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { ArgumentError, QsimError } from '../errors.js';
import { explainFileError } from '../platform/files.js';
import { joinedRanks } from '../platform/launcher.js';

const STREAMS = ['stdin', 'stdout', 'stderr'];

/** The other files of a run, by what they are to it. */
export type OtherFiles = Readonly<Record<string, readonly (string | undefined)[]>>;

/** Rank 0 checks a path that is to be written, and all ranks share its refusal. */
export async function checkOnRankZero(path: string, check: () => Promise<void>): Promise<void> {
  const job = await joinedRanks();
  let refusal: string | undefined;
  try {
    if ((job?.rank ?? 0) === 0) await check();
  } catch (cause) {
    const error = explainFileError(cause, 'save', path);
    if (!job || !(error instanceof QsimError)) throw error;
    refusal = error.message;
  }
  [refusal] = job ? await job.channel.gather(refusal) : [];
  if (refusal) throw new ArgumentError(refusal);
}

export async function refuseOverwrite(
  path: string,
  others: OtherFiles,
  writer: string,
  example: string,
): Promise<void> {
  const role = await roleOf(path, others);
  if (role === undefined) return;
  throw new ArgumentError(
    `${writer} would overwrite ${path}, which is ${role}.\n` +
      `  Give it a name of its own, such as ${example}`,
  );
}

/** What else the file is to the run, under any name. */
async function roleOf(path: string, others: OtherFiles): Promise<string | undefined> {
  const own = statusOf(() => statSync(path));
  const isOwn = (status?: Stats) =>
    own?.isFile() && own.dev === status?.dev && own.ino === status.ino;
  for (const [role, paths] of Object.entries(others)) {
    for (const other of paths) {
      if (other === undefined || other === '-') continue;
      if (isOwn(statusOf(() => statSync(other)))) return role;
      if (!own && (await futurePath(path)) === (await futurePath(other))) return role;
    }
  }
  const stream = STREAMS.find((_, descriptor) => isOwn(statusOf(() => fstatSync(descriptor))));
  return stream && `this run's ${stream}`;
}

function statusOf(ask: () => Stats): Stats | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

/** The real path of a file that need not exist yet. */
async function futurePath(path: string): Promise<string> {
  const folder = dirname(resolve(path));
  return join(await realpath(folder).catch(() => folder), basename(resolve(path)));
}
