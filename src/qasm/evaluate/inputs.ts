// `input` declarations: given a value now, or left as parameters of the circuit.

import type { Parameter } from '../../circuit/instruction.js';
import { howToGive, readParameterValue } from '../../circuit/parameters/binding.js';
import { ProgramError } from '../../circuit/site.js';
import { rowsOf } from '../../circuit/user-matrix.js';
import { describeValue, plural } from '../../wording.js';
import { parseValue } from '../syntax/expression-grammar.js';
import { Tokens } from '../syntax/tokens.js';
import { nameOf, type Syntax } from '../syntax/tree.js';
import type { Context } from './context.js';
import { Scope, type Reference } from './scope.js';
import { convert } from './values/casts.js';
import { evaluate } from './values/expressions.js';
import { typeOf, write } from './values/storage.js';
import { FLOAT, INT, constantOf, hasTwoParts, isIntegral, known } from './values/value.js';
import type { Type } from './values/value.js';

/** The memory that a parameter takes, in plain gates. */
const PARAMETER_WEIGHT = 4;

/** `name` is the one under which a caller gives its value. */
export function readInput(
  context: Context,
  target: Reference,
  at: Syntax,
  name = nameOf(at),
): void {
  if (context.inputs.has(name))
    throw context.sources.error(at.offset, `there is already an input ${name}`);
  context.inputs.add(name);
  fill(context, target, at, name, givenFor(context, name));
}

function givenFor({ params }: Context, name: string): unknown {
  return Object.hasOwn(params, name) ? rowsOf(params[name]) : undefined;
}

/** Each element of an array is an input of its own, named as in `w[0]`. */
function fill(context: Context, target: Reference, at: Syntax, name: string, given: unknown): void {
  if (target.kind === 'array') {
    const values = given === undefined ? [] : elementsIn(context, at, given, target);
    return target.items.forEach((item, index) => {
      const element = `${name}[${index}]`;
      if (given === undefined) context.inputs.add(element);
      fill(context, item, at, element, values[index] ?? givenFor(context, element));
    });
  }
  const type = typeOf(target)!;
  if (hasTwoParts(type)) {
    if (given === undefined || (typeof given !== 'string' && !(given instanceof Written))) {
      const problem =
        'an input of this type must be given as text when the program is read (to sweep a time, declare input float t, and write t * 1s)';
      throw context.sources.error(at.offset, `${problem}; ${howToGive(name)}`);
    }
    if (context.openValues) {
      context.sources.warn(at.offset, `${name} is not real, so the gradient has no entry for it`);
    }
    return withText(context, at, given, true, (value) =>
      context.recursion.assignTo(context, target, at, value),
    );
  }

  const integer = isIntegral(type) ? rangeOf(type) : undefined;
  const parameter: Parameter = { name, integer, site: context.sources.site(at.offset) };
  const as = integer ? INT : FLOAT;
  if (given !== undefined) {
    const isText = typeof given === 'string' || given instanceof Written;
    const value = readParameterValue(
      parameter,
      isText ? numberIn(context, at, given, type) : given,
    );
    if (integer || !context.openValues) return write(context, target, known(as, value), at);
    context.openValues.set(name, Number(value));
  }
  context.budget.keep(PARAMETER_WEIGHT);
  context.parameters.push(parameter);
  const expression = { kind: 'parameter', name } as const;
  write(context, target, { type: as, expression, terms: 1, isVolatile: false }, at);
}

/** One element of a caller's text, which has been parsed. */
class Written {
  constructor(
    readonly text: string,
    readonly expression: Syntax,
  ) {}
}

/** The values for an array's elements, from an array or from text such as `{1, 2}`. */
function elementsIn(
  context: Context,
  at: Syntax,
  given: unknown,
  target: Reference & { kind: 'array' },
): readonly unknown[] {
  const { length } = target.items;
  const wanted = `an array of ${plural(length, 'element')} is needed`;
  if (typeof given !== 'string' && !(given instanceof Written)) {
    if (Array.isArray(given) && given.length === length) return given;
    throw context.sources.error(
      at.offset,
      `${wanted} for ${nameOf(at)}, not ${describeValue(given)}`,
    );
  }
  return withText(context, at, given, holdsReals(target), (value) => {
    const items = value.kind === 'set' ? value.items : undefined;
    if (items?.length === length) {
      return items.map((item) => new Written(given instanceof Written ? given.text : given, item));
    }
    const found = items ? `has ${items.length}` : 'is not one';
    throw context.sources.error(value.offset, `${wanted}, and this ${found}`);
  });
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
function numberIn(context: Context, at: Syntax, text: string | Written, type: Type): unknown {
  if (
    type.kind === 'bit' &&
    typeof text === 'string' &&
    text.length === type.width &&
    !/[^01]/.test(text)
  ) {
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
  at: Syntax,
  given: string | Written,
  allReal: boolean,
  use: (expression: Syntax) => Result,
): Result {
  const { frame, sources } = context;
  const text = given instanceof Written ? given.text : given;
  const parse = () => {
    const tokens = new Tokens(sources, sources.add('', text));
    tokens.allReal = allReal;
    const expression = parseValue(tokens);
    if (!tokens.atEnd()) throw tokens.unexpected('the end of the value');
    return expression;
  };
  try {
    const expression = given instanceof Written ? given.expression : parse();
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
