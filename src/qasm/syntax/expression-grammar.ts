// value      = 'measure' operand | '{' values '}' | expression ('++' expression)*
// expression = unary (operator unary)*
// unary      = ('+' | '-' | '!' | '~') unary | primary indices* ('**' unary)?
// primary    = literal | name | '$' digits | name '(' expressions ')' | type '(' expression ')'
//            | '(' expression ')' | 'durationof' '(' block ')'
// indices    = '[' (index (',' index)*) ']'
// index      = '{' expressions '}' | expression | expression? ':' expression? (':' expression?)?
// type       = type-name ('[' expression ']')? | 'complex' ('[' type ']')?

import { MAX_INTEGER_BITS } from '../../circuit/classical/operators.js';
import { plural } from '../../wording.js';
import type { Tokens } from './tokens.js';
import type { BinaryOperator, ChainLink, Literal, ScalarType, Syntax, TypeName } from './tree.js';

/** The operators that group to the left, from the loosest to the tightest. */
const LEVELS = ['||', '&&', '|', '^', '&', '== !=', '< <= > >=', '<< >>', '+ -', '* / %'];
const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LEVELS.flatMap((operators, level) => operators.split(' ').map((text) => [text, level] as const)),
);

const TYPES: ReadonlyMap<string, TypeName> = new Map([
  ...(['bool', 'bit', 'int', 'uint', 'float', 'angle', 'duration', 'complex'] as const).map(
    (name) => [name, name] as const,
  ),
  ['stretch', 'duration'],
]);

const NANOSECONDS: ReadonlyMap<string, number> = new Map(
  Object.entries({ ns: 1, us: 1e3, '\u00B5s': 1e3, '\u03BCs': 1e3, ms: 1e6, s: 1e9, dt: 1 }),
);

/** Shared, because making a bigint for every index is slow. */
const SMALL_INTEGERS = Array.from({ length: 128 }, (_, value) => BigInt(value));

/** Reads what may stand to the right of `=`. */
export function parseValue(tokens: Tokens): Syntax {
  const { offset } = tokens;
  if (tokens.accept('measure')) return { kind: 'measure', offset, operand: parseOperand(tokens) };
  if (tokens.at('{')) return parseSet(tokens);
  const items = [parseExpression(tokens)];
  while (tokens.accept('++')) items.push(parseExpression(tokens));
  return items.length === 1 ? items[0] : { kind: 'concatenation', offset, items };
}

export function parseExpression(tokens: Tokens): Syntax {
  return parseChain(tokens, 0);
}

/** Reads a gate's angle, which in version 2 has rules of its own. */
export function parseAngle(tokens: Tokens): Syntax {
  tokens.allReal = tokens.version === 2;
  const angle = parseExpression(tokens);
  tokens.allReal = false;
  return angle;
}

/** Takes the angles of a call without reading them, and gives a 0 for each. */
export function skipAngles(tokens: Tokens): Syntax[] {
  if (!tokens.accept('(') || tokens.accept(')')) return [];
  const zero = (): Literal => ({ kind: 'literal', offset: tokens.offset, type: 'float', value: 0 });
  const angles = [zero()];
  for (let open = 1; open > 0; tokens.advance()) {
    if (tokens.atEnd() || tokens.at(';')) throw tokens.unexpected("',' or ')'");
    if (tokens.at('(') || tokens.at('[')) open++;
    if (tokens.at(')') || tokens.at(']')) open--;
    if (tokens.at(',') && open === 1) angles.push(zero());
  }
  return angles;
}

/** Reads a name or a physical qubit, with any indices. */
export function parseOperand(tokens: Tokens, expected = 'a qubit or a register'): Syntax {
  const { kind, offset, text } = tokens;
  if (kind === 'physical') {
    tokens.advance();
    return { kind: 'physical', offset, qubit: Number(text.slice(1)) };
  }
  return parseIndices(tokens, { kind: 'name', offset, name: tokens.name(expected).text });
}

/** Reads any indices that follow `base`. */
export function parseIndices(tokens: Tokens, base: Syntax): Syntax {
  if (!tokens.at('[')) return base;
  const { allReal } = tokens;
  tokens.allReal = false;
  tokens.advance();
  const lists = [tokens.listUntil(']', parseIndex)];
  while (tokens.accept('[')) lists.push(tokens.listUntil(']', parseIndex));
  tokens.allReal = allReal;
  return { kind: 'index', offset: base.offset, base, lists };
}

/** Reads an expression, a range or a set. */
export function parseIndex(tokens: Tokens): Syntax {
  if (tokens.at('{')) return parseSet(tokens);
  const { offset } = tokens;
  const start = tokens.at(':') ? undefined : parseExpression(tokens);
  if (start && !tokens.at(':')) return start;
  tokens.advance();
  const second = parseBound(tokens);
  if (!tokens.accept(':')) return { kind: 'range', offset, start, step: undefined, stop: second };
  return { kind: 'range', offset, start, step: second, stop: parseBound(tokens) };
}

export function atScalarType(tokens: Tokens): boolean {
  return tokens.version === 3 && TYPES.has(tokens.text);
}

export function parseScalarType(tokens: Tokens): ScalarType {
  const kind = TYPES.get(tokens.text);
  if (kind === undefined) throw tokens.unexpected('a type, such as int or bit[2]');
  tokens.advance();
  if (kind === 'bool' || kind === 'duration') return { kind };
  if (kind !== 'complex') return { kind, width: parseSize(tokens) };
  if (!tokens.accept('[')) return { kind };
  tokens.expect('float');
  const width = parseSize(tokens);
  tokens.expect(']');
  return { kind, width };
}

