import { describe, expect, it } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { listing } from '../circuit/listing.js';
import { failureOf, read, read3 } from './programs.js';

/** Gates g1 to g`height`, each calling the one before `calls` times, and a call of the last. */
function tower(height: number, calls: number, bottom: string): string {
  const gates = Array.from({ length: height - 1 }, (_, index) => {
    return `gate g${index + 2} a { ${`g${index + 1} a; `.repeat(calls)}}`;
  });
  return `qreg q[1]; gate g1 a { ${bottom} } ${gates.join('\n')} g${height} q;`;
}

const rotation = (angle: string) => `qreg q[1]; rx(${angle}) q;`;

describe('limits', () => {
  it.each([
    ['open brackets', rotation('('.repeat(100_000)), '500 levels'],
    ['signs', rotation('-'.repeat(100_000)), '500 levels'],
    ['powers', rotation('1^'.repeat(100_000)), '500 levels'],
    ['functions', rotation('sin('.repeat(100_000)), '500 levels'],
    ['a long chain of definitions', tower(501, 1, 'h a;'), '500 levels'],
    ['doubling definitions', tower(60, 2, 'h a;'), '4,000,000 instructions'],
    ['doubling definitions that are empty', tower(60, 2, ''), '50,000,000 steps'],
    ['a long angle used often', tower(21, 2, `rx(${'1+'.repeat(999)}1) a;`), '50,000,000 steps'],
    ['a wide broadcast', `qreg q[100000]; gate g a { ${'h a;'.repeat(41)} } g q;`, '4,000,000'],
    ['a huge qreg', 'qreg q[4000000000];', '100,000 qubits'],
    ['too many bits in all', 'creg a[100000]; creg b[1];', '100,000 bits'],
  ])('refuses %s, naming the place and the limit', (_, statements, limit) => {
    const error = failureOf(() => read(statements));
    expect(error).toBeInstanceOf(LimitError);
    expect(error.message).toMatch(new RegExp(`^test\\.qasm:\\d+:\\d+: .*the limit is ${limit}`));
  });

  const doubling = (step: string) =>
    Array.from(
      { length: 60 },
      (_, level) => `gate g${level + 1} a { ${step} @ g${level} a; }`,
    ).join('');

  it.each([
    ['an endless loop', 'while (true) { }', '2,000,000 loop turns'],
    ['an endless count', 'int n; while (n >= 0) n += 1;', '2,000,000 loop turns'],
    ['open braces', '{'.repeat(100_000), '500 levels'],
    ['open indices', `x ${'q['.repeat(100_000)}`, '500 levels'],
    ['open sets', `array[int, 1] a = ${'{'.repeat(100_000)}`, '500 levels'],
    ['open types', `${'int['.repeat(100_000)}`, '500 levels'],
    ['a chain of conditions', 'if (c) '.repeat(100_000), '500 levels'],
    ['endless recursion', 'def f(int n) -> int { return 1 + f(n + 1); } f(0);', '500 levels'],
    ['recursion in a condition', 'def f() -> bool { return c && !f(); } f();', '500 levels'],
    ['recursion in loops', 'def f() { for int i in [0:1] while (c) f(); } f();', '500 levels'],
    ['recursion in an index', 'def f() -> int { x q[f()]; } f();', '500 levels'],
    ['a tower of powers', `int n = ${'9**'.repeat(5)}9;`, '131,072 bits'],
    ['repeated squaring', 'int n = 3; while (true) n *= n;', '131,072 bits'],
    ['a long literal', `int n = ${'9'.repeat(200_000)};`, '131,072 bits'],
    ['a huge type', 'uint[4000000000] n;', '100,000 bits'],
    ['a huge array', 'array[int, 100000, 100000] a;', '4,000,000 instructions'],
    ['a huge power', 'input float t; pow(2**40) @ rx(t) q[0];', '4,000,000 instructions'],
    [
      'doubling powers',
      `input float t; gate g0 a { rx(t) a; } ${doubling('pow(4096)')} g60 q[0];`,
      '4,000,000 instructions',
    ],
    [
      'a wide root',
      'gate g a,b,d,e,f,i,j,k { swap a,b; swap d,e; swap f,i; swap j,k; } ' +
        'pow(0.5) @ g q[0],q[1],q[2],q[3],q[4],q[5],q[6],q[7];',
      '7 qubits',
    ],
  ])('refuses %s in version 3', (_, statements, limit) => {
    const error = failureOf(() => read3(`qubit[8] q; bit c; ${statements}`));
    expect(error).toBeInstanceOf(LimitError);
    expect(error.message).toMatch(new RegExp(`^test\\.qasm:\\d+:\\d+: .*the limit is ${limit}`));
  });

  it('has stack enough for the deepest program of each kind', () => {
    const angle = `${'('.repeat(490)}3${')'.repeat(490)}`;
    expect(listing(read(rotation(angle)))).toEqual(['rx(3) 0']);
    expect(listing(read(tower(490, 1, 'h a;')))).toEqual(['h 0']);
    const chain = Array.from({ length: 240 }, (_, value) => `if (c == ${value}) x q;`);
    expect(listing(read3(`qubit q; bit[8] c; ${chain.join(' else ')}`))).toEqual(['if']);
  });

  it('reads a sum of any length', () => {
    expect(listing(read(rotation(`0${'+1'.repeat(100_000)}`)))).toEqual(['rx(100000) 0']);
  });
});
