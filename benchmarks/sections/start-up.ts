import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { formatTable } from '#internal/cli/format/table.js';
import { repeat, timeOnce, timingOf, type Timing } from '../repeat.js';
import { median } from '../statistics.js';
import { formatMs, type Section } from './section.js';

/** Starting a process is noisy, so it is timed this many times as often as other things. */
const MORE_RUNS = 5;

const timeNode = (...words: string[]) =>
  timeOnce(() => promisify(execFile)(process.execPath, words));

/** The two commands take turns, so that both meet the same load. */
export const startUp: Section<Timing & { nodeMs: number }> = {
  async *measure({ runs, minTime }) {
    // This file runs from dist/benchmarks/sections.
    const [command, bell] = ['../../cli/main.js', '../../../benchmarks/bell.qasm'].map((path) =>
      fileURLToPath(new URL(path, import.meta.url)),
    );
    const pairs = await repeat({ runs: MORE_RUNS * runs, minTime }, async () => ({
      qsim: await timeNode(command, 'run', bell),
      node: await timeNode('-e', '0'),
    }));
    const nodeMs = median(pairs.map(({ node }) => node));
    yield { ...timingOf(pairs.map(({ qsim }) => qsim)), nodeMs };
  },

  format(rows) {
    return `Start-up with a Bell pair\n${formatTable([
      ['qsim run ms', 'node -e 0 ms', 'ratio'],
      ...rows.map(({ ms, nodeMs }) => [formatMs(ms), formatMs(nodeMs), (ms / nodeMs).toFixed(2)]),
    ])}`;
  },
};
