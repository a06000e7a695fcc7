import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT_ROOT } from '../support/processes.js';
import { PAGES, type Page } from './pages.js';

/** As GitHub names them. */
function anchorsOf({ prose }: Page): string[] {
  return Array.from(prose.matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf({ path, prose }: Page): { file: string; anchor?: string }[] {
  return Array.from(
    prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g),
    ([, file, anchor]) => ({
      file: file === '' ? path : join(dirname(path), file),
      anchor,
    }),
  );
}

it.each(PAGES)('every link of $path leads somewhere', (page) => {
  const broken = linksOf(page).filter(({ file, anchor }) => {
    if (anchor === undefined) return !existsSync(join(PROJECT_ROOT, file));
    const target = PAGES.find(({ path }) => path === file);
    return !target || !anchorsOf(target).includes(anchor);
  });
  expect(broken).toEqual([]);
});

it('the README lists every page', () => {
  const [readme, ...others] = PAGES;
  expect(linksOf(readme).map(({ file }) => file)).toEqual(
    expect.arrayContaining(others.map(({ path }) => path)),
  );
});
