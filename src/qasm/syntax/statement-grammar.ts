// statement = declaration | 'include' string ';' | 'let' name '=' value ';'
//           | 'gate' gate block | 'opaque' gate ';' | 'def' subroutine block | 'extern' ... ';'
//           | 'measure' operand ('->' operand)? ';' | 'reset' operands ';'
//           | ('barrier' | 'nop' | 'delay' size) operands? ';' | 'box' size? block | block
//           | 'if' '(' expression ')' body ('else' body)? | 'while' '(' expression ')' body
//           | 'for' type? name 'in' ('[' range ']' | value) body
//           | 'switch' '(' expression ')' '{' (('case' expressions | 'default') block)* '}'
//           | ('break' | 'continue' | 'end' | 'return' value?) ';'
//           | operand operator? '=' value ';'
//           | (modifier '@')* name ('(' angles? ')')? size? operands? ';'
// body      = block | statement
// block     = '{' statement* '}'
//
// Version 2 has fewer keywords, and so fewer of these.

import {
  parseDeclaration,
  parseExtern,
  parseGateSignature,
  parseSubroutineSignature,
} from './declaration-grammar.js';
import {
  atScalarType,
  parseAngle,
  parseBracketed,
  parseExpression,
  parseIndex,
  parseIndices,
  parseOperand,
  parseScalarType,
  parseSize,
  parseValue,
  skipAngles,
} from './expression-grammar.js';
import { parseNaming, parsePragma, skipDirective } from './pragma-grammar.js';
import { KEYWORDS, type Tokens } from './tokens.js';
import type { BinaryOperator, Block, Modifier, Statement, Syntax } from './tree.js';

/** A rule starts with its keyword as the current token. */
type Rule = (tokens: Tokens) => Statement;

const ASSIGNMENTS: ReadonlySet<string> = new Set(
  '= += -= *= /= %= **= &= |= ^= <<= >>='.split(' '),
);

const DECLARATIONS =
  'qreg creg qubit const input output array bool bit int uint float angle complex duration stretch';

const RULES: ReadonlyMap<string, Rule> = new Map<string, Rule>([
  ...DECLARATIONS.split(' ').map((word) => [word, parseDeclaration] as const),
  ...['inv', 'ctrl', 'negctrl'].map((word) => [word, parseCall] as const),
  ...['break', 'continue', 'end', 'return'].map((word) => [word, parseJump] as const),
  ...['cal', 'defcal'].map((word) => [word, refusePulses] as const),
  ['defcalgrammar', parseCalibrationGrammar],
  ['include', parseInclude],
  ['let', parseAlias],
  ['gate', (tokens) => ({ ...parseGateSignature(tokens), body: parseBlock(tokens, "',' or '{'") })],
  ['opaque', parseOpaque],
  ['def', (tokens) => ({ ...parseSubroutineSignature(tokens), body: parseBlock(tokens) })],
  ['extern', parseExtern],
  ['measure', parseMeasure],
  ['reset', parseReset],
  ['barrier', parseIdle],
  ['delay', parseIdle],
  ['box', parseBox],
  ['if', parseIf],
  ['for', parseFor],
  ['while', parseWhile],
  ['switch', parseSwitch],
  ['OPENQASM', refuseVersion],
]);

/** The next statement, or nothing for an empty one, a pragma or an annotation. */
export function parseStatement(tokens: Tokens): Statement | undefined {
  const { offset, text } = tokens;
  if (tokens.atName()) return parseCall(tokens);
  if (tokens.accept(';') || skipDirective(tokens)) return undefined;
  if (tokens.at('{')) return { kind: 'block', offset, body: parseBlock(tokens) };
  if (tokens.at('#') || tokens.at('@') || tokens.at('pragma')) {
    const parameter = parseNaming(tokens);
    if (parameter === undefined) return parsePragma(tokens) ?? refuseStatement(tokens);
    if (!tokens.at('input')) throw tokens.unexpected('an input after @qsim.name');
    const declaration = parseDeclaration(tokens);
    return declaration.kind === 'declaration' ? { ...declaration, parameter } : declaration;
  }
  const rule = tokens.kind === 'name' ? RULES.get(text) : undefined;
  return (rule ?? refuseStatement)(tokens);
}

