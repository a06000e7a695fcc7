// The shape of src/ and native/, beyond the direction of imports, which ESLint checks.

import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT_ROOT } from './support/processes.js';

const filesIn = (folder: string) =>
  readdirSync(PROJECT_ROOT + folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.\w+$/.test(file))
    .map((file) => join(folder, file));

it('no folder has more than 20 files', () => {
  const folders = [...filesIn('src'), ...filesIn('native')].map(dirname);
  expect(
    new Set(folders.filter((each) => folders.filter((other) => other === each).length > 20)),
  ).toEqual(new Set());
});

it('no file of src/ imports itself through others, types included', () => {
  const finished = new Set<string>();
  const cycles: string[] = [];
  const visit = (file: string, path: readonly string[]): void => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (path.includes(file) || finished.has(file)) return;
    for (const [, name] of readFileSync(PROJECT_ROOT + file, 'utf8').matchAll(
      /(?:from |import\()'(\..*)\.js'/g,
    )) {
      visit(join(dirname(file), `${name}.ts`), [...path, file]);
    }
    finished.add(file);
  };
  for (const file of filesIn('src')) visit(file, []);
  expect(cycles).toEqual([]);
});
