import { describe, expect, it } from 'vitest';
import { readObservable, readObservables } from '../../src/circuit/readings/observable.js';

const TERMS = [
  { coefficient: 0.5, paulis: 'ZY', qubits: [0, 1] },
  { coefficient: -1.2, paulis: 'X', qubits: [3] },
  { coefficient: 2, paulis: '', qubits: [] },
];

describe('an observable', () => {
  // prettier-ignore
  it.each<unknown>([
    '0.5 Z0 Y1 - 1.2 X3 + 2',
    ' .25*Y1*Z0 + -12e-1 X3 I2 # a comment\n + Z0Y1 + 2 I - 0.75 Z0 Y1',
    '(0.5+0j) [Z0 Y1] +\n-1.2 [X3] +\n(2-1e-17j) []\n',
    '0.5 [Z0 Y1] + 1j [X3] + (-1.2-1j) [X3] + 2.0 []',
    "[('IIYZ', (0.5+0j)), ('XIII', np.complex128(-1.2+0j)), ('IIII', 2)]",
    '[["YZ", [1, 0], 0.5], ["X", [3], -1.2], ["", [], 2]]',
    [['IIYZ', 0.5], ['XIII', { re: -1.2, im: 0 }], ['I', 2]],
    [['YZ', [1, 0], 0.5], ['IX', [0, 3], -1.2], ['', [], 2]],
  ].map((given) => [given]))('is read from %j', (given) => {
    expect(readObservables(given, { qubits: 4 })).toEqual([TERMS]);
  });

  it('is told from a list of several', () => {
    const z = [{ coefficient: 1, paulis: 'Z', qubits: [0] }];
    expect(readObservables(['Z0', [['Z', 1]]], { qubits: 1 })).toEqual([z, z]);
    expect(readObservables([[['Z', 1]], 'Z0'], { qubits: 1 })).toEqual([z, z]);
    expect(() => readObservables(['Z0', 'Z1'], { qubits: 1 })).toThrow(
      'observable 2: qubit 1 is out of range',
    );
  });

  // prettier-ignore
  it.each<[unknown, string]>([
    ['', 'expected a term such as 0.5 Z0 X1 at column 1, not the end'],
    ['Z0 +\n 2 ZZ', 'at line 2, column 4, not "ZZ"'],
    ['Z0 0.5 X1', 'expected a Pauli such as Z0, + or - at column 4'],
    ['0.5 [Z0', 'or ] at column 8'],
    ['Z4', 'qubit 4 is out of range for 4 qubits'],
    ['Z0 X0', 'a term has qubit 0 twice'],
    ['1j Z0', 'not Hermitian'],
    ['1e999 Z0', 'the coefficient of Z0 is not a finite number'],
    [[['ZA', 1]], 'may have only I, X, Y and Z'],
    [[['IIIIZ', 1]], 'qubit 4 is out of range'],
    [[['ZZ', [0], 1]], 'give one for each letter'],
    [[['Z', 1], ['Z', null]], 'term 2 must be like'],
    [['ZZ', 1], 'term 1 must be like'],
    [[], 'expected text such as'],
    [null, 'expected text such as'],
  ])('refuses %j', (given, problem) => {
    expect(() => readObservable(given, { qubits: 4 })).toThrow(problem);
  });
});
