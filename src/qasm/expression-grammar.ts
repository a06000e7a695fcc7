// expression = product (('+' | '-') product)*
// product    = unary (('*' | '/') unary)*
// unary      = ('+' | '-') unary | primary ('^' unary)?
// primary    = number | name | name '(' expression ')' | '(' expression ')'

import { MAX_EXPRESSION_DEPTH } from './limits.js';
import type { BinaryOperator, Expression, Link } from './syntax.js';
import type { Tokens } from './tokens.js';

/** The operators that group to the left, from the loosest to the tightest. */
const PRECEDENCE: readonly (readonly BinaryOperator[])[] = [
  ['+', '-'],
  ['*', '/'],
];

/** Reads one expression. */
export function parseExpression(tokens: Tokens): Expression {
  return parseChain(tokens, 0, 0);
}

function parseChain(tokens: Tokens, level: number, depth: number): Expression {
  if (level === PRECEDENCE.length) return parseUnary(tokens, depth);
  const { offset } = tokens;
  const first = parseChain(tokens, level + 1, depth);
  const links: Link[] = [];
  for (;;) {
    const operator = PRECEDENCE[level].find((candidate) => tokens.at(candidate));
    if (operator === undefined) break;
    tokens.advance();
    links.push({ operator, operand: parseChain(tokens, level + 1, depth) });
  }
  return links.length === 0 ? first : { kind: 'chain', offset, first, links };
}

/** Every cycle of the grammar passes through here, so this is where its depth is bounded. */
function parseUnary(tokens: Tokens, depth: number): Expression {
  const { offset, text } = tokens;
  if (depth > MAX_EXPRESSION_DEPTH) {
    throw tokens.source.limitError(
      offset,
      `this expression is nested too deeply; the limit is ${MAX_EXPRESSION_DEPTH} levels`,
    );
  }
  if (text === '-' || text === '+') {
    tokens.advance();
    return { kind: 'unary', offset, operator: text, operand: parseUnary(tokens, depth + 1) };
  }
  const first = parsePrimary(tokens, depth);
  if (!tokens.accept('^')) return first;
  const exponent = parseUnary(tokens, depth + 1);
  return { kind: 'chain', offset, first, links: [{ operator: '^', operand: exponent }] };
}

function parsePrimary(tokens: Tokens, depth: number): Expression {
  const { kind, offset, text } = tokens;
  if (kind === 'integer' || kind === 'real') {
    tokens.advance();
    return { kind: 'number', offset, value: Number(text) };
  }
  if (kind === 'name') {
    tokens.advance();
    if (!tokens.at('(')) return { kind: 'name', offset, name: text };
    return { kind: 'function', offset, name: text, argument: parseBracketed(tokens, depth) };
  }
  if (tokens.at('(')) return parseBracketed(tokens, depth);
  throw tokens.unexpected("a number, a name or '('");
}

function parseBracketed(tokens: Tokens, depth: number): Expression {
  tokens.expect('(');
  const inner = parseChain(tokens, 0, depth + 1);
  tokens.expect(')');
  return inner;
}
