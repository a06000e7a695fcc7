// The file of `--report`: checked before the run, and replaced whole or not at all after it.

import { randomBytes } from 'node:crypto';
import { constants } from 'node:fs';
import { access, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Timeline } from '../control/timeline.js';
import { ArgumentError } from '../errors.js';
import { explainFileError, inspectPath, withPartialFile } from '../platform/files.js';
import { joinedRanks } from '../platform/launcher.js';
import { renderReport, type ReportContents } from '../report/report.js';
import { withFlags } from './failure.js';
import { interruptibly } from './interrupt.js';
import { notify } from './notify.js';
import { checkOnRankZero, refuseOverwrite, type OtherFiles } from './own-files.js';

/** The report of a run that is about to start. */
export interface PendingReport {
  /** What the run is to be given, so that the report has its notices and its timeline. */
  readonly notify: (notices: readonly string[]) => void;
  readonly timeline: Timeline;
  /** Only rank 0 writes. */
  write(contents: Omit<ReportContents, 'command' | 'notices' | 'spans'>): Promise<void>;
}

/** Refuses a path that cannot be written, or that leads to another file of the run. */
export async function startReport(path: string, others: OtherFiles): Promise<PendingReport> {
  await checkOnRankZero(path, () => checkPath(path, others));
  const isWriter = ((await joinedRanks())?.rank ?? 0) === 0;
  const timeline = new Timeline();
  const notices: string[] = [];
  const keepNotices = (more: readonly string[]) => {
    notices.push(...more.map(withFlags));
    notify(more);
  };
  return {
    notify: keepNotices,
    timeline,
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
  await refuseOverwrite(path, others, 'the report', '--report run.html');
  const { target, mode } = await inspectPath(path);
  if (mode !== undefined) await access(target, constants.W_OK);
  // Permissions do not tell of every folder that takes no files.
  await withDraft(path, '', async () => {});
}

/** Writes `text` to the disk beside the file at `path`, for `use` to put in its place. */
async function withDraft(
  path: string,
  text: string,
  use: (draft: string, target: string) => Promise<void>,
): Promise<void> {
  const { target, mode } = await inspectPath(path);
  const draft = join(dirname(target), `qsim-${randomBytes(4).toString('hex')}.partial`);
  await withPartialFile(draft, async () => {
    await writeFile(draft, text, { flag: 'wx', mode, flush: true });
    await use(draft, target);
  });
}
