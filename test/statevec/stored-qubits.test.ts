import { expect, it } from 'vitest';
import { StoredQubits } from '../../src/statevec/stored-qubits.js';
import { range } from '../support/random.js';

const oddQubits = new StoredQubits(range(52).map((position) => 2 * position + 1));

it.each([0, 2 ** 31, 2 ** 32, 2 ** 51 + 2 ** 33 + 2 ** 31 + 5])(
  'reads all the bits of %i',
  (index) => {
    const digits = index.toString(2).padStart(52, '0');
    expect(range(52).map(StoredQubits.all(52).bitsOf(index)).reverse().join('')).toBe(digits);

    const spread = digits.replace(/./g, '$&0');
    expect(range(104).map(oddQubits.bitsOf(index)).reverse().join('')).toBe(spread);
    expect(oddQubits.storedIndex(BigInt(`0b${spread}`))).toBe(index);
    expect(oddQubits.storedIndex(BigInt(`0b${spread}`) + 1n)).toBeUndefined();
  },
);