function refuseStatement(tokens: Tokens): never {
  throw tokens.unexpected('a statement');
}

function parseBlock(tokens: Tokens, expected?: string): Block {
  const { offset } = tokens;
  tokens.expect('{', expected);
  tokens.descend();
  const statements: Statement[] = [];
  while (!tokens.accept('}')) {
    if (tokens.atEnd()) {
      const line = tokens.sources.describeLine(offset, offset);
      throw tokens.unexpected(`the '}' for the '{' ${line}`);
    }
    const statement = parseStatement(tokens);
    if (statement) statements.push(statement);
  }
  tokens.ascend();
  return statements;
}

function parseBody(tokens: Tokens): Block {
  while (skipDirective(tokens));
  if (tokens.at('{')) return parseBlock(tokens);
  tokens.descend();
  const statement = parseStatement(tokens);
  tokens.ascend();
  return statement ? [statement] : [];
}

function refuseVersion(tokens: Tokens): never {
  throw tokens.error('the version may be given only once, at the start; remove this line');
}

function refusePulses(tokens: Tokens): never {
  throw tokens.error(
    `${tokens.text} describes pulses, which cannot be simulated; ` +
      'remove it, and give the gate a gate definition if it has none',
  );
}

/** It only names a language for pulses, and is harmless without any. */
function parseCalibrationGrammar(tokens: Tokens): Statement {
  return { kind: 'block', offset: parseInclude(tokens).offset, body: [] };
}

function parseInclude(tokens: Tokens): Statement {
  tokens.advance();
  const { kind, offset, text } = tokens;
  if (kind !== 'string') throw tokens.unexpected('a file name in straight quotes');
  tokens.advance();
  tokens.expect(';');
  return { kind: 'include', offset, path: text.slice(1, -1) };
}

function parseAlias(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  const name = tokens.newName('a name');
  tokens.expect('=');
  const value = parseValue(tokens);
  tokens.expect(';');
  return { kind: 'alias', offset, name, value };
}

function parseOpaque(tokens: Tokens): Statement {
  const signature = parseGateSignature(tokens);
  tokens.expect(';', "',' or ';'");
  return { ...signature, body: undefined };
}

function parseMeasure(tokens: Tokens): Statement {
  const { offset } = tokens;
  const value = parseValue(tokens);
  if (tokens.version === 3 && tokens.accept(';')) return { kind: 'expression', offset, value };
  tokens.expect('->', "'->' and the bit to write");
  const target = parseOperand(tokens, 'a bit or a classical register');
  tokens.expect(';');
  return { kind: 'assign', offset, target, value };
}

function parseReset(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  return { kind: 'reset', offset, operands: tokens.listUntil(';', parseOperand) };
}

function parseIdle(tokens: Tokens): Statement {
  const { offset, text } = tokens;
  tokens.advance();
  const duration = text === 'delay' ? parseSize(tokens) : undefined;
  if (text === 'delay' && !duration) throw tokens.unexpected("'[' and a duration");
  return { kind: 'idle', offset, operands: parseOperands(tokens), duration };
}

function parseBox(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  parseSize(tokens);
  return { kind: 'block', offset, body: parseBlock(tokens) };
}

function parseIf(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  const condition = parseBracketed(tokens);
  const body = parseBody(tokens);
  const otherwise = tokens.version === 3 && tokens.accept('else') ? parseBody(tokens) : [];
  return { kind: 'if', offset, condition, body, otherwise };
}

function parseFor(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  const type = atScalarType(tokens) ? parseScalarType(tokens) : undefined;
  const name = tokens.newName("the loop's variable, as in for int i in [0:3]");
  tokens.expect('in');
  let values: Syntax;
  if (tokens.accept('[')) {
    values = parseIndex(tokens);
    if (values.kind !== 'range') throw tokens.unexpected("':' (a list of values goes in { })");
    tokens.expect(']');
  } else {
    values = parseValue(tokens);
  }
  return { kind: 'for', offset, type, name, values, body: parseBody(tokens) };
}

