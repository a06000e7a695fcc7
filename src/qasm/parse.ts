import type { Circuit } from '../circuit/circuit.js';
import { checkParameterObject, type ParameterValues } from '../circuit/parameters/binding.js';
import { ProgramError } from '../circuit/site.js';
import { ArgumentError } from '../errors.js';
import { isRecord } from '../options.js';
import { warn } from '../platform/index.js';
import { describeValue } from '../wording.js';
import { Context } from './evaluate/context.js';
import { assignTo } from './evaluate/declarations.js';
import { RepeatedCalls } from './evaluate/repeated-calls.js';
import {
  finishProgram,
  runBlock,
  runGlobalStatement,
  runStatements,
} from './evaluate/statements.js';
import { callSubroutine } from './evaluate/subroutines.js';
import { evaluate, evaluateInteger } from './evaluate/values/expressions.js';
import { INCLUDES } from './gates/library.js';
import { Includes } from './includes.js';
import { Sources, type Source } from './source.js';
import { findOtherLanguage } from './syntax/hints.js';
import { nextStatement, parseVersion } from './syntax/program.js';
import { Tokens } from './syntax/tokens.js';
import type { Statement } from './syntax/tree.js';

/** For reading a program. */
export interface ParseOptions {
  /** The name that errors give the program. Included files are looked for beside it. */
  readonly file?: string;
  /** Values for `input` declarations, as numbers or as text such as `pi/2`. Others stay open. */
  readonly params?: Readonly<Record<string, ParameterValues[string] | string>>;
  /** Takes each warning, with its place, line and caret. By default it is a process warning. */
  readonly onWarning?: (message: string) => void;
}

const OPTION_NAMES = ['file', 'params', 'onWarning'];

/**
 * Reads an OpenQASM 2 or 3 program. Whatever does not depend on a measurement or on an open input
 * is worked out, so definitions, broadcasts and most loops are expanded.
 *
 * @throws ProgramError for a mistake or an unsupported feature, with its place.
 * @throws LimitError for a program that is past one of the stated limits.
 */
export function parseQasm(text: string, options: ParseOptions = {}): Circuit {
  return parseProgram(text, options);
}

/**
 * With `openValues`, real inputs stay parameters, and the values given for them are put there. The
 * path of each file that is included goes into `included`.
 */
export function parseProgram(
  text: string,
  options: ParseOptions,
  openValues?: Map<string, number>,
  included: string[] = [],
): Circuit {
  if (typeof text !== 'string') {
    throw new ArgumentError(
      `parseQasm: the program must be a string, not ${describeValue(text)}; ` +
        "read a file with readFile(path, 'utf8')",
    );
  }
  checkOptions(options);
  const sources = new Sources(options.onWarning ?? warn);
  const source = sources.add(options.file ?? '<input>', text);
  const tokens = new Tokens(sources, source);
  const version = parseVersion(tokens);
  try {
    tokens.version = version ?? (startsWithQelib1(sources, source) ? 2 : 3);
    const context = new Context(
      RECURSION,
      sources,
      tokens.version,
      options.params ?? {},
      openValues,
    );
    readStatements(context, tokens, new Includes(sources, options.file, included));
    return finishProgram(context, source.text.trimEnd().length);
  } catch (error) {
    const other = error instanceof ProgramError && !version && findOtherLanguage(source.text);
    throw other ? sources.error(other.offset, other.problem) : error;
  }
}

/** Without a version line, only this include marks a program as version 2. */
function startsWithQelib1(sources: Sources, source: Source): boolean {
  const tokens = new Tokens(sources, source);
  return tokens.accept('include') && tokens.text.slice(1, -1) === 'qelib1.inc';
}

function readStatements(context: Context, tokens: Tokens, includes: Includes): void {
  tokens.ignoresAngles = (name) => {
    const gate = context.gates.find(name);
    return gate?.kind === 'defined' && !gate.usesAngles && !context.subroutines.has(name);
  };
  const calls = new RepeatedCalls(context, tokens);
  const readByGrammar = () => {
    const statement = nextStatement(tokens);
    if (statement?.kind === 'include') readInclude(context, tokens, includes, statement);
    else if (statement) runGlobalStatement(context, statement);
  };
  while (!tokens.atEnd()) calls.take(readByGrammar);
}

function readInclude(
  context: Context,
  tokens: Tokens,
  includes: Includes,
  statement: Statement & { kind: 'include' },
): void {
  const library = INCLUDES.get(statement.path);
  if (library) return context.gates.include(library);
  includes.within(statement, (source) => {
    const included = new Tokens(context.sources, source);
    const { offset } = included;
    included.version = tokens.version;
    included.held = tokens.held;
    const version = parseVersion(included) ?? tokens.version;
    if (version !== tokens.version) {
      throw context.sources.error(
        offset,
        `this file is OpenQASM ${version} and the program is ${tokens.version}; use one version`,
      );
    }
    readStatements(context, included, includes);
    tokens.held = included.held;
  });
}

const RECURSION = { runBlock, runStatements, callSubroutine, evaluate, evaluateInteger, assignTo };

function checkOptions(options: unknown): void {
  const refuse = (problem: string) => new ArgumentError(`parseQasm: ${problem}`);
  if (!isRecord(options)) {
    throw refuse("the options must be an object, as in { file: 'bell.qasm' }");
  }
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown !== undefined) {
    throw refuse(`there is no option ${unknown}; the options are ${OPTION_NAMES.join(', ')}`);
  }
  const { file, params, onWarning } = options;
  if (file !== undefined && typeof file !== 'string') {
    throw refuse(`file must be a path, not ${describeValue(file)}`);
  }
  if (onWarning !== undefined && typeof onWarning !== 'function') {
    throw refuse(`onWarning must be a function, not ${describeValue(onWarning)}`);
  }
  if (params !== undefined) checkParameterObject(params);
}
