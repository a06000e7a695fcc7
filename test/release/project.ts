// A user's project, on a machine whose PATH has Node, npm and a shell, and no compiler.

import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { transformWithOxc } from 'vite';
import { afterAll, expect } from 'vitest';
import { PROGRAMS } from '../install/machine.js';
import { shell, type Place } from '../install/shell.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { portfolio, type Portfolio } from './portfolio.js';

const RELEASE = `${PROJECT_ROOT}release`;
const scratch = mkdtempSync(join(tmpdir(), 'qsim-release-'));

afterAll(() => rmSync(scratch, { recursive: true }));

/** The one file of release/ with such a name. */
export function released(pattern: RegExp): string {
  const names = readdirSync(RELEASE).filter((name) => pattern.test(name));
  expect(names, `${pattern} in release/`).toHaveLength(1);
  return join(RELEASE, names[0]);
}

export const LIBRARY = /^qsim-\d.*\.tgz$/;
export const X64 = /linux-x64.*\.tgz$/;
export const ARM64 = /linux-arm64.*\.tgz$/;

export class Project implements Place {
  private readonly home = mkdtempSync(join(scratch, 'machine-'));
  readonly cwd = this.path('my project');
  readonly env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(
        ([name]) => !/^(npm_(?!config_)|npm_config_.*prefix$|QSIM_)/.test(name),
      ),
    ),
    PATH: `${this.path('global/bin')}:${this.path('bin')}`,
    npm_config_prefix: this.path('global'),
    npm_config_ignore_scripts: 'true',
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };

  constructor() {
    for (const folder of ['my project', 'bin', 'global/lib'])
      mkdirSync(this.path(folder), { recursive: true });
    writeFileSync(join(this.cwd, 'package.json'), '{ "type": "module" }');
    for (const name of ['node', 'npm', 'npx', 'sh'])
      symlinkSync(PROGRAMS.get(name)!, this.path(`bin/${name}`));
  }

  /** A path beside the project's folder. */
  path(name: string): string {
    return join(this.home, name);
  }

  /** The same project with all this machine's programs. */
  get equipped(): Place {
    return { cwd: this.cwd, env: { ...this.env, PATH: `${this.env.PATH}:${process.env.PATH}` } };
  }

  async install(tarballs: readonly RegExp[], flags = ''): Promise<this> {
    await shell(this, `npm install ${flags} "$@"`, ...tarballs.map(released));
    return this.addPortfolio();
  }

  /** Writes main.js. */
  async addPortfolio(): Promise<this> {
    const source = join(dirname(import.meta.filename), 'portfolio.ts');
    const { code } = await transformWithOxc(readFileSync(source, 'utf8'), source);
    writeFileSync(join(this.cwd, 'portfolio.js'), code);
    writeFileSync(
      join(this.cwd, 'main.js'),
      "import { portfolio } from './portfolio.js'; console.log(JSON.stringify(await portfolio()));",
    );
    return this;
  }
}

let right: Promise<Portfolio> | undefined;

/** `printed` is what main.js prints. */
export async function expectPortfolio(printed: string, backend: string): Promise<void> {
  const found = JSON.parse(printed) as Portfolio;
  const { counts, numbers } = await (right ??= portfolio({ backend: 'cpu' }));
  expect(found.backends).toEqual([backend]);
  expect(found.counts).toEqual(counts);
  const near = Object.entries(numbers).map(([name, values]) => [
    name,
    values.map((value): unknown => expect.closeTo(value, name === 'f32' ? 5 : 11)),
  ]);
  expect(found.numbers).toEqual(Object.fromEntries(near));
}
