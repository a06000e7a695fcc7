// program   = ('OPENQASM' version ';')? statement*
// statement = 'include' string ';'
//           | ('qreg' | 'creg') name '[' integer ']' ';'
//           | 'gate' signature '{' (call | barrier)* '}'
//           | 'opaque' signature ';'
//           | 'measure' operand '->' operand ';'
//           | barrier | call
// signature = name ('(' names? ')')? names
// call      = name ('(' expressions? ')')? operands ';'
// barrier   = 'barrier' operands? ';'
// operand   = name ('[' integer ']')?

import { parseExpression } from './expression-grammar.js';
import type { Source } from './source.js';
import type {
  Barrier,
  GateCall,
  GateDeclaration,
  Include,
  Measure,
  Name,
  Operand,
  RegisterDeclaration,
  Statement,
} from './syntax.js';
import { Tokens } from './tokens.js';

/** A rule starts with its keyword as the current token. */
type Rule = (tokens: Tokens) => Statement;

const KEYWORDS: ReadonlyMap<string, Rule> = new Map<string, Rule>([
  ['include', parseInclude],
  ['qreg', (tokens) => parseRegister(tokens, 'qubit')],
  ['creg', (tokens) => parseRegister(tokens, 'bit')],
  ['gate', parseGate],
  ['opaque', parseOpaque],
  ['measure', parseMeasure],
  ['barrier', parseBarrier],
  ['OPENQASM', refuse('the version may be given only once, at the start; remove this line')],
  ['reset', refuse('reset is not supported; every qubit starts as 0, so use a fresh one')],
  ['if', refuse('if is not supported; control the gate by the qubit, and measure that at the end')],
]);

/** The statements of a program, one at a time, so that a long program's tree is never in memory. */
export function* parseStatements(source: Source): Generator<Statement, void> {
  const tokens = new Tokens(source);
  if (tokens.at('OPENQASM')) parseVersion(tokens);
  else yield parseOpeningInclude(tokens);
  while (!tokens.atEnd()) {
    if (!tokens.accept(';')) yield (KEYWORDS.get(tokens.text) ?? parseCall)(tokens);
  }
}

function parseVersion(tokens: Tokens): void {
  tokens.advance();
  const { kind, offset, text } = tokens;
  if (kind !== 'integer' && kind !== 'real') throw tokens.unexpected('a version, such as 2.0');
  if (Number(text) !== 2) {
    throw tokens.source.error(
      offset,
      `OpenQASM ${text} is not supported; export the circuit as OpenQASM 2.0`,
    );
  }
  tokens.advance();
  tokens.expect(';');
}

/** Without a version line, only this include marks a program as version 2 and not version 3. */
function parseOpeningInclude(tokens: Tokens): Include {
  const offset = tokens.atEnd() ? 0 : tokens.offset;
  const include = tokens.at('include') ? parseInclude(tokens) : undefined;
  if (include?.path === 'qelib1.inc') return include;
  throw tokens.source.error(
    offset,
    "the version line is missing, and only OpenQASM 2 is supported; start with 'OPENQASM 2.0;'",
  );
}

function refuse(problem: string): Rule {
  return (tokens) => {
    throw tokens.source.error(tokens.offset, problem);
  };
}

function parseInclude(tokens: Tokens): Include {
  tokens.advance();
  const { kind, offset, text } = tokens;
  if (kind !== 'string') throw tokens.unexpected('a file name in straight quotes');
  tokens.advance();
  tokens.expect(';');
  return { kind: 'include', path: text.slice(1, -1), offset };
}

function parseRegister(tokens: Tokens, element: 'qubit' | 'bit'): RegisterDeclaration {
  tokens.advance();
  const name = parseNewName(tokens, 'a name for the register');
  tokens.expect('[', "'[' and the register's size");
  const size = tokens.integer('a whole number as the size');
  tokens.expect(']');
  tokens.expect(';');
  return { kind: 'register', element, name, size };
}

function parseGate(tokens: Tokens): GateDeclaration {
  const signature = parseSignature(tokens);
  tokens.expect('{', "',' or '{'");
  const body: (GateCall | Barrier)[] = [];
  while (!tokens.accept('}')) {
    if (tokens.accept(';')) continue;
    if (tokens.at('barrier')) body.push(parseBarrier(tokens));
    else if (tokens.kind === 'name' && !KEYWORDS.has(tokens.text)) body.push(parseCall(tokens));
    else throw tokens.unexpected(`a gate, a barrier or the '}' that ends ${signature.name.text}`);
  }
  return { ...signature, body };
}

function parseOpaque(tokens: Tokens): GateDeclaration {
  const signature = parseSignature(tokens);
  tokens.expect(';', "',' or ';'");
  return { ...signature, body: undefined };
}

function parseSignature(tokens: Tokens): Omit<GateDeclaration, 'body'> {
  tokens.advance();
  const name = parseNewName(tokens, 'a name for the gate');
  const parameters = tokens.optionalBracketedList(() =>
    parseNewName(tokens, 'a name for an angle'),
  );
  const qubits = tokens.list(() => parseNewName(tokens, 'a name for a qubit'));
  return { kind: 'gate', name, parameters, qubits };
}

function parseNewName(tokens: Tokens, expected: string): Name {
  if (KEYWORDS.has(tokens.text)) {
    throw tokens.source.error(tokens.offset, `${tokens.text} is a keyword; use another name`);
  }
  return tokens.name(expected);
}

function parseMeasure(tokens: Tokens): Measure {
  const { offset } = tokens;
  tokens.advance();
  const qubits = parseQubits(tokens);
  tokens.expect('->', "'->' and the bit to write");
  const bits = parseOperand(tokens, 'a bit or a classical register');
  tokens.expect(';');
  return { kind: 'measure', qubits, bits, offset };
}

function parseBarrier(tokens: Tokens): Barrier {
  tokens.advance();
  const operands = tokens.at(';') ? [] : tokens.list(parseQubits);
  tokens.expect(';', "',' or ';'");
  return { kind: 'barrier', operands };
}

function parseCall(tokens: Tokens): GateCall {
  const name = tokens.name('a statement');
  const angles = tokens.optionalBracketedList(parseExpression);
  const operands = tokens.list(parseQubits);
  tokens.expect(';', "',' or ';'");
  return { kind: 'call', name, angles, operands };
}

function parseQubits(tokens: Tokens): Operand {
  return parseOperand(tokens, 'a qubit or a quantum register');
}

function parseOperand(tokens: Tokens, expected: string): Operand {
  const name = tokens.name(expected);
  if (!tokens.accept('[')) return { name, index: undefined };
  const index = tokens.integer('a whole number as the index');
  tokens.expect(']');
  return { name, index };
}
