// Makes what the tests install from: a git repository of the working tree, and a tarball of that.

import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { PROJECT_ROOT } from '../support/processes.js';
import { Machine } from './machine.js';
import { shell } from './shell.js';

export interface Sources {
  /** Holds everything that the tests make. */
  readonly scratch: string;
  /** Has dist/ and the dev dependencies, but no addon. */
  readonly checkout: string;
  readonly tarball: string;
  readonly gitUrl: string;
}

declare module 'vitest' {
  interface ProvidedContext {
    sources: Sources;
  }
}

export default async function makeSources(project: TestProject): Promise<() => void> {
  const scratch = mkdtempSync(join(tmpdir(), 'qsim-install-'));
  const checkout = join(scratch, 'checkout');
  const files = await shell({ cwd: PROJECT_ROOT }, 'git ls-files -z -c -o --exclude-standard');
  for (const file of files.split('\0')) {
    const source = join(PROJECT_ROOT, file);
    if (file !== '' && existsSync(source)) cpSync(source, join(checkout, file));
  }
  const commit = 'git -c user.name=test -c user.email= -c commit.gpgSign=false commit -qm Snapshot';
  await shell({ cwd: checkout }, `git init -q && git add -A && ${commit}`);

  symlinkSync(join(PROJECT_ROOT, 'node_modules'), join(checkout, 'node_modules'));
  mkdirSync(join(checkout, 'dist/cli'), { recursive: true });
  for (const file of ['stale.js', 'cli/bundled-stale.js']) {
    writeFileSync(join(checkout, 'dist', file), '');
  }
  const name = await shell({ cwd: checkout }, 'npm pack --silent --pack-destination ..');
  const tarball = join(scratch, name.trim());
  // Fills the compiler's cache, or the first two tests would each compile everything.
  await shell(new Machine('project', scratch), 'npm install --prefix . "$1"', tarball);
  project.provide('sources', { scratch, checkout, tarball, gitUrl: `git+file://${checkout}` });
  return () => rmSync(scratch, { recursive: true, force: true });
}
