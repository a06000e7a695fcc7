// The prebuilt addons on other systems than the one that built them.

import { existsSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CACHE, environmentWith } from '../../scripts/release/tools.js';
import { shell } from '../install/shell.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { ARM64, LIBRARY, Project, X64, expectPortfolio, released } from './project.js';

describe.each([
  ['x64', X64],
  ['arm64', ARM64],
])('the addon for %s', (_, tarball) => {
  it('needs only glibc 2.28, and holds no path of the machine that built it', async () => {
    const place = new Project().equipped;
    await shell(place, 'tar -xf "$1"', released(tarball));
    const facts = await shell(place, 'readelf --wide --dynamic --version-info package/qsim.node');
    const needed = [...facts.matchAll(/\(NEEDED\).*\[(.*)\]/g)].map(([, name]) => name);
    expect(needed).toContain('libc.so.6');
    expect(
      needed.filter((name) => !/^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s))\.so/.test(name)),
    ).toEqual([]);
    const minors = [...facts.matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor));
    expect(Math.max(...minors)).toBeLessThanOrEqual(28);
    expect(facts).not.toMatch(/RPATH|RUNPATH/);
    const bytes = readFileSync(join(place.cwd, 'package/qsim.node'));
    expect([CACHE, PROJECT_ROOT].filter((path) => bytes.includes(path))).toEqual([]);
  });
});

it('runs on glibc 2.28', async () => {
  const tools = environmentWith('old-linux', ['nodejs=20.19', 'sysroot_linux-64=2.28']);
  const glibc = join(tools, 'x86_64-conda-linux-gnu/sysroot/lib64');
  const project = await new Project().install([LIBRARY, X64]);
  const node = `"$1/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$1:$2/lib" "$2/bin/node"`;
  const version = `${node} -p "process.report.getReport().header.glibcVersionRuntime"`;
  expect(await shell(project, version, glibc, tools)).toBe('2.28\n');
  await expectPortfolio(await shell(project, `${node} main.js`, glibc, tools), 'cpu');
});

it('runs on arm64, under emulation', async () => {
  const project = await new Project().install([LIBRARY, ARM64], '--force');
  const root = join(CACHE, 'debian-arm64');
  if (!existsSync(root)) {
    const fetch = 'mmdebstrap --quiet --variant=extract --arch=arm64 --include=nodejs trixie "$1"';
    await shell(project.equipped, `rm -rf "$1" && ${fetch}`, `${root}.partial`);
    symlinkSync('usr/lib', `${root}.partial/lib`);
    renameSync(`${root}.partial`, root);
  }
  const node = 'qemu-aarch64 -L "$1" "$1/usr/bin/node"';
  await expectPortfolio(await shell(project.equipped, `${node} main.js`, root), 'cpu');
});
