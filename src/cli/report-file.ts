// The file of `--report`: checked before the run, and replaced whole or not at all after it.

import { randomBytes } from 'node:crypto';
import { constants, fstatSync, statSync, type Stats } from 'node:fs';
import { access, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { joinedRanks } from '../devices/launcher.js';
import { ArgumentError, QsimError } from '../errors.js';
import { explainFileError, inspectPath } from '../files.js';
import { renderReport, type ReportContents } from '../report/report.js';
import type { RunContext } from '../simulate/run.js';
import { Timeline } from '../statevec/timeline.js';
import { interruptibly } from './interrupt.js';
import { notify } from './notify.js';

const STREAMS = ['stdin', 'stdout', 'stderr'];

/** The other files of a run, by what they are to it. */
type OtherFiles = Readonly<Record<string, readonly (string | undefined)[]>>;

/** The flags of `run` that name files. */
interface FileFlags {
  readonly observable?: readonly string[];
  readonly sweep?: string;
  readonly noise?: string;
  readonly load?: string;
  readonly save?: string;
}

/** The report of a run that is about to start. */
export interface PendingReport {
  /** What the run is to be given, so that the report has its notices and its timeline. */
  readonly context: Pick<RunContext, 'notify' | 'timeline'>;
  /** Only rank 0 writes. */
  write(contents: Omit<ReportContents, 'command' | 'notices' | 'spans'>): Promise<void>;
}

/** Refuses a path that cannot be written, or that leads to another file of the run. */
export async function startReport(
  path: string,
  program: string,
  included: readonly string[],
  flags: FileFlags,
): Promise<PendingReport> {
  const others: OtherFiles = {
    'the program': [program],
    'included by the program': included,
    'an observable': (flags.observable ?? []).flatMap((text) =>
      text[0] === '@' ? text.slice(1) : [],
    ),
    'the list of points': [flags.sweep],
    'the noise model': [flags.noise],
    'the state to load': [flags.load],
    'the state to save': [flags.save],
  };
  const job = await joinedRanks();
  const isWriter = (job?.rank ?? 0) === 0;
  let refusal: string | undefined;
  try {
    if (isWriter) await checkPath(path, others);
  } catch (cause) {
    const error = explainFileError(cause, 'save', path);
    if (!job || !(error instanceof QsimError)) throw error;
    refusal = error.message;
  }
  [refusal] = job ? await job.channel.gather(refusal) : [];
  if (refusal) throw new ArgumentError(refusal);

  const timeline = new Timeline();
  const notices: string[] = [];
  const keepNotices = (more: readonly string[]) => {
    notices.push(...more);
    notify(more);
  };
  return {
    context: { notify: keepNotices, timeline },
    async write(contents) {
      if (!isWriter) return;
      const own = { command: process.argv.slice(2), notices, spans: timeline.spans };
      const page = interruptibly(() => renderReport({ ...contents, ...own }));
      await withDraft(path, page, rename).catch((error: unknown) => {
        throw explainFileError(error, 'save', path);
      });
    },
  };
}

async function checkPath(path: string, others: OtherFiles): Promise<void> {
  if (['', '-'].includes(path) || path.endsWith('/')) {
    throw new ArgumentError(`--report takes the name of a file, such as run.html, not '${path}'.`);
  }
  const role = await roleOf(path, others);
  if (role !== undefined) {
    throw new ArgumentError(
      `the report would overwrite ${path}, which is ${role}.\n` +
        '  Give it a name of its own, such as --report run.html',
    );
  }
  const { target, mode } = await inspectPath(path);
  if (mode !== undefined) await access(target, constants.W_OK);
  // Permissions do not tell of every folder that takes no files.
  await withDraft(path, '', async () => {});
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

/** Writes `text` to the disk beside the file at `path`, for `use` to put in its place. */
async function withDraft(
  path: string,
  text: string,
  use: (draft: string, target: string) => Promise<void>,
): Promise<void> {
  const { target, mode } = await inspectPath(path);
  const draft = join(dirname(target), `qsim-${randomBytes(4).toString('hex')}.partial`);
  try {
    await writeFile(draft, text, { flag: 'wx', mode, flush: true });
    await use(draft, target);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
