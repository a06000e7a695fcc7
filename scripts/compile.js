import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT, installDependencies, npm } from './npm.js';

const SOURCES = ['package.json', 'package-lock.json', 'tsconfig.json', 'rolldown.config.js', 'src'];

/**
 * Makes dist/ from src/. A global install from git has no dev dependencies, nor has an installed
 * package, so there the compilers are fetched into a folder that is then thrown away.
 */
export function compile() {
  if (existsSync(join(PACKAGE_ROOT, 'node_modules/typescript'))) {
    npm(PACKAGE_ROOT, ['run', '--silent', 'build:ts']);
    return;
  }
  const scratch = mkdtempSync(join(tmpdir(), 'qsim-compile-'));
  try {
    for (const name of SOURCES) {
      const source = join(PACKAGE_ROOT, name);
      if (existsSync(source)) cpSync(source, join(scratch, name), { recursive: true });
    }
    installDependencies(scratch, '--include=dev');
    npm(scratch, ['run', '--silent', 'build:package']);
    cpSync(join(scratch, 'dist'), join(PACKAGE_ROOT, 'dist'), { recursive: true });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
