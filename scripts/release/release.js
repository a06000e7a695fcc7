// `npm run release`: makes everything that would be published, in release/.

import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT, npm } from '../npm.js';
import { PLATFORMS, buildPortableAddon } from './addons.js';
import { pack, stageAddon, stageLibrary } from './tarballs.js';
import { buildWasm } from './wasm.js';
import { buildWheel } from './wheels.js';

const RELEASE = `${PACKAGE_ROOT}release`;

if (process.platform !== 'linux' || process.arch !== 'x64')
  throw new Error('A release is built on Linux x64, since its compilers run there.');

// A file whose source has gone must not be shipped.
rmSync(`${PACKAGE_ROOT}dist`, { recursive: true, force: true });
npm(PACKAGE_ROOT, ['run', '--silent', 'build:ts']);
await buildWasm();

const scratch = mkdtempSync(join(tmpdir(), 'qsim-release-'));
try {
  const out = join(scratch, 'out');
  mkdirSync(out);
  const names = PLATFORMS.map((platform) => {
    const { cpu, processor } = platform;
    const folder = join(scratch, cpu);
    const name = stageAddon(folder, cpu, buildPortableAddon(platform));
    pack(folder, out);
    buildWheel(join(scratch, `wheel-${cpu}`), out, { name, folder, processor });
    return name;
  });
  stageLibrary(join(scratch, 'qsim'), names);
  pack(join(scratch, 'qsim'), out);
  buildWheel(join(scratch, 'wheel'), out);

  rmSync(RELEASE, { recursive: true, force: true });
  cpSync(out, RELEASE, { recursive: true });
  console.log(
    readdirSync(RELEASE)
      .map((name) => `release/${name}`)
      .join('\n'),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
