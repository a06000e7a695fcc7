// Writes docs/api.md from the package's declarations. With --check, it fails if that page is stale.

import { readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import ts from 'typescript';

const DECLARATIONS = fileURLToPath(new URL('../dist/', import.meta.url));
const ENTRY = `${DECLARATIONS}index.d.ts`;
const PAGE = fileURLToPath(new URL('../docs/api.md', import.meta.url));

/** Kinds of instruction whose fields are no part of the interface, and what only those name. */
const OPAQUE = new Set([
  'Assignment',
  'ComputedGate',
  'Conditional',
  'Failure',
  'Jump',
  'Loop',
  'VariableMeasurement',
]);

const program = ts.createProgram([ENTRY], { module: ts.ModuleKind.NodeNext, types: [] });
const checker = program.getTypeChecker();

/** @param {ts.Symbol} symbol */
function original(symbol) {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** @param {ts.Node} node */
function isHidden(node) {
  const modifiers = (ts.canHaveModifiers(node) && ts.getModifiers(node)) || [];
  return (
    (ts.isPropertyDeclaration(node) && ts.isPrivateIdentifier(node.name)) ||
    modifiers.some(
      ({ kind }) =>
        kind === ts.SyntaxKind.PrivateKeyword || kind === ts.SyntaxKind.ProtectedKeyword,
    ) ||
    ts.getJSDocTags(node).some(({ tagName }) => tagName.text === 'internal')
  );
}

/**
 * A declaration as code, without its hidden members. The package's types that it names join `named`.
 * @param {ts.Declaration} declaration
 * @param {Set<ts.Symbol>} named
 */
function codeOf(declaration, named) {
  const { text } = declaration.getSourceFile();
  let code = '';
  let position = declaration.getStart();
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (isHidden(node)) {
      code += text.slice(position, node.getFullStart());
      position = node.getEnd();
      return;
    }
    const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const symbol = found && original(found);
    const home = symbol?.declarations?.[0].parent;
    const isOurs = home && ts.isSourceFile(home) && home.fileName.startsWith(DECLARATIONS);
    if (symbol && isOurs && !OPAQUE.has(symbol.name)) named.add(symbol);
    node.forEachChild(visit);
  };
  declaration.forEachChild(visit);
  return (code + text.slice(position, declaration.getEnd())).replace(/^(export )?(declare )?/, '');
}

/**
 * @param {ts.Symbol} symbol
 * @param {Set<ts.Symbol>} named
 */
function describe(symbol, named) {
  const about = ts.displayPartsToString(symbol.getDocumentationComment(checker));
  const failures = symbol
    .getJsDocTags()
    .filter(({ name }) => name === 'throws')
    .map(({ text }) => `Throws ${ts.displayPartsToString(text)}`);
  const code = (symbol.declarations ?? []).map((each) => codeOf(each, named)).join('\n');
  const prose = [about.replaceAll('\n', ' '), ...failures].filter(Boolean);
  return [`### \`${symbol.name}\``, ...prose, `\`\`\`ts\n${code}\n\`\`\``].join('\n\n');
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

  // The set grows as it is walked, until it has every type that an export leads to.
  const named = new Set(exported);
  /** @type {Record<string, string[]>} */
  const sections = { Functions: [], Classes: [], Types: [], 'Parts of those': [] };
  for (const symbol of named) {
    let section = exported.includes(symbol) ? 'Types' : 'Parts of those';
    if (symbol.flags & ts.SymbolFlags.Function) section = 'Functions';
    if (symbol.flags & ts.SymbolFlags.Class && exported.includes(symbol)) section = 'Classes';
    sections[section].push(describe(symbol, named));
  }
  const page = [
    '# API reference',
    'All that `qsim` exports. [Library](library.md) is the guide to it. The names under ' +
      '[Parts of those](#parts-of-those) cannot be imported, and a release may change them. ' +
      '`npm run docs:api` writes this page from the source.',
    ...Object.entries(sections).flatMap(([title, parts]) => [`## ${title}`, ...parts.sort()]),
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
