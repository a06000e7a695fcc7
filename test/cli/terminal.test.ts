// What the command shows on a terminal, which util-linux's `script` provides, and in a pipe.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it } from 'vitest';
import { formatProgress } from '../../src/cli/progress-bar.js';
import { PROJECT_ROOT, runNode } from '../support/processes.js';

const hasScript = spawnSync('script', ['--version']).status === 0;
const ENDLESS = 'run examples/ghz.qasm --shots 2e9';
const [ESCAPE, CONTROL_C] = ['\x1b', '\x03'];

/** Runs qsim on a terminal, and presses Ctrl-C once the screen has shown `cue`. */
async function onTerminal(line: string, env: NodeJS.ProcessEnv = {}, cue?: RegExp) {
  const command = `exec '${process.execPath}' dist/cli/main.js ${line}`;
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: PROJECT_ROOT,
    env: { ...process.env, SHELL: '/bin/sh', TERM: 'xterm', NO_COLOR: '', ...env },
  });
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    screen += text;
    if (!cue?.test(screen)) return;
    cue = undefined;
    child.stdin.write(CONTROL_C);
  });
  await once(child, 'close');
  return { status: child.exitCode, screen };
}

describe.runIf(hasScript)('on a terminal', () => {
  it('a long run shows a bar with the time left, which Ctrl-C clears', async () => {
    const { status, screen } = await onTerminal(ENDLESS, {}, /left/);
    expect(screen).toContain(`${ESCAPE}[32m`);
    expect(stripVTControlCharacters(screen)).toMatch(/░+ +\d+% {2}\d+ s, about [\d a-z]+ left/);
    expect(screen.split(`\r${ESCAPE}[K`).at(-1)).toBe('interrupted\r\n');
    expect(status).toBe(130);
  });

  it('NO_COLOR keeps the bar and drops all colour', async () => {
    const { screen } = await onTerminal(ENDLESS, { NO_COLOR: '1' }, /left/);
    expect(screen.replaceAll(`${ESCAPE}[K`, '')).not.toContain(ESCAPE);
  });

  it.each([
    [{}, `${ESCAPE}[31merror:${ESCAPE}[39m cannot read`],
    [{ NO_COLOR: '1' }, 'error: cannot read'],
    [{ TERM: 'dumb' }, 'error: cannot read'],
  ])('an error with %j starts as %j', async (env, start) => {
    const { screen } = await onTerminal('run missing.qasm', env);
    expect(screen.slice(0, start.length)).toBe(start);
  });

  it('Ctrl-C stops the reading of a huge program', async () => {
    const huge = "$(yes 'U(1, 2, 3) q;' | head -n 1000000)";
    const line = `run - <<END\nqubit q; rx(1/2) q;\n${huge}\noops;\nEND`;
    const { status, screen } = await onTerminal(line, {}, /warning/);
    expect(screen).toContain('reading the program');
    expect(screen).not.toContain('oops');
    expect(status).toBe(130);
  });
});

it('shows nothing of a long run in a pipe', async () => {
  // The bar's timer fires at once, and finds that an hour has passed.
  const hurry = `data:text/javascript,let now = 0; performance.now = () => (now += 3.6e6);
    const every = setInterval; globalThis.setInterval = (work) => every(work, 1);`;
  const words = ['--import', hurry, 'dist/cli/main.js', 'run', 'examples/ghz.qasm', '--shots=3e6'];
  const { status, stdout, stderr } = await runNode(words, { env: { TERM: 'xterm' } });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).not.toContain(ESCAPE);
});

it('fits a bar to any width', () => {
  const progress = { fraction: 0.5, elapsedMs: 61_000, remainingMs: 3_725_000 };
  expect(formatProgress(progress, 48)).toBe('█████░░░░░  50%  1 min 1 s, about 1 h 2 min left');
  for (let width = 0; width < 120; width++) {
    expect(formatProgress(progress, width).length).toBeLessThanOrEqual(width);
  }
});
