// `input` declarations: given a value now, or left as parameters of the circuit.

import type { Parameter } from '../../circuit/instruction.js';
import { howToGive, readParameterValue } from '../../circuit/parameters.js';
import { ProgramError } from '../../circuit/site.js';
import { describeValue } from '../../wording.js';
import { parseValue } from '../syntax/expression-grammar.js';
import { Tokens } from '../syntax/tokens.js';
import { nameOf, type Expression } from '../syntax/tree.js';
import { convert } from './casts.js';
import type { Context } from './context.js';
import { assignTo } from './declarations.js';
import { evaluate } from './expressions.js';
import { Scope, type Reference } from './scope.js';
import { typeOf, write } from './storage.js';
import { constantOf, FLOAT, INT, isIntegral, known, type Type } from './value.js';

export function readInput(context: Context, target: Reference, at: Expression): void {
  const name = nameOf(at);
  const type = typeOf(target);
  const given = Object.hasOwn(context.params, name) ? context.params[name] : undefined;
  context.inputs.push(name);
  if (type === undefined || type.kind === 'complex' || type.kind === 'duration') {
    if (typeof given !== 'string') {
      const problem = `an input of this type must be given as text when the program is read`;
      throw context.sources.error(at.offset, `${problem}; ${howToGive(name)} of parseQasm`);
    }
    return withText(context, at, given, holdsReals(target), (value) =>
      assignTo(context, target, at, value),
    );
  }

  const integer = isIntegral(type) ? rangeOf(type) : undefined;
  const parameter: Parameter = { name, integer, site: context.sources.site(at.offset) };
  const as = integer ? INT : FLOAT;
  if (given !== undefined) {
    const number = typeof given === 'string' ? numberIn(context, at, given, type) : given;
    const value = readParameterValue(parameter, number);
    if (integer || !context.openValues) return write(context, target, known(as, value), at);
    context.openValues.set(name, Number(value));
  }
  context.parameters.push(parameter);
  const expression = { kind: 'parameter', name } as const;
  write(context, target, { type: as, expression, terms: 1, isVolatile: false }, at);
}

function holdsReals(target: Reference): boolean {
  return target.kind === 'array' ? holdsReals(target.items[0]) : !isIntegral(typeOf(target) ?? INT);
}

function rangeOf({ kind, width }: Type): Parameter['integer'] {
  if (kind === 'bool') return { least: 0n, most: 1n };
  if (width === undefined) return kind === 'int' ? {} : { least: 0n };
  const count = 1n << BigInt(width);
  return kind === 'int'
    ? { least: -count / 2n, most: count / 2n - 1n }
    : { least: 0n, most: count - 1n };
}

/** For a real input `1/2` is a half. Zeros and ones that fill a register are its bits. */
function numberIn(context: Context, at: Expression, text: string, type: Type): unknown {
  if (type.kind === 'bit' && text.length === type.width && !/[^01]/.test(text)) {
    return BigInt(`0b${text}`);
  }
  return withText(context, at, text, !isIntegral(type), (expression) => {
    const value = evaluate(context, expression);
    return constantOf(
      isIntegral(value.type) ? value : convert(context, value, FLOAT, expression.offset),
    );
  });
}

/** Uses the expression in a caller's text, which sees none of the program's names. */
function withText<Result>(
  context: Context,
  at: Expression,
  text: string,
  allReal: boolean,
  use: (expression: Expression) => Result,
): Result {
  const { frame, sources } = context;
  try {
    const tokens = new Tokens(sources, sources.add('', text));
    tokens.allReal = allReal;
    const expression = parseValue(tokens);
    if (!tokens.atEnd()) throw tokens.unexpected('the end of the value');
    context.frame = { scope: new Scope() };
    return use(expression);
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    const [cause] = error.message.replace(/^.*?: error: /, '').split('\n');
    const problem = `the value ${describeValue(text)} for ${nameOf(at)} cannot be used: ${cause}`;
    throw sources.error(at.offset, problem);
  } finally {
    context.frame = frame;
  }
}