function parseWhile(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  return { kind: 'while', offset, condition: parseBracketed(tokens), body: parseBody(tokens) };
}

function parseSwitch(tokens: Tokens): Statement {
  const { offset } = tokens;
  tokens.advance();
  const subject = parseBracketed(tokens);
  tokens.expect('{');
  const cases = [];
  let otherwise: Block | undefined;
  while (!tokens.accept('}')) {
    if (tokens.accept('case')) {
      cases.push({ labels: tokens.list(parseExpression, '{'), body: parseBlock(tokens) });
    } else if (otherwise === undefined && tokens.accept('default')) {
      otherwise = parseBlock(tokens);
    } else {
      throw tokens.unexpected(otherwise ? "case or '}'" : "case, default or '}'");
    }
  }
  return { kind: 'switch', offset, subject, cases, otherwise: otherwise ?? [] };
}

function parseJump(tokens: Tokens): Statement {
  const { offset } = tokens;
  const kind = tokens.text as 'break' | 'continue' | 'end' | 'return';
  tokens.advance();
  const value = kind === 'return' && !tokens.at(';') ? parseValue(tokens) : undefined;
  tokens.expect(';');
  return kind === 'return' ? { kind, offset, value } : { kind, offset };
}

/** Reads a statement that starts with a name or a modifier: a call, or an assignment. */
function parseCall(tokens: Tokens): Statement {
  const modifiers: Modifier[] = [];
  for (;;) {
    const { offset, text: name, version } = tokens;
    if (version === 3 && (name === 'inv' || name === 'ctrl' || name === 'negctrl')) {
      tokens.advance();
      const operand = name !== 'inv' && tokens.at('(') ? parseBracketed(tokens) : undefined;
      tokens.expect('@');
      modifiers.push({ kind: name, offset, operand });
      continue;
    }
    tokens.name('a gate');
    const isAssignment = tokens.at('[') || ASSIGNMENTS.has(tokens.text);
    if (isAssignment && modifiers.length === 0) return parseAssignment(tokens, name, offset);
    // Qiskit gives such a gate its Python arguments, as in `pauli(YX)` or `initialize(0.8, 0.6j)`.
    const isSkipped = tokens.at('(') && tokens.ignoresAngles(name);
    const angles = isSkipped ? skipAngles(tokens) : tokens.optionalBracketedList(parseAngle);
    if (version === 3 && name === 'pow' && angles.length === 1 && tokens.accept('@')) {
      modifiers.push({ kind: name, offset, operand: angles[0] });
      continue;
    }
    if (version === 3) parseSize(tokens);
    if (version === 2 && !tokens.atName()) refuseVersion3(tokens, name, offset);
    return { kind: 'call', offset, name, modifiers, angles, operands: parseOperands(tokens) };
  }
}

function parseAssignment(tokens: Tokens, name: string, offset: number): Statement {
  const target = parseIndices(tokens, { kind: 'name', offset, name });
  const { text } = tokens;
  if (!ASSIGNMENTS.has(text)) {
    if (tokens.version === 2) refuseVersion3(tokens, name, offset);
    if (tokens.version === 2 || !(tokens.atName() || tokens.kind === 'physical')) {
      throw tokens.unexpected("'='");
    }
    // The brackets held a gate's duration.
    const operands = parseOperands(tokens);
    return { kind: 'call', offset, name, modifiers: [], angles: [], operands };
  }
  tokens.advance();
  const value = parseValue(tokens);
  tokens.expect(';');
  const operator = text === '=' ? undefined : (text.slice(0, -1) as BinaryOperator);
  return { kind: 'assign', offset, target, operator, value };
}

function parseOperands(tokens: Tokens): Syntax[] {
  return tokens.accept(';') ? [] : tokens.listUntil(';', parseOperand);
}

function refuseVersion3(tokens: Tokens, word: string, offset: number): void {
  if (!KEYWORDS[3].has(word)) return;
  throw tokens.sources.error(offset, `${word} is not in OpenQASM 2; start with 'OPENQASM 3;'`);
}
