// Subroutines. Each call is expanded in place.

import { plural } from '../../wording.js';
import { nameOf } from '../syntax/tree.js';
import type { Argument, ArrayType, Subroutine, Syntax } from '../syntax/tree.js';
import type { Context, Frame } from './context.js';
import { assignTo, requireGlobal, whyReadOnly } from './declarations.js';
import { countQubits } from './measurement.js';
import { Scope, sampleOf, type Reference } from './scope.js';
import { evaluate, evaluateSize, evaluateType } from './values/expressions.js';
import { checkArguments } from './values/functions.js';
import { resolve, resolveQubits } from './values/references.js';
import { allocate, read, write } from './values/storage.js';
import type { Value } from './values/value.js';

/** A call takes as much of the stack as this many other levels. */
const LEVELS_OF_A_CALL = 2;

export function declareSubroutine(context: Context, subroutine: Subroutine): void {
  const { text, offset } = subroutine.name;
  requireGlobal(context, subroutine.offset, subroutine.body ? 'def' : 'extern');
  const earlier = context.subroutines.get(text);
  if (earlier) {
    const line = context.sources.describeLine(earlier.offset, offset);
    throw context.sources.error(offset, `${text} is already defined ${line}; use another name`);
  }
  context.subroutines.set(text, subroutine);
}

/** Expands a call, and gives its value if the subroutine has one. */
export function callSubroutine(
  context: Context,
  { name, parameters, returns, body }: Subroutine,
  operands: readonly Syntax[],
  offset: number,
): Value | undefined {
  if (body === undefined) {
    throw context.sources.error(
      offset,
      `${name.text} is extern, so its code is not here to simulate; write it as a def`,
    );
  }
  checkArguments(context, name.text, parameters.length, operands.length, offset);
  const { builder, budget, frame: caller } = context;
  for (let level = 0; level < LEVELS_OF_A_CALL; level++) budget.descend();
  const inside: Frame = { scope: new Scope(context.globals), origin: caller.origin };
  parameters.forEach((parameter, position) => {
    const reference = pass(context, parameter, operands[position], inside);
    const isReadOnly = parameter.type.kind === 'array' && !parameter.isMutable;
    within(context, inside, () => context.declare(parameter.name, reference, isReadOnly));
  });
  const type = returns && within(context, inside, () => evaluateType(context, returns));
  const result = type && allocate(context, type);
  const exit = context.openExit(offset);
  context.frame = { ...inside, subroutine: { exit, result } };
  context.recursion.runStatements(context, body);
  context.frame = caller;
  if (result && !builder.isUnreachable) {
    const problem = `${name.text} ends without a value; add a return`;
    if (exit.flag) builder.addLast({ kind: 'fail', problem, site: context.sources.site(offset) });
    else context.fault(offset, problem);
  }
  builder.closeExit(exit);
  for (let level = 0; level < LEVELS_OF_A_CALL; level++) budget.ascend();
  return result && read(context, result, { kind: 'name', name: name.text, offset });
}

export function runReturn(context: Context, value: Syntax | undefined, offset: number): void {
  const { subroutine } = context.frame;
  if (subroutine === undefined) {
    throw context.sources.error(offset, 'return is outside any subroutine; to stop, write end');
  }
  if (subroutine.result && value) {
    assignTo(context, subroutine.result, value, value);
  } else if (subroutine.result || value) {
    const problem = value ? 'has no return type; add one, as in -> int' : 'must return a value';
    throw context.sources.error(offset, `this subroutine ${problem}`);
  }
  context.builder.take(subroutine.exit);
}

function within<Result>(context: Context, frame: Frame, action: () => Result): Result {
  const { frame: outer } = context;
  context.frame = frame;
  const result = action();
  context.frame = outer;
  return result;
}

/** Qubits and arrays are passed by reference, and all else by value. */
function pass(context: Context, parameter: Argument, operand: Syntax, inside: Frame): Reference {
  const { type, name } = parameter;
  const size = (expression: Syntax) =>
    within(context, inside, () => evaluateSize(context, expression, 0n));
  if (type.kind === 'qubit') {
    const reference = resolveQubits(context, operand);
    const [wanted, given] = [type.width ? size(type.width) : 1, countQubits(reference)];
    if (wanted !== given) {
      const problem = `${name.text} takes ${plural(wanted, 'qubit')} and is given ${given}`;
      throw context.sources.error(operand.offset, problem);
    }
    return reference.kind === 'qubits' ? { ...reference, isSingle: !type.width } : reference;
  }
  if (type.kind === 'array') {
    const reference = resolve(context, operand);
    const reason = parameter.isMutable && whyReadOnly(context, operand);
    if (reason) throw context.sources.error(operand.offset, `${nameOf(operand)} ${reason}`);
    if (hasShape(reference, type, size)) return reference;
    const problem = `this is not an array of the shape that ${name.text} is declared with`;
    throw context.sources.error(operand.offset, problem);
  }
  const value = evaluate(context, operand);
  const copy = allocate(
    context,
    within(context, inside, () => evaluateType(context, type)),
  );
  write(context, copy, value, operand);
  return copy;
}

function hasShape(
  reference: Reference,
  { sizes, rank }: ArrayType,
  size: (expression: Syntax) => number,
): boolean {
  const lengths: number[] = [];
  for (let part = sampleOf(reference); part.kind === 'array'; part = sampleOf(part.items[0])) {
    lengths.push(part.items.length);
  }
  return rank ? lengths.length === size(rank) : lengths.join() === sizes.map(size).join();
}
