// Our side of the tasks of peers/aer_tasks.py: the same work, and the same figures of its result.

import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { parseQasm, run, sweep, type NoiseModel, type RunResult } from '#internal/index.js';

const ONE_THREAD = { backend: 'cpu', precision: 'f64', threads: 1, seed: 1 } as const;

/** What the script writes beside a task's program. */
interface Definition {
  readonly shots?: number;
  readonly observable?: [string, number[], number][];
  readonly inputs?: Record<string, number>;
  readonly points?: Record<string, number>[];
  readonly depolarizing?: Record<string, number>;
}

/** Figures by the script's names. With `stderr` they are sampled, and otherwise exact. */
export type Answer = Record<string, unknown> & { stderr?: number };

/** The work that is timed. It resolves to a function that works out the answer. */
export type Work = () => Promise<() => Answer>;

const ones = (key: string) => key.replace(/[^1]/g, '').length;

const SCORES: Readonly<Record<string, [name: string, score: (key: string) => number]>> = {
  noisy: ['allZeroShare', (key) => (ones(key) === 0 ? 1 : 0)],
  dynamic: ['meanOnesOfAllBits', ones],
  dynamic_branching: ['meanOnesOfAllBits', ones],
  sampling: ['meanOnes', ones],
  measurements: ['meanOnes', ones],
  surface_code: ['meanOnes', ones],
  bell: ['meanOnes', ones],
};

export const TASK_NAMES = [
  'bell',
  'gradient',
  'sweep',
  'noisy',
  'dynamic',
  'dynamic_branching',
  'sampling',
  'measurements',
  'surface_code',
] as const;
export type TaskName = (typeof TASK_NAMES)[number];

/** Reads a task from the files `stem`.qasm and `stem`.json. */
export async function loadTask(task: TaskName, stem: string): Promise<Work> {
  const definition = JSON.parse(await readFile(`${stem}.json`, 'utf8')) as Definition;
  const { shots, observable, inputs: params, points, depolarizing } = definition;
  if (task === 'bell') return () => coldStart(`${stem}.qasm`, shots!);
  const circuit = parseQasm(await readFile(`${stem}.qasm`, 'utf8'));
  const noise: NoiseModel | undefined = depolarizing && {
    version: 1,
    gates: Object.entries(depolarizing).map(([gate, p]) => ({
      after: [gate],
      channel: 'depolarizing',
      p,
    })),
  };
  return async () => {
    if (points) {
      const results = await sweep(circuit, points, { ...ONE_THREAD, observable });
      return () => describeSweep(points, results);
    }
    const result = await run(circuit, {
      ...ONE_THREAD,
      shots,
      noise,
      // As in Aer's task.
      method: 'trajectories',
      observable,
      params,
      gradient: task === 'gradient',
    });
    return () => (result.counts ? describeCounts(task, result.counts) : describeGradient(result));
  };
}

/** The mean of the task's score over shots, and its standard error. */
export function describeCounts(task: TaskName, counts: Record<string, number>): Answer {
  const [name, score] = SCORES[task];
  const outcomes = Object.entries(counts).map(([key, shots]) => [score(key), shots]);
  const total = (term: (value: number) => number) =>
    outcomes.reduce((sum, [value, shots]) => sum + shots * term(value), 0);
  const shots = total(() => 1);
  const mean = total((value) => value) / shots;
  return { [name]: mean, stderr: Math.sqrt(total((value) => (value - mean) ** 2)) / shots };
}

async function coldStart(program: string, shots: number): ReturnType<Work> {
  // This file runs from dist/benchmarks.
  const command = fileURLToPath(new URL('../cli/main.js', import.meta.url));
  const flags = Object.entries({ ...ONE_THREAD, shots }).flatMap(([name, value]) => [
    `--${name}`,
    `${value}`,
  ]);
  const { stdout } = await promisify(execFile)(process.execPath, [
    command,
    'run',
    program,
    '--json',
    ...flags,
  ]);
  return () => describeCounts('bell', (JSON.parse(stdout) as RunResult).counts!);
}

function describeGradient({ expectation, gradient }: RunResult): Answer {
  const derivatives = Object.values(gradient as Record<string, number>);
  return {
    energy: expectation,
    gradientNorm: Math.hypot(...derivatives),
    gradientHead: derivatives.slice(0, 4),
  };
}

function describeSweep(points: readonly object[], results: readonly RunResult[]): Answer {
  const cuts = results.map(({ expectation }) => expectation as number);
  const bestCut = Math.max(...cuts);
  const meanCut = cuts.reduce((sum, cut) => sum + cut) / cuts.length;
  return { bestCut, bestAt: points[cuts.indexOf(bestCut)], meanCut };
}
