// npm's `prepare` script. It runs twice in an install from git, and after `install` in a checkout.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from './compile.js';
import { PACKAGE_ROOT } from './npm.js';

if (!existsSync(join(PACKAGE_ROOT, 'dist'))) compile();
