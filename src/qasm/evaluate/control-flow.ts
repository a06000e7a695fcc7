// Branches and loops. They are decided and unrolled here as far as their values are known.

import { isTrue } from '../../circuit/classical/operators.js';
import type { Block, For, If, Range, Switch, Syntax, While } from '../syntax/tree.js';
import type { Exit } from './builder.js';
import type { Context, Frame } from './context.js';
import { Scope, sampleOf, type Reference } from './scope.js';
import { compute, frozen, requireInteger } from './values/compute.js';
import {
  evaluate,
  evaluateCondition,
  evaluateInteger,
  evaluateType,
  hasEffects,
} from './values/expressions.js';
import { resolve, stepOf } from './values/references.js';
import { allocate, bitOf, read, write } from './values/storage.js';
import { BOOL, INT, constantOf, integer, retyped, type Value } from './values/value.js';

export function runIf(context: Context, { condition, body, otherwise, offset }: If): void {
  branch(context, evaluateCondition(context, condition), body, otherwise, offset);
}

export function runSwitch(context: Context, { subject, cases, otherwise, offset }: Switch): void {
  const given = requireInteger(
    context,
    evaluate(context, subject),
    subject.offset,
    'the value of a switch',
  );
  const value = frozen(context, given);
  const seen = new Set<bigint>();
  const tests = cases.map(({ labels }) => {
    const matches = labels.map((label) => {
      const constant = evaluateInteger(context, label, 'a case');
      if (seen.has(constant)) {
        throw context.sources.error(label.offset, `case ${constant} is given twice; remove one`);
      }
      seen.add(constant);
      return compute(context, BOOL, '==', [value, integer(constant)], offset);
    });
    return matches.length === 1 ? matches[0] : compute(context, BOOL, '||', matches, offset);
  });
  cases.forEach(({ body }, index) => branch(context, tests[index], body, [], offset));
  if (otherwise.length === 0) return;
  branch(context, compute(context, BOOL, '||', tests, offset), [], otherwise, offset);
}

export function runJump(context: Context, kind: 'break' | 'continue', offset: number): void {
  const { loop } = context.frame;
  if (loop === undefined)
    throw context.sources.error(offset, `${kind} is outside any loop; remove it`);
  if (loop === 'run-time') context.builder.addLast({ kind });
  else context.builder.take(loop[kind]);
}

/** It is unrolled until its condition, or whether it has been left, differs from shot to shot. */
export function runWhile(context: Context, { condition, body, offset }: While): void {
  const { builder } = context;
  const test = () => evaluateCondition(context, condition);
  const turn = () => context.recursion.runBlock(context, body);
  // A condition with effects cannot be tried and then left to the shots, which would repeat it.
  let isLeftToShots = hasEffects(context, condition);
  unroll(context, offset, (exit, runTurn) => {
    while (!isLeftToShots && !builder.isUnreachable) {
      const holds = constantOf(test());
      if (holds !== undefined && !isTrue(holds)) return;
      if (holds === undefined) break;
      const { mayHaveLeft, changedKnown } = builder.watch(exit, () => runTurn(turn));
      // After a turn that changes nothing, all the others are the same.
      const isEndless = !mayHaveLeft && !changedKnown && !builder.isUnreachable;
      if (isEndless && !builder.isConditional) context.budget.turn(offset, Infinity);
      isLeftToShots = mayHaveLeft || isEndless;
    }
    leaveToShots(context, offset, test, turn);
  });
}

export function runFor(context: Context, loop: For): void {
  const { values, offset } = loop;
  const type = loop.type && evaluateType(context, loop.type);
  const turnWith = (value: Value) => {
    const { frame } = context;
    const { scope } = frame;
    const variable = allocate(context, type ?? value.type);
    write(context, variable, value, values);
    frame.scope = new Scope(scope);
    context.declare(loop.name, variable);
    context.recursion.runStatements(context, loop.body);
    frame.scope = scope;
  };
  const items = values.kind === 'range' ? rangeOf(context, values) : elementsOf(context, values);
  if (!(Symbol.iterator in items)) return countInShots(context, items, values, turnWith);
  unroll(context, offset, (_, runTurn) => {
    for (const item of items) {
      if (context.builder.isUnreachable) return;
      runTurn(() => turnWith(item));
    }
  });
}

