// Gates whose angles are expressions.

import { ArgumentError } from '../errors.js';
import { operation, type Expression } from './classical/expression.js';
import type { Scalar } from './classical/operators.js';
import { inverseAngles, inverseGate, type BaseGateName, type Control, type Gate } from './gates.js';
import type { ComputedGate } from './instruction.js';
import { errorAt } from './site.js';

/** The cause and remedy for an angle that is not finite. */
export function badAngle(gate: string, angle: number, where = ''): string {
  return (
    `an angle of ${gate} is ${angle}${where && ` where ${where}`}; ` +
    'look for a division by zero, an overflow or a function outside its domain'
  );
}

/** The plain gate that `gate` is when its angles have these values, which come from `where`. */
export function withAngles(gate: ComputedGate, values: readonly Scalar[], where?: string): Gate {
  const { name, targets, controls, site, call } = gate;
  const params = values.map(Number);
  for (const angle of params) {
    if (Number.isFinite(angle)) continue;
    const problem = badAngle(name, angle, where);
    throw site ? errorAt(site, problem) : new ArgumentError(problem);
  }
  return { kind: 'gate', name, params, targets, controls, ...(call && { call }) };
}

/** A base gate, which is a plain one if all its angles are constant. */
export function gateWith(
  name: BaseGateName,
  params: readonly Expression[],
  targets: readonly number[],
  controls: readonly Control[],
): Gate | ComputedGate {
  const gate: ComputedGate = { kind: 'computed-gate', name, params, targets, controls };
  if (!params.every((param) => param.kind === 'constant')) return gate;
  const values = params.map(({ value }) => value);
  return withAngles(gate, values);
}

/** The gate that undoes a plain or computed one, phase included. It ends no call. */
export function inverseOf(given: Gate | ComputedGate): Gate | ComputedGate {
  const gate = given.call ? { ...given, call: undefined } : given;
  if (gate.kind === 'gate') return inverseGate(gate);
  const params = inverseAngles(gate.name, gate.params, (angle) => operation('negate', [angle]));
  return { ...gate, params };
}
