// Writes docs/api.md, the list of exports, from the package's declarations. With --check, it fails if that page is stale.

import { readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import ts from 'typescript';

const ENTRY = fileURLToPath(new URL('../dist/index.d.ts', import.meta.url));
const PAGE = fileURLToPath(new URL('../docs/api.md', import.meta.url));

const program = ts.createProgram([ENTRY], { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();

/** @param {ts.Symbol} symbol */
function original(symbol) {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** @param {ts.Symbol} symbol */
function describe(symbol) {
  const about = ts
    .displayPartsToString(symbol.getDocumentationComment(checker))
    .replaceAll('\n', ' ');
  const [firstSentence] = about.split(/(?<=\.) (?=[A-Z`])/);
  return `- \`${symbol.name}\`: ${firstSentence}`;
}

async function generate() {
  const entry = program.getSourceFile(ENTRY);
  const module = entry && checker.getSymbolAtLocation(entry);
  if (!module) throw new Error(`${ENTRY} is missing. Run: npm run build:ts`);
  const exported = checker.getExportsOfModule(module).map(original);
  const silent = exported.filter((symbol) => symbol.getDocumentationComment(checker).length === 0);
  if (silent.length > 0) {
    throw new Error(`these exports need a comment: ${silent.map(({ name }) => name).join(', ')}`);
  }

  const having = (/** @type {ts.SymbolFlags} */ flags) =>
    exported.filter((symbol) => symbol.flags & flags);
  const types = having(ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias);
  const page = [
    '# Exports',
    'All that `qsim` exports. The [library](library.md) is the guide to it, and its declarations, which ' +
      'an editor shows, describe each member. Types that are not listed may change. ' +
      '`npm run docs:api` writes this page.',
    '## Functions',
    having(ts.SymbolFlags.Function).map(describe).sort().join('\n'),
    '## Classes',
    having(ts.SymbolFlags.Class)
      .map(({ name }) => `\`${name}\``)
      .sort()
      .join(', '),
    '## Types',
    types
      .map(({ name }) => `\`${name}\``)
      .sort()
      .join(', '),
  ].join('\n\n');
  return format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE });
}

const page = await generate();
if (!process.argv.includes('--check')) {
  await writeFile(PAGE, page);
} else if (page !== (await readFile(PAGE, 'utf8'))) {
  console.error('docs/api.md is not what the source says. Run: npm run docs:api');
  process.exitCode = 1;
}