function branch(
  context: Context,
  condition: Value,
  body: Block,
  otherwise: Block,
  offset: number,
): void {
  const holds = constantOf(condition);
  if (holds !== undefined)
    return context.recursion.runBlock(context, isTrue(holds) ? body : otherwise);
  context.refuseInGate(offset, 'a condition that is not known');
  context.builder.conditional(
    condition.expression,
    () => context.recursion.runBlock(context, body),
    otherwise.length > 0 ? () => context.recursion.runBlock(context, otherwise) : undefined,
  );
}

/** Gives `drive` the loop's exit, and a function that runs one turn with its exits in place. */
function unroll(
  context: Context,
  offset: number,
  drive: (exit: Exit, runTurn: (turn: () => void) => void) => void,
): void {
  const { builder } = context;
  const exit = context.openExit(offset);
  drive(exit, (turn) => {
    context.budget.turn(offset);
    const next = context.openExit(offset);
    inLoop(context, { break: exit, continue: next }, turn);
    builder.closeExit(next);
  });
  builder.closeExit(exit);
}

function inLoop(context: Context, loop: Frame['loop'], action: () => void): void {
  const { frame, budget } = context;
  const { loop: outer } = frame;
  frame.loop = loop;
  context.speculation++;
  budget.descend();
  action();
  budget.ascend();
  context.speculation--;
  frame.loop = outer;
}

function leaveToShots(context: Context, offset: number, test: () => Value, turn: () => void): void {
  if (context.builder.isUnreachable) return;
  context.refuseInGate(offset, 'a loop whose length is not known');
  inLoop(context, 'run-time', () => {
    context.builder.loop(context.sources.site(offset), () => test().expression, turn);
  });
}

/** A range with an end that is not known. */
interface OpenRange {
  readonly first: Value;
  readonly step: bigint;
  readonly last: Value;
}

function rangeOf(context: Context, range: Range): Iterable<Value> | OpenRange {
  const end = (expression: Syntax | undefined) => {
    if (expression === undefined) {
      throw context.sources.error(range.offset, "a loop's range needs both ends, as in [0:3]");
    }
    const value = requireInteger(
      context,
      evaluate(context, expression),
      expression.offset,
      'the end of a range',
    );
    return frozen(context, retyped(INT, value));
  };
  const [first, step, last] = [end(range.start), stepOf(context, range), end(range.stop)];
  const [from, to] = [constantOf(first), constantOf(last)];
  if (from === undefined || to === undefined) return { first, step, last };
  return (function* () {
    for (
      let value = first;
      ;
      value = compute(context, INT, '+', [value, integer(step)], range.offset)
    ) {
      const now = constantOf(value) ?? to;
      if (step > 0n ? now > to : now < to) return;
      yield value;
    }
  })();
}

function countInShots(
  context: Context,
  { first, step, last }: OpenRange,
  at: Syntax,
  turnWith: (value: Value) => void,
): void {
  const counter = allocate(context, INT);
  const now = () => read(context, counter, at);
  write(context, counter, first, at);
  leaveToShots(
    context,
    at.offset,
    () => compute(context, BOOL, step > 0n ? '<=' : '>=', [now(), last], at.offset),
    () => {
      // The counter moves first, so that `continue` needs nothing more.
      const value = frozen(context, now());
      write(context, counter, compute(context, INT, '+', [value, integer(step)], at.offset), at);
      turnWith(value);
    },
  );
}

/** The values of a set, an array or a register, as they are when the loop starts. */
function elementsOf(context: Context, values: Syntax): Value[] {
  const reference = resolve(context, values);
  const valueOf = (item: Reference) => {
    context.budget.step();
    return frozen(context, read(context, item, values));
  };
  if (reference.kind === 'array') return reference.items.map(valueOf);
  const whole = sampleOf(reference).kind === 'qubits' ? undefined : valueOf(reference);
  if (whole?.type.kind !== 'bit') {
    throw context.sources.error(
      values.offset,
      'a loop goes over a range such as [0:3], a set such as {1, 4}, an array or bits',
    );
  }
  const length = whole.type.width ?? 1;
  return Array.from({ length }, (_, position) => bitOf(context, whole, position, values.offset));
}
