// The release's npm packages: qsim itself, and one for each prebuilt addon.

import { copyFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../npm.js';
import { call } from './tools.js';

/** @type {unknown} */
const parsed = JSON.parse(readFileSync(`${PACKAGE_ROOT}package.json`, 'utf8'));
export const MANIFEST =
  /** @type {Record<string, unknown> & { version: string, files: string[] }} */ (parsed);

/**
 * Lays out the package of one addon in `folder`, and gives its name.
 * @param {string} folder
 * @param {string} cpu
 * @param {string} addon
 */
export function stageAddon(folder, cpu, addon) {
  const { version, license } = MANIFEST;
  const name = `@qsimjs/linux-${cpu}`;
  mkdirSync(folder, { recursive: true });
  copyFileSync(addon, join(folder, 'qsim.node'));
  copyFileSync(`${PACKAGE_ROOT}LICENSE`, join(folder, 'LICENSE'));
  const description = `qsim's native addon for Linux on ${cpu}`;
  const platform = { os: ['linux'], cpu: [cpu], libc: ['glibc'] };
  writeManifest(folder, { name, version, description, license, main: 'qsim.node', ...platform });
  return name;
}

/**
 * Lays out qsim in `folder`, with no install script.
 * @param {string} folder
 * @param {readonly string[]} addons The names of their packages.
 */
export function stageLibrary(folder, addons) {
  const tops = new Set(
    MANIFEST.files.filter((file) => !file.startsWith('!')).map((file) => file.split('/')[0]),
  );
  for (const top of [...tops, 'README.md', 'LICENSE'])
    cpSync(PACKAGE_ROOT + top, join(folder, top), { recursive: true });
  const optionalDependencies = dependenciesOn(addons);
  writeManifest(folder, {
    ...MANIFEST,
    scripts: undefined,
    devDependencies: undefined,
    optionalDependencies,
  });
}

/** @param {readonly string[]} addons */
export function dependenciesOn(addons) {
  return Object.fromEntries(addons.map((name) => [name, MANIFEST.version]));
}

/**
 * @param {string} folder
 * @param {object} manifest
 */
export function writeManifest(folder, manifest) {
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);
}

/**
 * @param {string} folder
 * @param {string} destination
 */
export function pack(folder, destination) {
  call(['npm', 'pack', '--silent', '--pack-destination', destination, '--prefix', folder], {
    cwd: folder,
  });
}
