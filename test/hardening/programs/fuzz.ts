// What the two fuzzers share: finding all that can be called, and calling it wrongly.

import fc from 'fast-check';
import { copyContainers, mutate, pathsIn, pick, type Choose, type Mutating } from './mutations.js';
import { say } from './request.js';

export interface FuzzRequest {
  readonly seed: number;
  readonly runs: number;
}

export interface Callable {
  readonly name: string;
  /** The class of a method, which needs an instance. */
  readonly methodOf?: unknown;
  readonly call: (self: unknown, values: unknown[]) => unknown;
}

type Callee = (...values: unknown[]) => unknown;

/** The functions, constructors, static methods, methods and getters in `exported`. */
export function callablesOf(exported: object, prefix = '', methodOf?: unknown): Callable[] {
  return Reflect.ownKeys(exported).flatMap((key): Callable[] => {
    const name = prefix + String(key);
    const property = Reflect.getOwnPropertyDescriptor(exported, key)!;
    const value: unknown = property.get ?? property.value;
    if (['constructor', 'prototype', 'arguments', 'caller'].includes(String(key))) return [];
    if (typeof value === 'object' && value !== null) return callablesOf(value, `${name}.`);
    if (typeof value !== 'function') return [];
    if (typeof key === 'symbol' || !/^[A-Z]/.test(key)) {
      const call = (self: unknown, values: unknown[]) =>
        (value as Callee).apply(methodOf ? self : exported, values);
      return [{ name, methodOf, call }];
    }
    return [
      { name: `new ${name}`, call: (_, values) => Reflect.construct(value, values) as unknown },
      ...callablesOf(value, `${name}.`),
      ...prototypesOf(value.prototype as object).flatMap((each) =>
        callablesOf(each, `${name}#`, value),
      ),
    ];
  });
}

/** A class's prototype and those that it inherits from, but for the language's own. */
function prototypesOf(prototype: object): object[] {
  if (prototype === Object.prototype || prototype === Error.prototype) return [];
  return [prototype, ...prototypesOf(Reflect.getPrototypeOf(prototype)!)];
}

export interface Example {
  readonly callable: Callable;
  readonly values: readonly unknown[];
}

export interface Case<Kind extends Example> {
  readonly example: Kind;
  readonly values: unknown[];
  /** If set, it makes what to use in place of the right `this`. */
  readonly makeWrongThis?: () => unknown;
}

/**
 * Gives `attempt` changed examples, every one in turn and then those with more places more often.
 * Each case is printed first. What `attempt` throws is reported, and fails the program.
 */
export async function fuzz<Kind extends Example>(
  examples: readonly Kind[],
  { seed, runs, ...mutating }: FuzzRequest & Mutating,
  attempt: (wrong: Case<Kind>) => Promise<void>,
): Promise<void> {
  const weighted = examples.flatMap((example) => pathsIn(example.values).map(() => example));
  const choices = fc.infiniteStream(fc.noBias(fc.nat()), { noHistory: true });
  const [stream] = fc.sample(choices, { seed, numRuns: 1 });
  const choose: Choose = (count) => (stream.next().value as number) % count;
  const faults = new Map<string, string>();
  for (let run = 0; run < examples.length + runs; run++) {
    const example = examples.at(run) ?? pick(weighted, choose);
    const values = copyContainers([...example.values]);
    const paths = [...pathsIn(values), [String(values.length)]];
    // The deeper place is changed first, while the way to it is still there.
    const places = new Set([pick(paths, choose), ...(choose(4) ? [] : [pick(paths, choose)])]);
    const changes = [...places]
      .sort((a, b) => b.length - a.length)
      .map((path) => mutate(values, path, choose, mutating));
    const hasWrongThis = example.callable.methodOf !== undefined && choose(12) === 0;
    const wrongThis = hasWrongThis ? pick(Object.entries(mutating.wrongValues), choose) : undefined;
    if (wrongThis) changes.push(`this: ${wrongThis[0]}`);
    const description = `case ${run}, ${example.callable.name}(${changes.join('; ')})`;
    say(description);
    await attempt({ example, values, makeWrongThis: wrongThis?.[1] }).catch((error: Error) => {
      const stack = String(error.stack).split('\n').slice(0, 5).join('\n').slice(0, 1000);
      if (!faults.has(stack)) faults.set(stack, description);
    });
  }
  for (const [stack, description] of faults) console.error(`${description}\n${stack}\n`);
  if (faults.size > 0) process.exitCode = 1;
}
