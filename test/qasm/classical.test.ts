import { describe, expect, it } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { listing } from '../circuit/listing.js';
import { oneShot } from '../circuit/one-shot.js';
import { failureOf, read3 } from './programs.js';
import { withValues } from '../support/internals.js';

const { PI } = Math;

/** The gates of a shot in which every measurement gives 1. */
const gatesOf = (statements: string) => listing({ instructions: oneShot(read3(statements)).gates });

describe('values', () => {
  // `one` is 1: first as a constant, then as an outcome, so that the shot does the arithmetic.
  describe.each([
    ['known while reading', 'int one = 1;'],
    ['measured', 'int one = measure q;'],
  ])('%s', (_, setUp) => {
    it.each([
      ['', 'one / 2 * pi', 0],
      ['', '-7 / (one + 1)', -3],
      ['', '-7 % (one + 2)', -1],
      ['', '-2 ** (one + 1) + 2 ** 3 ** (2 * one)', 508],
      ['', 'one + 2 << 3 | 4 ^ 5 & 6', 24],
      ['', 'one < 2 == true && !(one != 1) || false', 1],
      ['', '0x1F + 0o17 + 0b1_01 + 1_000 * one + 1.5e1', 1066],
      ['', 'τ - 2 * π + log(ℇ) * one', 1],
      ['', 'mod(7, one + 2) + pow(2.0, -one) + ceiling(0.2) + floor(-0.2 * one)', 1.5],
      ['', 'arccos(-one) + arcsin(one) + arctan(one)', 1.75 * PI],
      ['', 'int(-2.7 * one)', -2],
      ['', '(one << 200) + 5 - (one << 200)', 5],
      ['uint[4] n = 15; n += one;', 'n', 0],
      ['int[4] n = 7; n += one;', 'n', -8],
      ['uint n = -one;', 'n >> 60', 15],
      ['uint[4] a = 9 * one; uint[4] b = 9;', 'a + b + 100 * (a + 9)', 1818],
      ['float[32] f = 0.1 * one;', 'f', Math.fround(0.1)],
      ['bit[4] b = "1000"; b[0] = one;', 'int[4](b) + 100 * uint[4](b)', 893],
      ['bit[4] b = "0110"; b[3] = one;', '~b + 100 * (b << 1)', 1201],
      ['bit[4] b = "0010"; b[0] = one; b = b[3:-1:0];', 'b', 12],
      ['bit[2] a; bit[2] b; let both = a ++ b; both[2] = one;', 'b', 1],
      ['bit[8] b = "10001110"; b[0] = one;', 'rotl(b, 2) + 1000 * rotr(b, 1)', 199_062],
      ['uint[6] n = 36 + one;', 'popcount(n) + n[-1] + n[0:2]', 9],
      ['int[32] n = 15 * one; n[4:7] = "1010";', 'n', 0xaf],
      ['uint[4] n; n[one + 1] = 1;', 'n + n[2 * one]', 5],
      ['bool b = 5 * one;', 'int(b) + int(~b)', 1],
      ['angle[4] a = 7 * pi / 8 * one; angle[4] b = pi / 8;', 'b - a', 1.25 * PI],
      ['angle[4] a = 7 * pi / 8 * one;', 'a / 2', (3 * PI) / 8],
      ['angle[4] a = 9 * pi / 8 * one;', 'a << 2', PI / 2],
      ['angle[4] a = 5 * pi / 4 * one; angle[4] b = pi / 8;', 'a / b', 10],
      ['angle[2] a = 1.7 * one;', '-a', 1.5 * PI],
      ['angle[3] a; a[2] = one;', 'a == pi', 1],
      ['angle a = -one;', 'a', 2 * PI - 1],
      ['complex z = (10 + 5im) / (-2 - 7.0im * one);', 'real(z) * 53 + imag(z) * 53', 5],
      ['complex[float[64]] z = sqrt(-4 * one + 0im) * exp(pi / 2 * 1im);', 'real(z)', -2],
      ['duration d = 2us * one + 500 ns; stretch g; delay[d + g] q;', 'd / 1us', 2.5],
      ['array[int[8], 2, 3] a = {{1, 2, 3}, {4, 5, 6}};', 'a[one, -one] + sizeof(a, 1)', 9],
      [
        'array[int, 2, 2] a = {{1, 2}, {3, 4}}; a[one] = a[0]; a[0:1, 0] = {7, 8};',
        'a[1][0] * a[1, 1]',
        16,
      ],
      [
        'array[int, 2] a = {one, 2}; array[int, 4] b = a ++ a; b[1:3] = b[0:2];',
        'b[2] + 10 * b[3]',
        12,
      ],
      ['int n; for int i in {1, 5, 10 * one} n += i;', 'n', 16],
      ['int n; for uint i in [5 * one:-2:0] { n += i; i = 9; }', 'n', 9],
      ['int n; bit[3] b = "100"; b[0] = one; for bit each in b n = 2 * n + each;', 'n', 5],
      [
        'int n; switch (one + 1) { case 0 { n = 1; } case 1, 2 { n = 2; } default { n = 3; } }',
        'n',
        2,
      ],
      ['int n; switch (one) { case 0 { n = 1; } default { n = 3; } }', 'n', 3],
      ['int n = 1; { int n = 2; n += one; }', 'n', 1],
      ['def f(int n) -> int { if (n < 2) return 1; return n * f(n - 1); }', 'f(5) * one', 120],
      ['def f(int n) { n = 0; } f(one);', 'one', 1],
      [
        'def f(mutable array[int, #dim = 1] a) -> int { a[0] += 1; return 10; } array[int, 1] b = {one};',
        'b[0] + f(b) + 100 * b[0]',
        211,
      ],
      ['', 'one == 0 && 1 / (one - 1) == 0', 0],
    ])('%s %s', (statements, expression, value) => {
      const { gates } = oneShot(read3(`qubit q; ${setUp} ${statements} rz(${expression}) q;`));
      expect(gates).toHaveLength(1);
      expect(gates[0].params[0]).toBeCloseTo(value, 11);
    });
  });
});

