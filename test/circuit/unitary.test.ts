import { bignumber, complex, fraction, matrix, sparse } from 'mathjs';
import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import type { MatrixLike } from '../../src/circuit/user-matrix.js';
import { ArgumentError, LimitError } from '../../src/errors.js';
import { expectClose, operatorOf } from './operator.js';

describe('unitary', () => {
  const rows = [
    [0, complex(0, 1)],
    [-1, 0],
  ];

  it.each<[string, MatrixLike]>([
    [
      'pairs',
      [
        [0, [0, 1]],
        [[-1, 0], 0],
      ],
    ],
    [
      'objects',
      [
        [0, { re: 0, im: 1 }],
        [-1, 0],
      ],
    ],
    ['mathjs numbers', rows],
    ['a dense mathjs matrix', matrix(rows)],
    ['a sparse mathjs matrix', sparse(rows)],
    [
      'big numbers and fractions',
      matrix([
        [fraction(0), complex(0, 1)],
        [bignumber(-1), 0],
      ]),
    ],
  ])('reads %s', (_, input) => {
    expectClose(operatorOf(new Circuit(1).unitary(input, [0])), [0, 0, 0, 1, -1, 0, 0, 0]);
  });

  it('takes the first target as the least significant bit', () => {
    const flipHighIfLow = [
      [1, 0, 0, 0],
      [0, 0, 0, 1],
      [0, 0, 1, 0],
      [0, 1, 0, 0],
    ];
    expectClose(
      operatorOf(new Circuit(3).unitary(flipHighIfLow, [2, 0], { controls: [1] })),
      operatorOf(new Circuit(3).ccx(1, 2, 0)),
    );
  });

  it('copies its arguments', () => {
    const input = [
      [0, 1],
      [1, 0],
    ];
    const targets = [0];
    const circuit = new Circuit(2).unitary(input, targets);
    input[0][0] = 7;
    targets[0] = 1;
    expectClose(operatorOf(circuit), operatorOf(new Circuit(2).x(0)));
  });

  it.each<[string, unknown, number[]]>([
    ['must be an array of rows or a mathjs matrix, not "x"', 'x', [0]],
    ['the matrix has 2 rows; a matrix on 2 targets is 4x4', rows, [0, 1]],
    ['row 1 is an array of length 1', [[1, 0], [0]], [0]],
    ['row 0 is 1;', [1, 0], [0]],
    [
      'row 1, column 0 is NaN',
      [
        [1, 0],
        [NaN, 1],
      ],
      [0],
    ],
    [
      'row 0, column 1 is "0"',
      [
        [1, '0'],
        [0, 1],
      ],
      [0],
    ],
    [
      'row 0, column 0 is an array of length 3',
      [
        [[1, 0, 0], 0],
        [0, 1],
      ],
      [0],
    ],
    [
      'is 1.0 from the identity',
      [
        [1, 0],
        [1, 0],
      ],
      [0],
    ],
    [
      'is 1.0 from the identity',
      [
        [1, 0],
        [[0, 1], 0],
      ],
      [0],
    ],
    [
      'give them in full precision',
      [
        [0.7071, 0.7071],
        [0.7071, -0.7071],
      ],
      [0],
    ],
    [
      'not unitary',
      [
        [1e200, 1e200],
        [1e200, -1e200],
      ],
      [0],
    ],
    ['use gphase', [[1]], []],
  ])('says "%s"', (message, input, targets) => {
    const add = () => new Circuit(2).unitary(input as MatrixLike, targets);
    expect(add).toThrow(ArgumentError);
    expect(add).toThrow(message);
  });

  it('has a limit on targets', () => {
    expect(() => new Circuit(11).unitary([], [...Array(11).keys()])).toThrow(LimitError);
  });
});
