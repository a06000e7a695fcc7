import { expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { outcomeKeys } from '../../src/circuit/keys.js';
import { countsByKey } from '../../src/statevec/counts.js';

it.each([0, 2 ** 31, 2 ** 32, 2 ** 51 + 2 ** 33 + 2 ** 31 + 5])(
  'keys %i by all its bits',
  (index) => {
    const counts = countsByKey(new Map([[index, 3]]), outcomeKeys(new Circuit(52), []));
    expect(counts).toEqual({ [index.toString(2).padStart(52, '0')]: 3 });
  },
);
