import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Invocation {
  readonly input?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Starts Node in the project's root. Real GPUs are hidden, so that every machine acts alike. */
export function startNode(
  words: readonly string[],
  { input = '', env }: Invocation = {},
): ChildProcessWithoutNullStreams {
  const child = spawn(process.execPath, words, {
    cwd: PROJECT_ROOT,
    env: { ...process.env, CUDA_VISIBLE_DEVICES: '', ...env },
  });
  // A command that refuses its flags ends without reading its input.
  child.stdin.on('error', () => undefined).end(input);
  return child;
}

export function runNode(words: readonly string[], invocation?: Invocation): Promise<Outcome> {
  return outcomeOf(startNode(words, invocation));
}

/** All that a process writes, and how it ends. */
export async function outcomeOf(child: ChildProcessWithoutNullStreams): Promise<Outcome> {
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status: child.exitCode, stdout, stderr };
}
