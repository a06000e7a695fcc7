import fc, { type Arbitrary } from 'fast-check';
import { anySeed, rotationLayer, type Family } from './circuit-families.js';
import { range } from './random.js';
import type { Step } from './reference.js';

/** `product` rotates each qubit first, `array` loads a random state, and `reset` then clears it. */
export type Start = 'zero' | 'product' | 'array' | 'reset';

/** The life of one state: how it starts, and the calls of `apply` on it. */
export interface Scenario {
  readonly qubits: number;
  readonly start: Start;
  /** Chooses the random state and the single amplitudes that are read. */
  readonly seed: number;
  /** The state is always read after the last call, and after others that have `read`. */
  readonly calls: readonly { readonly steps: readonly Step[]; readonly read: boolean }[];
}

export interface ScenarioShape {
  readonly fewestQubits: number;
  readonly mostQubits: number;
  readonly starts?: readonly Start[];
  readonly calls?: number;
}

export function scenarios(family: Family, shape: ScenarioShape): Arbitrary<Scenario> {
  const { fewestQubits, mostQubits, starts = ['zero', 'product', 'array'], calls = 1 } = shape;
  const width = fc.noShrink(fc.integer({ min: fewestQubits, max: mostQubits }));
  return width.chain((qubits) =>
    fc
      .record({
        start: fc.constantFrom(...starts),
        seed: anySeed,
        body: family(range(qubits)),
        rotations: rotationLayer(range(qubits)),
        reads: fc.array(fc.boolean(), { minLength: calls, maxLength: calls }),
      })
      .map(({ start, seed, body, rotations, reads }) => {
        const steps = start === 'product' ? [...rotations, ...body] : body;
        const boundary = (call: number) => Math.round((call * steps.length) / calls);
        return {
          qubits,
          start,
          seed,
          calls: reads.map((read, call) => ({
            steps: steps.slice(boundary(call), boundary(call + 1)),
            read: read || call === calls - 1,
          })),
        };
      }),
  );
}