/** Reads `[size]`, if it is there. */
export function parseSize(tokens: Tokens): Syntax | undefined {
  if (!tokens.accept('[')) return undefined;
  const size = parseExpression(tokens);
  tokens.expect(']');
  return size;
}

function parseBound(tokens: Tokens): Syntax | undefined {
  return tokens.at(':') || tokens.at(']') || tokens.at(',') ? undefined : parseExpression(tokens);
}

function parseSet(tokens: Tokens): Syntax {
  const { offset } = tokens;
  tokens.descend();
  tokens.advance();
  const items = tokens.listUntil('}', parseValue);
  tokens.ascend();
  return { kind: 'set', offset, items };
}

function parseChain(tokens: Tokens, loosest: number): Syntax {
  const { offset } = tokens;
  tokens.descend();
  const first = parseUnary(tokens);
  let links: ChainLink[] | undefined;
  for (;;) {
    const level = PRECEDENCE.get(tokens.text);
    if (level === undefined || level < loosest) break;
    const { text, offset } = tokens;
    tokens.advance();
    const operand = parseChain(tokens, level + 1);
    (links ??= []).push({ operator: text as BinaryOperator, offset, operand });
  }
  tokens.ascend();
  return links ? { kind: 'chain', offset, first, links } : first;
}

function parseUnary(tokens: Tokens): Syntax {
  const { offset, text } = tokens;
  if (text === '-' || text === '+' || text === '!' || text === '~') {
    tokens.advance();
    return { kind: 'unary', offset, operator: text, operand: parseChain(tokens, LEVELS.length) };
  }
  const first = parseIndices(tokens, parsePrimary(tokens));
  const powerAt = tokens.offset;
  if (!tokens.accept('**') && !(tokens.allReal && tokens.accept('^'))) return first;
  const operand = parseChain(tokens, LEVELS.length);
  return { kind: 'chain', offset, first, links: [{ operator: '**', offset: powerAt, operand }] };
}

function parsePrimary(tokens: Tokens): Syntax {
  const { kind, offset, text } = tokens;
  if (kind === 'integer' || kind === 'real') return parseNumber(tokens);
  if (kind === 'string') return parseBitString(tokens);
  if (kind === 'physical') return parseOperand(tokens);
  if (tokens.at('(')) return parseBracketed(tokens);
  if (tokens.atName()) {
    tokens.advance();
    if (!tokens.at('(')) return { kind: 'name', offset, name: text };
    const operands = tokens.optionalBracketedList(parseExpression);
    return { kind: 'function', offset, name: text, operands };
  }
  if (atScalarType(tokens)) {
    return { kind: 'cast', offset, type: parseScalarType(tokens), operand: parseBracketed(tokens) };
  }
  if (tokens.accept('true') || tokens.accept('false')) {
    return { kind: 'literal', offset, type: 'bool', value: text === 'true' ? 1n : 0n };
  }
  if (!tokens.accept('durationof')) throw tokens.unexpected("a number, a name or '('");
  skipBracketed(tokens);
  return { kind: 'literal', offset, type: 'duration', value: NaN };
}

export function parseBracketed(tokens: Tokens): Syntax {
  tokens.expect('(');
  const inner = parseExpression(tokens);
  tokens.expect(')');
  return inner;
}

/** The statements in `durationof` never run. */
function skipBracketed(tokens: Tokens): void {
  tokens.expect('(');
  for (let open = 1; open > 0; tokens.advance()) {
    if (tokens.atEnd()) throw tokens.unexpected("the ')' that ends durationof");
    if (tokens.at('(')) open++;
    if (tokens.at(')')) open--;
  }
}

function parseNumber(tokens: Tokens): Literal {
  const { kind, offset, text } = tokens;
  const digits = text.includes('_') ? text.replaceAll('_', '') : text;
  tokens.advance();
  if (tokens.kind === 'name' && tokens.version === 3) {
    if (tokens.accept('im')) {
      return { kind: 'literal', offset, type: 'complex', value: Number(digits) };
    }
    const unit = NANOSECONDS.get(tokens.text);
    if (unit !== undefined) {
      const isInDt = tokens.at('dt');
      tokens.advance();
      return { kind: 'literal', offset, type: 'duration', value: Number(digits) * unit, isInDt };
    }
  }
  if (kind === 'real' || tokens.allReal) {
    return { kind: 'literal', offset, type: 'float', value: Number(digits) };
  }
  return { kind: 'literal', offset, type: 'int', value: readInteger(tokens, digits, offset) };
}

function parseBitString(tokens: Tokens): Literal {
  const { offset, text } = tokens;
  const bits = text.slice(1, -1).replaceAll('_', '');
  if (bits === '' || /[^01]/.test(bits)) {
    throw tokens.error('a string in an expression must be bits, such as "0101"');
  }
  tokens.advance();
  const value = readInteger(tokens, `0b${bits}`, offset);
  return { kind: 'literal', offset, type: 'bit', value, width: bits.length };
}

function readInteger(tokens: Tokens, digits: string, offset: number): bigint {
  if (digits.length < 10) return SMALL_INTEGERS[Number(digits)] ?? BigInt(digits);
  const value = digits.length <= MAX_INTEGER_BITS + 2 ? BigInt(digits) : undefined;
  if (value !== undefined && value >> BigInt(MAX_INTEGER_BITS) === 0n) return value;
  throw tokens.sources.limitError(
    offset,
    `this integer is too large; the limit is ${plural(MAX_INTEGER_BITS, 'bit')}`,
  );
}
