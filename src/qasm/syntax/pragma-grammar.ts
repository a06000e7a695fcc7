// pragma = 'braket' 'unitary' '(' matrix ')' operands
//        | 'braket' 'noise' name '(' (expressions | matrices) ')' operands
//        | 'qsim' 'channel' operands json
//        | 'qsim' 'snapshot' label json?
// matrix = '[' ('[' expressions ']') (',' '[' expressions ']')* ']'
//
// Any other pragma or annotation is ignored, to the end of its line.

import { parseExpression, parseOperand } from './expression-grammar.js';
import type { Tokens } from './tokens.js';
import type { MatrixLiteral, Pragma } from './tree.js';

const ACTING = /#?pragma[ \t]+(?:braket[ \t]+(?:unitary|noise)|qsim[ \t]+(?:channel|snapshot))\b/y;
const NAMING = /@qsim\.name[ \t]/y;

function sees({ offset, source }: Tokens, pattern: RegExp): boolean {
  pattern.lastIndex = offset - source.base;
  return pattern.test(source.text);
}

/** Takes the line of a pragma or an annotation that has no effect. */
export function skipDirective(tokens: Tokens): boolean {
  const { offset } = tokens;
  const isPragma = tokens.version === 3 && tokens.at('pragma');
  if (!isPragma && !sees(tokens, /#pragma\b|@\p{L}/uy)) return false;
  if (sees(tokens, ACTING) || sees(tokens, NAMING)) return false;
  const line = tokens.takeLine();
  if (/^#?pragma\s+braket\s+result/.test(line)) {
    tokens.sources.warn(
      offset,
      'a result pragma is ignored; ask the run for an observable, probabilities or amplitudes',
    );
  } else if (/^#?pragma\s+(qsim|snapshot|channel|braket(?!\s+verbatim))\b/i.test(line)) {
    tokens.sources.warn(
      offset,
      'this pragma is ignored; qsim knows braket unitary, braket noise, qsim channel and qsim snapshot',
    );
  }
  return true;
}

/** Takes `@qsim.name NAME`, if it is next, and gives the name. */
export function parseNaming(tokens: Tokens): string | undefined {
  return sees(tokens, NAMING) ? tokens.takeLine().slice('@qsim.name'.length).trim() : undefined;
}

/** Takes a pragma that acts on qubits, if one is next. */
export function parsePragma(tokens: Tokens): Pragma | undefined {
  if (!sees(tokens, ACTING)) return undefined;
  const start = { kind: 'pragma', offset: tokens.offset, values: [], matrices: [] } as const;
  tokens.accept('#');
  tokens.advance();
  if (tokens.accept('qsim')) {
    if (tokens.at('snapshot'))
      return {
        ...start,
        name: 'snapshot',
        operands: [],
        rule: tokens.takeLine().slice('snapshot'.length),
      };
    tokens.advance();
    const operands = tokens.list(parseOperand, '{');
    return { ...start, name: 'channel', operands, rule: tokens.takeLine() };
  }
  tokens.advance();
  tokens.accept('noise');
  const name = tokens.name('the name of a channel, such as bit_flip').text;
  tokens.expect('(');
  const given = tokens.at('[')
    ? { matrices: tokens.listUntil(')', parseMatrix) }
    : { values: tokens.listUntil(')', parseExpression) };
  return { ...start, ...given, name, operands: tokens.list(parseOperand, ';') };
}

function parseMatrix(tokens: Tokens): MatrixLiteral {
  tokens.expect('[');
  return tokens.listUntil(']', () => {
    tokens.expect('[');
    return tokens.listUntil(']', parseExpression);
  });
}