describe('qubits', () => {
  it.each([
    ['x q[1:2:4];', '1 3'],
    ['x q[-2:];', '3 4'],
    ['x q[:-2:];', '4 2 0'],
    ['x q[{4, 0}];', '4 0'],
    ['let a = q[3:4] ++ q[0]; let b = a[1:]; x b;', '4 0'],
    ['def f(qubit[2] a, qubit b) { x a[1]; x b; } f(q[2:3], q[0]);', '3 0'],
    ['int i = measure q[0]; let a = q[i + 1]; i = 4; x a; x q[-i];', '2 1'],
    ['box[1ms] { x[20dt] q[0]; delay[durationof({ x q[1]; })] q; } nop q; barrier;', '0'],
    ['@bind anything (at all\npragma so "is this\nx q[2]; end; x q[3];', '2'],
  ])('%s acts on %s', (statements, qubits) => {
    expect(gatesOf(`qubit[5] q; ${statements}`).join(' ').replaceAll('x ', '')).toBe(qubits);
  });

  it('gives physical qubits their own numbers', () => {
    const circuit = read3('bit c; cx $7, $2; c = measure $2;');
    expect([circuit.qubits, listing(circuit)]).toEqual([8, ['x 2 if 7', '2 -> 0']]);
  });
});

describe('what is left to the shots', () => {
  it('is nothing that can be worked out while reading', () => {
    const circuit = read3(`qubit[3] q; int n = 0;
      while (true) { n += 1; if (n == 2) continue; if (n > 3) break; h q[n - 1]; }`);
    expect(listing(circuit)).toEqual(['h 0', 'h 2']);
  });

  it('keeps global bits in the key, and no others', () => {
    const circuit = read3(`bit a = 1; qubit[2] q; int n = 3; bit[2] b;
      def f(qubit[2] r) -> bit[2] { bit[2] local = measure r; return local; }
      b = f(q); { bit inner = 1; } end; bit late = 1;`);
    expect(oneShot(circuit, (qubit) => (qubit === 1 ? 1 : 0))).toMatchObject({
      key: '0 10 1',
      stops: [],
    });
  });

  it.each([
    ['int n = measure q[0]; rx(1 / (n - 1)) q;', 'this is a division by zero'],
    ['int n = measure q[0]; rx(1.0 / (n - 1)) q;', 'an angle of rx is Infinity'],
    ['int n = measure q[0]; x q[n + 1];', 'the index 2 is out of range'],
    ['int n = measure q[0]; cx q[n], q[1];', 'q[1] is given to cx twice'],
    ['bit c = measure q[0]; for int i in [0:2] if (c) x q[i];', 'q[2] is out of range'],
    [
      'def f(bit c) -> int { if (!c) return 1; } bit c = measure q[0]; f(c);',
      'ends without a value',
    ],
  ])('includes the mistake in %s', (statements, problem) => {
    const circuit = read3(`qubit[2] q; ${statements}`);
    expect(() => oneShot(circuit, () => 0)).not.toThrow();
    const { message } = failureOf(() => oneShot(circuit, () => 1));
    expect(message).toMatch(/^test\.qasm:2:\d+: error: /);
    expect(message).toContain(problem);
  });

  it('stops a loop that never ends', () => {
    const error = failureOf(() => gatesOf('qubit q; bit c = 1; while (c) c = measure q;'));
    expect(error).toBeInstanceOf(LimitError);
    expect(error.message).toMatch(/^test\.qasm:2:21: .*20,000 loop turns/);
  });
});

