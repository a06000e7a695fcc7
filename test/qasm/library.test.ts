import { describe, expect, it } from 'vitest';
import { listing } from '../circuit/listing.js';
import { expectClose, operatorOf } from '../circuit/operator.js';
import { read } from './programs.js';

/** Reads statements on the single qubits a to e, which are 0 to 4. */
const onFive = (statements: string) =>
  read(`qreg a[1]; qreg b[1]; qreg c[1]; qreg d[1]; qreg e[1]; ${statements}`);

describe('qelib1.inc', () => {
  it.each([
    ...'id x y z h s sdg t tdg sx sxdg p(1) rx(1) ry(1) rz(1) u(1,2,3)'
      .split(' ')
      .map((gate) => [`${gate} b;`, `${gate} 1`]),
    ...'x y z h sx p(1) rx(1) ry(1) rz(1)'
      .split(' ')
      .map((gate) => [`c${gate} c,a;`, `${gate} 0 if 2`]),
    ...'swap rxx(1) rzz(1)'.split(' ').map((gate) => [`${gate} c,a;`, `${gate} 2,0`]),
    ['u0(1) a;', 'id 0'],
    ['u1(1) a;', 'p(1) 0'],
    ['u2(1,2) a;', `u(${Math.PI / 2},1,2) 0`],
    ['u3(1,2,3) a;', 'u(1,2,3) 0'],
    ['cu1(1) a,b;', 'p(1) 1 if 0'],
    ['cu3(1,2,3) a,b;', 'u(1,2,3) 1 if 0'],
    ['cswap b,a,c;', 'swap 0,2 if 1'],
    ['ccx a,b,c;', 'x 2 if 0,1'],
    ['c3x a,b,c,d;', 'x 3 if 0,1,2'],
    ['c3sqrtx a,b,c,d;', 'sx 3 if 0,1,2'],
    ['c4x a,b,c,d,e;', 'x 4 if 0,1,2,3'],
  ])('%s is %s', (statement, expected) => {
    expect(listing(onFive(statement))).toEqual([expected]);
  });

  it.each([
    [
      'cu(1,2,3,4) a,b;',
      'p(4) a; p(2.5) a; p(0.5) b; cx a,b; u(-0.5,0,-2.5) b; cx a,b; u(0.5,2,0) b;',
    ],
    ['rccx a,b,c;', 'h c; t c; cx b,c; tdg c; cx a,c; t c; cx b,c; tdg c; h c;'],
    [
      'rc3x a,b,c,d;',
      `h d; t d; cx c,d; tdg d; h d; cx a,d; t d; cx b,d; tdg d; cx a,d; t d; cx b,d; tdg d;
       h d; t d; cx c,d; tdg d; h d;`,
    ],
  ])('%s equals its decomposition', (statement, decomposition) => {
    expectClose(operatorOf(onFive(statement)), operatorOf(onFive(decomposition)));
  });
});
