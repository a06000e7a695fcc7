// A user's folder outside the checkout, with the package, its command and a copy of its examples.

import { spawn } from 'node:child_process';
import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { PROJECT_ROOT, outcomeOf, type Outcome } from './processes.js';

export interface ProjectFolder {
  readonly path: string;
  /** Runs a script there in bash, which stops at the first failure. Real GPUs are hidden. */
  shell(script: string, env?: NodeJS.ProcessEnv): Promise<Outcome>;
}

export async function withProjectFolder<Result>(
  use: (folder: ProjectFolder) => Promise<Result>,
): Promise<Result> {
  const path = await mkdtemp(join(tmpdir(), 'qsim-user-'));
  const commands = join(path, 'node_modules/.bin');
  const PATH = [commands, dirname(process.execPath), process.env.PATH].join(delimiter);
  const shell: ProjectFolder['shell'] = (script, env) => {
    const child = spawn('bash', ['-euo', 'pipefail', '-c', script], {
      cwd: path,
      env: { ...process.env, PATH, CUDA_VISIBLE_DEVICES: '', ...env },
    });
    child.stdin.end();
    return outcomeOf(child);
  };
  try {
    await mkdir(commands, { recursive: true });
    await symlink(PROJECT_ROOT, join(path, 'node_modules/qsim'));
    const command = '#!/bin/sh\nexec node "${0%/*}/../qsim/dist/cli/main.js" "$@"\n';
    await writeFile(join(commands, 'qsim'), command, { mode: 0o755 });
    await writeFile(join(path, 'package.json'), '{ "type": "module" }');
    await cp(join(PROJECT_ROOT, 'examples'), join(path, 'examples'), { recursive: true });
    return await use({ path, shell });
  } finally {
    await rm(path, { recursive: true });
  }
}
