import type { Circuit } from '../circuit/circuit.js';
import type { NoisyCircuit } from '../circuit/noise/attach.js';
import { copyOf } from '../statevec/arguments.js';

/**
 * `attachNoise`, loaded only when it is needed, since that would slow every start. The arguments are
 * copied first, so their owner may change them once this returns.
 */
export async function withNoise(circuit: Circuit, model: unknown): Promise<NoisyCircuit> {
  const [ownCircuit, ownModel] = [copyOf(circuit), copyData(model)];
  return (await import('../circuit/noise/attach.js')).attachNoise(ownCircuit, ownModel);
}

/** Copies the arrays and plain objects in a value, as deep as a matrix's entries lie in a model. */
export function copyData<Value>(value: Value, depth = 7): Value {
  if (depth === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => copyData(item, depth - 1)) as Value;
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  const entries = Object.entries(value as object);
  return Object.fromEntries(
    entries.map(([name, item]) => [name, copyData(item, depth - 1)]),
  ) as Value;
}
