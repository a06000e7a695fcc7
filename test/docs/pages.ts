// The README and the manual, and the samples of code in them.

import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/processes.js';

export interface Sample {
  /** The page and the line. */
  readonly place: string;
  readonly language: string;
  readonly code: string;
  /** From a line `<!-- not run: REASON -->` above it. */
  readonly excuse?: string;
}

export interface Page {
  readonly path: string;
  /** Its text without the samples. */
  readonly prose: string;
  readonly samples: readonly Sample[];
}

const FENCED = /^(?:<!-- not run: (.+) -->\n+)?```(.*)\n([^]*?)^```$/gm;

function readPage(path: string): Page {
  const text = readFileSync(join(PROJECT_ROOT, path), 'utf8');
  const samples = Array.from(
    text.matchAll(FENCED),
    ({ 1: excuse, 2: language, 3: code, index }) => ({
      place: `${path}:${text.slice(0, index).split('\n').length}`,
      language,
      code,
      excuse,
    }),
  );
  return { path, prose: text.replace(FENCED, ''), samples };
}

export const PAGES: readonly Page[] = [
  'README.md',
  ...readdirSync(join(PROJECT_ROOT, 'docs')).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
].map(readPage);
