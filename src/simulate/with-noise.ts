import type { Circuit } from '../circuit/circuit.js';
import type { NoisyCircuit } from '../circuit/noise/attach.js';
import { copyOf } from '../circuit/snapshot.js';
import { copyData } from '../options.js';

/**
 * `attachNoise`, loaded only when it is needed, since that would slow every start. The arguments are
 * copied first, so their owner may change them once this returns.
 */
export async function withNoise(circuit: Circuit, model: unknown): Promise<NoisyCircuit> {
  const [ownCircuit, ownModel] = [copyOf(circuit), copyData(model)];
  return (await import('../circuit/noise/attach.js')).attachNoise(ownCircuit, ownModel);
}
