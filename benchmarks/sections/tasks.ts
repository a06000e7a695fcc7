// Everyday tasks beside Qiskit Aer. peers/aer_tasks.py defines them, so they need that peer.
//
// Both run in f64 on one CPU thread, whatever the placement flags say. A time runs from a built
// circuit to the result. Aer's is of one run (for bell, the median of five), and our median is
// shown beside our first run. Aer has no gradient, so it shifts parameters. Exact figures must
// agree within 1e-9, and sampled ones within five standard errors.

import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { formatTable } from '#internal/cli/format/table.js';
import { repeat, timeOnce, timingOf, type Timing } from '../repeat.js';
import type { Settings } from '../settings.js';
import { describeCounts, loadTask, type Answer, type TaskName } from '../tasks.js';
import { formatMs, reportFault, type Section } from './section.js';

/** Exact figures must agree this closely, and sampled ones within this many standard errors. */
const TOLERANCE = 1e-9;
const SIGMAS = 5;

interface TaskRow extends Timing {
  readonly task: TaskName;
  readonly aerMs: number;
  readonly answer: Answer;
  readonly aerAnswer: Answer;
  readonly agrees: boolean;
}

export const tasks: Section<TaskRow> = {
  async *measure(settings) {
    if (!settings.peers.includes('aer')) return;
    const python = await findAer(settings.pythons);
    if (python === undefined)
      return console.error('note: the tasks are left out: no Python has Qiskit Aer');
    const folder = await mkdtemp(join(tmpdir(), 'qsim-tasks-'));
    try {
      for (const task of settings.tasks) {
        try {
          yield await compare(task, python, folder, settings);
        } catch (error) {
          reportFault(
            `the task ${task} failed: ${(error as Error).message.trim().split('\n').at(-1)}`,
          );
        }
      }
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },

  format(rows) {
    const cells = rows.map(({ task, ms, firstMs, aerMs, agrees }) => [
      task,
      ...[ms, firstMs, aerMs].map(formatMs),
      agrees ? (aerMs / ms).toFixed(1) : '',
      agrees ? 'the same' : 'DIFFERS',
    ]);
    return [
      'Everyday tasks, in f64 on one CPU thread',
      formatTable([['task', 'ms', 'first ms', 'Aer ms', 'speed-up', 'answer'], ...cells]),
      "conda-forge's build of Aer lacks its vector kernels, so its times are not Aer's best.",
    ].join('\n');
  },
};

/** The first Python that has Qiskit Aer. */
export async function findAer(pythons: readonly string[]): Promise<string | undefined> {
  for (const python of pythons) {
    const loading = promisify(execFile)(python, ['-c', 'import qiskit_aer']);
    if (await loading.catch(() => undefined)) return python;
  }
  return undefined;
}

async function compare(
  task: TaskName,
  python: string,
  folder: string,
  settings: Settings,
): Promise<TaskRow> {
  // This file runs from dist/benchmarks/sections, and the script stays with the sources.
  const script = fileURLToPath(new URL('../../../benchmarks/peers/aer_tasks.py', import.meta.url));
  const { stdout } = await promisify(execFile)(python, [script, folder, task]);
  const { seconds, value } = JSON.parse(stdout) as { seconds: number; value: Answer };
  const aerAnswer = task === 'bell' ? describeCounts(task, value as Record<string, number>) : value;

  const work = await loadTask(task, join(folder, task));
  let describe!: () => Answer;
  const times = await repeat(settings, () => timeOnce(async () => (describe = await work())));
  const answer = describe();
  const agrees = agree(answer, aerAnswer);
  if (!agrees) {
    reportFault(`${task} gives ${JSON.stringify(answer)}, and in Aer ${JSON.stringify(aerAnswer)}`);
  }
  return { task, ...timingOf(times), aerMs: 1000 * seconds, answer, aerAnswer, agrees };
}

function agree({ stderr, ...ours }: Answer, theirs: Answer): boolean {
  const allowed =
    stderr === undefined ? TOLERANCE : SIGMAS * Math.hypot(stderr, theirs.stderr ?? 0);
  const isClose = (own: unknown, other: unknown): boolean =>
    typeof own === 'object' && own !== null
      ? Object.entries(own).every(([key, part]) =>
          isClose(part, (other as Answer | undefined)?.[key]),
        )
      : Math.abs(Number(own) - Number(other)) <= allowed;
  return isClose(ours, theirs);
}
