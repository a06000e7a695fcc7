// program = ('OPENQASM' version ';')? statement*

import { skipDirective } from './pragma-grammar.js';
import { parseStatement } from './statement-grammar.js';
import type { Tokens } from './tokens.js';
import type { Statement, Version } from './tree.js';

/** Takes the version line, if there is one. */
export function parseVersion(tokens: Tokens): Version | undefined {
  while (skipDirective(tokens));
  if (tokens.text.toUpperCase() !== 'OPENQASM') return undefined;
  if (!tokens.accept('OPENQASM')) throw tokens.error('write OPENQASM in capitals');
  const { kind, text } = tokens;
  if (kind !== 'integer' && kind !== 'real') throw tokens.unexpected('a version, such as 3.0');
  const version = Math.floor(Number(text));
  if (version !== 2 && version !== 3) {
    throw tokens.error(`OpenQASM ${text} is not supported; the versions are 2 and 3`);
  }
  tokens.advance();
  tokens.expect(';');
  return version;
}

/**
 * The next statement outside any block. A long program's tree is never in memory, because only
 * definitions are kept once they have been taken.
 */
export function nextStatement(tokens: Tokens): Statement | undefined {
  while (!tokens.atEnd()) {
    const { held } = tokens;
    const statement = parseStatement(tokens);
    if (statement?.kind !== 'gate' && statement?.kind !== 'def') tokens.held = held;
    if (statement) return statement;
  }
  return undefined;
}
