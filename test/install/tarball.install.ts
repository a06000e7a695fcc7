import { readFileSync, readdirSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { shell } from './shell.js';

const { scratch, tarball } = inject('sources');

it('holds the licence, and no tests, benchmarks, native products or stale files', async () => {
  const listing = await shell({ cwd: scratch }, 'tar -tf "$1"', tarball);
  const files = listing.replaceAll(/^package\//gm, '').split('\n');
  expect(files).toEqual(expect.arrayContaining(['LICENSE', 'README.md', 'examples/ghz.qasm']));
  const unwanted = /^(test|build|(dist\/)?benchmarks)\/|stale|\.(node|so|tsbuildinfo)$/;
  expect(files.filter((file) => unwanted.test(file))).toEqual([]);
});

it('depends on just the packages that its code and its build use', async () => {
  await shell({ cwd: scratch }, 'tar -xf "$1"', tarball);
  const root = join(scratch, 'package');
  const read = (file: string) => readFileSync(join(root, file), 'utf8');
  const imported = readdirSync(join(root, 'dist'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(js|d\.ts)$/.test(file))
    .flatMap((file) => [
      ...read(`dist/${file}`).matchAll(
        /(?:^(?:import|export|\}).* from |\bimport\(|\.url\)\.resolve\()["'](.+?)["']/gm,
      ),
    ])
    .map(([, specifier]) => /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier)
    .filter((name) => !/^([.#]|node:)/.test(name) && !builtinModules.includes(name));
  const headers = read('native/addon/reply.hpp').includes('<napi.h>') ? ['node-addon-api'] : [];
  const { dependencies } = JSON.parse(read('package.json')) as { dependencies: object };
  expect(new Set(Object.keys(dependencies))).toEqual(new Set([...imported, ...headers]));
});
