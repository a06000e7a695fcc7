import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, installDependencies } from './npm.js';

/**
 * To prepare a package from git, npm runs `npm install` in a temporary clone. That inherits
 * `--global`, and so replaces the package's global folder, dependencies and all, with a link to the
 * clone, which npm is about to delete. This puts the folder back, for npm to unpack the package in.
 */
export function restoreGlobalFolder() {
  const prefix = process.env.npm_config_global_prefix;
  if (prefix === undefined) return;
  const folder = join(prefix, 'lib/node_modules/qsim');
  const isLink = existsSync(folder) && lstatSync(folder).isSymbolicLink();
  if (!isLink || realpathSync(folder) !== realpathSync(PACKAGE_ROOT)) return;
  rmSync(folder);
  mkdirSync(folder);
  copyFileSync(join(PACKAGE_ROOT, 'package.json'), join(folder, 'package.json'));
  installDependencies(folder, '--omit=dev');
}
