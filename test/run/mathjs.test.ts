// mathjs's matrices and numbers are taken wherever a matrix, a vector or a complex number is.

import { bignumber, complex, fraction, matrix, sparse } from 'mathjs';
import { expect, it } from 'vitest';
import { Circuit, StateVector, parseQasm, run } from '../../src/index.js';
import { withState } from '../support/with-state.js';

it.each([
  ['a vector', matrix([0.6, complex(0, 0.8)])],
  ['a sparse column', sparse([[0.6], [complex(0, 0.8)]] as never)],
  ['an array of complex numbers', [0.6, complex(0, 0.8)]],
])('makes a state of %s', async (_, amplitudes) => {
  const read = await withState(StateVector.fromArray(amplitudes), (state) => state.toArray());
  expect([...read]).toEqual([0.6, 0, 0, 0.8]);
});

it('takes coefficients of any type of number', async () => {
  const observable = [
    ['ZI', fraction(1, 4)],
    ['IZ', bignumber(2)],
    ['ZZ', complex(4, 0)],
  ] as never;
  expect((await run(new Circuit(2), { observable })).expectation).toBe(6.25);
});

it('takes a matrix for an array of parameters', async () => {
  const circuit = parseQasm('input array[float, 2] w; qubit q; U(w[0] + w[1], 0, 0) q;');
  const { expectation } = await run(circuit, {
    observable: 'Z0',
    params: { w: matrix([0.25, 0.5]) },
  });
  expect(expectation).toBeCloseTo(Math.cos(0.75), 14);
});

it('takes any type of real number as a parameter, and refuses what is ambiguous', async () => {
  const circuit = parseQasm('input array[float, 2] w; qubit q; U(w[0] + w[1], 0, 0) q;');
  const at = (params: unknown) => run(circuit, { observable: 'Z0', params: params as never });
  for (const w of [
    [fraction(1, 4), bignumber(0.5)],
    [complex(0.25, 0), 0.5],
    Float64Array.of(0.25, 0.5),
  ]) {
    expect((await at({ w })).expectation).toBeCloseTo(Math.cos(0.75), 14);
  }
  await expect(at({ w: [complex(0, 1), 0] })).rejects.toThrow('must be a finite number');
  await expect(at({ w: 1 })).rejects.toThrow('w needs an array');
  await expect(at({ w: [1, 2], 'w[0]': 3 })).rejects.toThrow('w[0] is given twice');
  await expect(
    StateVector.fromArray(
      matrix([
        [1, 0],
        [0, 0],
      ]),
    ),
  ).rejects.toThrow('needs a vector');
});
