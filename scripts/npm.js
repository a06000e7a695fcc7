// The scripts in this folder run before there is a compiler, so their types are in comments.

import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const PACKAGE_ROOT = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs npm on the package in `folder`, whatever kind of install this process is a part of.
 * Its output goes to stderr, because the stdout of `npm pack` is the tarball's name.
 * @param {string} folder
 * @param {readonly string[]} words
 */
export function npm(folder, words) {
  const place = ['--prefix', folder, '--global=false', '--location=project', '--dry-run=false'];
  execFileSync('npm', [...words, ...place], { cwd: folder, stdio: ['ignore', 2, 2] });
}

/**
 * Installs what the package in `folder` depends on, and runs no scripts.
 * @param {string} folder
 * @param {'--include=dev' | '--omit=dev'} which
 */
export function installDependencies(folder, which) {
  // Passed down by an npm that was given them: the first overrides --omit, the second is refused.
  delete process.env.npm_config_include;
  delete process.env.npm_config_allow_scripts;
  npm(folder, ['install', which, '--ignore-scripts', '--no-save', '--no-audit', '--no-fund']);
}
