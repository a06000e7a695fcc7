import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { Outcome } from '../support/processes.js';

export interface Place {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Runs a line as a user would type it. `words` are its `$1`, `$2` and so on. */
export async function attempt(place: Place, line: string, ...words: string[]): Promise<Outcome> {
  const child = spawn('/bin/sh', ['-c', line, 'sh', ...words], {
    ...place,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status: child.exitCode, stdout, stderr };
}

/** Like `attempt`, for a line that must succeed. Resolves to its stdout. */
export async function shell(place: Place, line: string, ...words: string[]): Promise<string> {
  const { status, stdout, stderr } = await attempt(place, line, ...words);
  if (status !== 0) throw new Error(`${line} exited with ${status}:\n${stdout}${stderr}`);
  return stdout;
}
