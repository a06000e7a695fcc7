// declaration = ('const' | 'input' | 'output')? type name ('=' value)? ';'
//             | ('qreg' | 'creg') name size? ';'
// type        = scalar-type | 'qubit' size? | 'array' '[' scalar-type ',' sizes ']'
// gate        = name ('(' names? ')')? names
// subroutine  = name '(' arguments? ')' ('->' scalar-type)?
// argument    = ('readonly' | 'mutable')? type name | ('qreg' | 'creg') name size?

import {
  parseExpression,
  parseOperand,
  parseScalarType,
  parseSize,
  parseValue,
} from './expression-grammar.js';
import type { Tokens } from './tokens.js';
import type {
  Argument,
  DeclaredType,
  GateDeclaration,
  Name,
  Statement,
  Subroutine,
} from './tree.js';

/** The specification's limit. */
const MAX_DIMENSIONS = 7;

export function parseDeclaration(tokens: Tokens): Statement {
  const { offset, text } = tokens;
  const role = text === 'const' || text === 'input' || text === 'output' ? text : 'variable';
  if (role !== 'variable') tokens.advance();
  const isStretch = tokens.at('stretch');
  const isRegister = tokens.at('qreg') || tokens.at('creg');
  const declared = isRegister ? undefined : parseType(tokens);
  if (declared?.kind === 'qubit' && !declared.width && tokens.kind === 'physical') {
    // A draft of the language declared physical qubits, and IBM's compiler still does.
    return { kind: 'idle', offset, operands: tokens.listUntil(';', parseOperand) };
  }
  const { type, name } = declared
    ? { type: declared, name: tokens.newName('a name') }
    : parseTypedName(tokens);
  if (type.kind === 'qubit' && role !== 'variable') {
    throw tokens.sources.error(offset, `a qubit cannot be ${role}; remove that word`);
  }
  if (role === 'const' && !tokens.at('=')) throw tokens.unexpected("'=' and the constant's value");
  const mayHaveValue = role !== 'input' && type.kind !== 'qubit';
  const value = mayHaveValue && tokens.accept('=') ? parseValue(tokens) : undefined;
  if (tokens.at(',') && !value) throw tokens.error('declare each name in a statement of its own');
  if (tokens.at('[') && tokens.version === 3 && type.kind !== 'array' && !type.width) {
    throw tokens.error(`the size goes after the type, as in ${type.kind}[2] ${name.text}`);
  }
  tokens.expect(';');
  // Only a device's scheduler can say how long a stretch is.
  const unknown = { kind: 'literal', offset, type: 'duration', value: NaN } as const;
  return {
    kind: 'declaration',
    offset,
    role,
    type,
    name,
    value: value ?? (isStretch ? unknown : undefined),
  };
}

/** Reads from `gate` or `opaque` up to the body. */
export function parseGateSignature(tokens: Tokens): Omit<GateDeclaration, 'body'> {
  const { offset } = tokens;
  tokens.advance();
  const name = tokens.newName('a name for the gate');
  const parameters = tokens.optionalBracketedList(() => tokens.newName('a name for an angle'));
  const qubits = tokens.at('{') ? [] : tokens.list(() => tokens.newName('a name for a qubit'), '{');
  return { kind: 'gate', offset, name, parameters, qubits };
}

/** Reads from `def` up to the body. */
export function parseSubroutineSignature(tokens: Tokens): Omit<Subroutine, 'body'> {
  const { offset } = tokens;
  tokens.advance();
  const name = tokens.newName('a name for the subroutine');
  if (!tokens.at('(')) throw tokens.unexpected("'(' and the arguments, qubits included");
  const parameters = tokens.optionalBracketedList(parseArgument);
  const returns = tokens.accept('->') ? parseScalarType(tokens) : undefined;
  return { kind: 'def', offset, name, parameters, returns };
}

/** Only the name matters, because a call is refused. */
export function parseExtern(tokens: Tokens): Subroutine {
  const { offset } = tokens;
  tokens.advance();
  const name = tokens.newName('a name for the function');
  while (!tokens.atEnd() && !tokens.at(';')) tokens.advance();
  tokens.expect(';');
  return { kind: 'def', offset, name, parameters: [], body: undefined };
}

function parseArgument(tokens: Tokens): Argument {
  const isMutable = tokens.accept('mutable');
  if (!isMutable && !tokens.accept('readonly')) tokens.accept('const');
  return { ...parseTypedName(tokens), isMutable };
}

function parseTypedName(tokens: Tokens): { type: DeclaredType; name: Name } {
  const { text } = tokens;
  if (!tokens.accept('qreg') && !tokens.accept('creg')) {
    return { type: parseType(tokens), name: tokens.newName('a name') };
  }
  const name = tokens.newName('a name for the register');
  if (tokens.version === 2 && !tokens.at('[')) tokens.expect('[', "'[' and the register's size");
  return { type: { kind: text === 'qreg' ? 'qubit' : 'bit', width: parseSize(tokens) }, name };
}

function parseType(tokens: Tokens): DeclaredType {
  const { offset } = tokens;
  if (tokens.accept('qubit')) return { kind: 'qubit', width: parseSize(tokens) };
  if (!tokens.accept('array')) return parseScalarType(tokens);
  tokens.expect('[');
  const element = parseScalarType(tokens);
  tokens.expect(',', "',' and the array's size");
  if (tokens.accept('#')) {
    tokens.expect('dim');
    tokens.expect('=');
    const rank = parseExpression(tokens);
    tokens.expect(']');
    return { kind: 'array', element, sizes: [], rank };
  }
  const sizes = tokens.listUntil(']', parseExpression);
  if (sizes.length > MAX_DIMENSIONS) {
    throw tokens.sources.error(offset, `an array may have at most ${MAX_DIMENSIONS} dimensions`);
  }
  return { kind: 'array', element, sizes };
}
