// Whether a request is so like an earlier one that both have the same plan.

import type { Gate } from '../../circuit/gates.js';
import type { AnyGate, Instruction, Measurement } from '../../circuit/instruction.js';

export type PlainStep = AnyGate | Measurement;

/** A quick number that is the same for circuits that are alike. None, unless all steps are plain. */
export function fingerprintOf(instructions: readonly Instruction[]): number | undefined {
  let print = 0;
  for (let at = 0; at < instructions.length; at++) {
    const step = instructions[at];
    let own;
    if (step.kind === 'measure') own = step.qubit;
    else if (step.kind !== 'gate' && step.kind !== 'computed-gate') return undefined;
    else
      own =
        step.name.charCodeAt(step.name.length - 1) + (step.targets.length && step.targets[0] << 7);
    print = (Math.imul(print, 8191) + own + 1) & 0x3fffffff;
  }
  return print;
}

/** A copy that no later change to the circuit's objects can reach. */
export function copyStep(step: PlainStep): PlainStep {
  if (step.kind === 'measure') return { ...step };
  const { name } = step;
  const [targets, controls] = [step.targets.slice(), step.controls.map((own) => ({ ...own }))];
  if (step.kind === 'computed-gate')
    return { kind: step.kind, name, params: structuredClone(step.params), targets, controls };
  const gate: Gate = { kind: step.kind, name, params: step.params.slice(), targets, controls };
  return step.matrix ? { ...gate, matrix: step.matrix.slice() } : gate;
}

/** Whether they differ at most in angles that are numbers, and that `mayDiffer` lets pass. */
export function areStepsAlike(
  a: PlainStep,
  b: Instruction,
  mayDiffer: (a: number, b: number) => boolean,
): boolean {
  if (a.kind === 'measure' || b.kind !== a.kind) return areAlike(a, b);
  const { targets, controls } = a;
  if (a.name !== b.name) return false;
  if (targets.length !== b.targets.length || controls.length !== b.controls.length) return false;
  for (let at = 0; at < targets.length; at++) if (targets[at] !== b.targets[at]) return false;
  for (let at = 0; at < controls.length; at++) {
    const other = b.controls[at];
    if (controls[at].qubit !== other.qubit || controls[at].value !== other.value) return false;
  }
  if (a.kind === 'computed-gate') return areAlike(a.params, b.params);
  const { params, matrix } = b as Gate;
  for (let at = 0; at < a.params.length; at++)
    if (a.params[at] !== params[at] && !mayDiffer(a.params[at], params[at])) return false;
  return !a.matrix || a.matrix.every((entry, at) => entry === matrix?.[at]);
}

/** Compares plain data, but for a request's seed and instructions and the numbers in its tables. */
export function areAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((own, at) => areAlike(own, b[at]));
  if (a instanceof Float64Array) return b instanceof Float64Array && a.length === b.length;
  if (a instanceof Map) return b instanceof Map && a.size + b.size === 0;
  const [own, other] = [a as Record<string, unknown>, b as Record<string, unknown>];
  const names = Object.keys(own);
  if (names.length !== Object.keys(other).length) return false;
  return names.every(
    (name) =>
      name in other &&
      (name === 'seed' || name === 'instructions' || areAlike(own[name], other[name])),
  );
}