describe('inputs', () => {
  const program = `input float t; input uint[2] n; input bool flip; qubit[4] q;
    gate g(a) r { rx(2 * a) r; u2(a, 1) r; }
    inv @ g(t + 1) q[0]; if (flip) x q[n]; pow(n - 3) @ s q[0]; for int i in [1:n] h q[i];`;
  const values = { t: 0.5, n: 2, flip: true };

  it('give the same gates when bound later as when given while reading', () => {
    const open = read3(program);
    expect(open.parameters).toEqual(['t', 'n', 'flip']);
    const bound = withValues(open, values);
    expect(bound.parameters).toEqual([]);
    expect(oneShot(bound).gates).toEqual(read3(program, values).instructions);
    expect(read3(program, { n: 2 }).parameters).toEqual(['t', 'flip']);
  });

  it('survive append and inverse', () => {
    const circuit = read3('input float t; qubit q; rx(t) q;');
    const both = circuit.compose(circuit.inverse());
    expect(listing(withValues(both, { t: 2 }))).toEqual(['rx(2) 0', 'rx(-2) 0']);
  });

  it('stay small when a definition doubles an expression sixty times', () => {
    const gates = Array.from({ length: 60 }, (_, k) => `gate g${k + 1}(a) r { g${k}(a + a) r; }`);
    const circuit = read3(
      `input float t; qubit q; gate g0(a) r { rz(a) r; } ${gates.join('')} g60(t) q;`,
    );
    expect(oneShot(withValues(circuit, { t: 2 ** -60 })).gates[0].params).toEqual([1]);
  });

  it.each([
    ['float', 'pi/2', 'v', PI / 2],
    ['float[64]', '1/2', 'v', 0.5],
    ['bool', 'true', 'v', 1],
    ['int', '-2**70', 'v >> 69', -2],
    ['bit[4]', '0110', 'v', 6],
    ['array[float, 2]', '{1/4, pi}', 'v[0]', 0.25],
    ['complex', '1 + 2im', 'imag(v)', 2],
  ])('of type %s take the text %s', (type, text, use, value) => {
    const { gates } = oneShot(read3(`input ${type} v; qubit q; rz(${use}) q;`, { v: text }));
    expect(gates[0].params).toEqual([value]);
  });

  it.each([
    [{ t: 1, n: 2 }, /^test\.qasm:2:44: error: the parameter flip has no value/],
    [{ ...values, m: 1 }, /no parameter "m"; the circuit has t, n, flip/],
    [{ ...values, n: 4 }, /n must be a whole number from 0 to 3, not 4/],
    [{ ...values, n: 1.5 }, /n must be a whole number/],
    [{ ...values, t: NaN }, /t must be a finite number/],
  ])('refuse %j, early or late', (given, message) => {
    expect(() => withValues(read3(program), given)).toThrow(message);
    expect(() => oneShot(read3(program, given))).toThrow(message);
  });

  it.each([
    ['0,5', 'write 0.5'],
    ['n', 'n is not declared'],
    ['', 'expected a number'],
  ])('refuse the text %j at the declaration', (t, problem) => {
    const { message } = failureOf(() => read3(program, { t }));
    expect(message).toMatch(/^test\.qasm:2:13: error: the value .* for t cannot be used/);
    expect(message).toContain(problem);
  });
});

describe('version 2', () => {
  it("has pytket's assignments, which wrap only at the register that is written", () => {
    const circuit = parseQasm(`OPENQASM 2.0; include "hqslib1.inc"; qreg input[1];
      creg a[2]; creg x[4]; creg bit[3];
      a = 7; x = a << 2; bit = a - x; if (x[2] >= 1) a[0] = a[0] ^ x[3]; if (a != 2) x input;`);
    expect(oneShot(circuit)).toMatchObject({ key: '111 1100 10', gates: [] });
  });
});
