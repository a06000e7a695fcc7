// npm's `install` script.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from './compile.js';
import { restoreGlobalFolder } from './global-git-install.js';
import { PACKAGE_ROOT } from './npm.js';

// npm never packs the lock file.
const isCheckout = existsSync(join(PACKAGE_ROOT, 'package-lock.json'));
const isGlobal = process.env.npm_config_global === 'true';
// npm sets this while it prepares a package from git. Without it, the addon is only built twice.
const isPreparingClone = '_PACOTE_NO_PREPARE_' in process.env && (isCheckout || isGlobal);

if (isPreparingClone) {
  // npm will pack the clone, and run this script again where it unpacks it.
  restoreGlobalFolder();
} else {
  if (isCheckout || !existsSync(join(PACKAGE_ROOT, 'dist'))) compile();
  const { buildInScript } = await import('#internal/build/script.js');
  const isBuilt = await buildInScript({ mayLeaveOut: true });
  // npm would remove a dependency whose script failed, and with it the log and `qsim build`.
  if (!isBuilt && isCheckout) process.exitCode = 1;
}
