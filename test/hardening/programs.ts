// Starts the programs of ./programs, each in a process of its own, so that a crash is seen.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build, type Plugin } from 'vite';
import { afterAll, expect } from 'vitest';
import type { PlacementOptions } from '../../src/index.js';
import { PROJECT_ROOT, type Outcome } from '../support/processes.js';
import { CHECKING_ADDON } from '../support/targets.js';

/** Where a program's states live, and the environment that it needs for that. */
export interface Setting {
  readonly options: PlacementOptions;
  readonly env?: NodeJS.ProcessEnv;
}

export const ON_CPU: Setting = {
  options: { backend: 'cpu', shards: 2, threads: 3 },
  env: { CUDA_VISIBLE_DEVICES: '' },
};

/** Some of the four GPUs have peer access to each other, and some do not. */
export const ON_PRETEND_GPUS: Setting = {
  options: { backend: 'cuda', gpus: 4 },
  env: { QSIM_ADDON: CHECKING_ADDON },
};

export const ON_GPU: Setting = { options: { backend: 'cuda', gpus: 1, shards: 2 } };

export interface Ending extends Outcome {
  readonly signal: NodeJS.Signals | null;
}

/** Only a guard against hangs. A program that is killed still shows how far it came. */
const LONGEST_MS = 500_000;

/** Inside the package, so that a bundle finds it by its name. */
const bundleFolder = mkdtempSync(join(PROJECT_ROOT, 'build', 'programs-'));
const workingFolder = mkdtempSync(join(tmpdir(), 'qsim-'));
const bundles = new Map<string, Promise<string>>();

afterAll(() => {
  for (const folder of [bundleFolder, workingFolder]) rmSync(folder, { recursive: true });
});

const SOURCE = /^(\.\.\/)+src\//;

/** The tests' own helpers import src/, and a program must find the same modules as it does in dist/. */
const USE_BUILT_SOURCE: Plugin = {
  name: 'use-built-source',
  enforce: 'pre',
  resolveId: (id) =>
    SOURCE.test(id) ? { id: id.replace(SOURCE, '#internal/'), external: true } : null,
};

async function bundle(name: string): Promise<string> {
  await build({
    configFile: false,
    logLevel: 'error',
    root: PROJECT_ROOT,
    plugins: [USE_BUILT_SOURCE],
    build: {
      ssr: `test/hardening/programs/${name}.ts`,
      outDir: bundleFolder,
      emptyOutDir: false,
      rolldownOptions: { external: ['qsim', /^#internal\//] },
    },
  });
  return join(bundleFolder, `${name}.js`);
}

/** The program finds `request` and the setting's options through `readRequest`. */
export async function runProgram(
  name: string,
  { options, env }: Setting,
  request: object = {},
): Promise<Ending> {
  if (!bundles.has(name)) bundles.set(name, bundle(name));
  const words = [
    '--expose-gc',
    '--no-warnings',
    '--max-old-space-size=512',
    await bundles.get(name)!,
  ];
  const child = spawn(process.execPath, [...words, JSON.stringify({ options, ...request })], {
    cwd: workingFolder,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LONGEST_MS,
    killSignal: 'SIGKILL',
  });
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status: child.exitCode, signal: child.signalCode, stdout, stderr };
}

/** A program that passes prints `done` last. One that crashes leaves the case that it was on. */
export function expectDone({ stdout, ...ending }: Ending): void {
  expect({ ...ending, lastLine: stdout.trimEnd().split('\n').at(-1) }).toEqual({
    status: 0,
    signal: null,
    stderr: '',
    lastLine: 'done',
  });
}
