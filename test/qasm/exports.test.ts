// Programs as other tools write them, which go beyond the specifications.

import { describe, expect, it } from 'vitest';
import { Circuit, draw, parseQasm, run, toQasm } from '../../src/index.js';
import { expectClose, operatorOf } from '../circuit/operator.js';
import { sigmas } from '../support/statistics.js';

const V2 = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[4];';
const V3 = 'OPENQASM 3.0; include "stdgates.inc"; qubit[4] q;';

function warningsOf(program: string): string[] {
  const warnings: string[] = [];
  parseQasm(program, { onWarning: (text) => warnings.push(text) });
  return warnings;
}

describe.each([V2, V3])('after %s', (start) => {
  it.each<[string, (circuit: Circuit) => Circuit]>([
    ['rzz(0.3) q[0], q[1]; ryy(0.4) q[1], q[2];', (c) => c.rzz(0.3, 0, 1).ryy(0.4, 1, 2)],
    ['ccz q[0], q[1], q[2]; ecr q[3], q[0];', (c) => c.ccz(0, 1, 2).ecr(3, 0)],
    ['c3sx q[0], q[1], q[2], q[3];', (c) => c.sx(3, { controls: [0, 1, 2] })],
    ['gphase(0.7) q[0]; ZZ q[0], q[1];', (c) => c.gphase(0.7).rzz(Math.PI / 2, 0, 1)],
    ['order2 q[0], q[1]; group3 q[0], q[1], q[2]; sleep(1) q[0];', (c) => c],
    ['gate ryy(t) a, b { x a; } ryy(1) q[0], q[1];', (c) => c.x(0)],
    ['gate pauli(p) a, b { x a; y b; } pauli(YX) q[0], q[1];', (c) => c.x(0).y(1)],
    ['gate prep(p, r) a { h a; } prep(r, -) q[0]; prep(0.6j, (0.5-1j)) q[1];', (c) => c.h(0).h(1)],
    ['gate global_phase(p) { } global_phase(0.5) ;', (c) => c],
    [
      'qreg none[0]; creg empty[0]; h none; measure none -> empty; if (empty == 0) x q[0];',
      (c) => c.x(0),
    ],
    ['rx(abs(-0.5) + sign(-3.0) * conj(0.25)) q[0];', (c) => c.rx(0.25, 0)],
  ])('%s', (body, build) => {
    expectClose(operatorOf(parseQasm(start + body)), operatorOf(build(new Circuit(4))));
  });

  it('resets inside a gate, as initialize does', async () => {
    const program = `${start} gate initialize(p, r) a { reset a; x a; } h q[0]; initialize(0, 1j) q[0];`;
    expect((await run(parseQasm(program))).counts).toEqual({ '0001': 1024 });
  });
});

it('refuses a modifier on a gate with a reset, and the wrong number of unused angles', () => {
  expect(() => parseQasm(`${V3} gate g a { reset a; } inv @ g q[0];`)).toThrow(/reset in it/);
  expect(() => parseQasm(`${V3} gate g(p) a { } g(X, Y) q[0];`)).toThrow(/takes 1 angle/);
});

it('takes a declared physical qubit', () => {
  expect(parseQasm('qubit $0; qubit $4; x $0;').qubits).toBe(5);
});

it('differentiates abs', async () => {
  const circuit = parseQasm('input float a; qubit q; ry(abs(a)) q;');
  const { gradient } = await run(circuit, {
    params: { a: -0.6 },
    observable: 'X0',
    gradient: true,
  });
  expect(gradient!.a).toBeCloseTo(-Math.cos(0.6), 12);
});

it('warns where inputs are passed in another order than a gate names them', () => {
  const start = 'input float b; input float g; gate layer(b, g) a { rx(b) a; rz(g) a; } qubit q;';
  expect(warningsOf(`${start} layer(g, b) q;`)).toEqual([
    expect.stringMatching(/input g is passed as the angle b of layer/),
  ]);
  expect(warningsOf(`${start} layer(b, g) q; layer(g, g) q; layer(g, 1) q;`)).toEqual([]);
});

describe("Braket's pragmas", () => {
  it('apply a unitary with its first qubit most significant', () => {
    const matrix = '[[1.0, 0, 0, 0], [0, 1.0, 0, 0], [0, 0, 0, -1.0im], [0, 0, 0 + 1.0im, 0]]';
    const program = `qubit[2] q;\n#pragma braket unitary(${matrix}) q[0], q[1]\nh q[0];`;
    expectClose(operatorOf(parseQasm(program)), operatorOf(new Circuit(2).cy(0, 1).h(0)));
  });

  const [c, s] = [Math.sqrt(0.75), 0.5];
  it.each<[string, string, Record<string, number>]>([
    ['bit_flip(0.25) q[0]', '', { '00': 0.75, '01': 0.25 }],
    ['phase_flip(0.25) q[0]', 'h q[0];', { '00': 0.75, '01': 0.25 }],
    ['pauli_channel(0.1, 0.2, 0.3) q[1]', '', { '00': 0.7, '10': 0.3 }],
    ['depolarizing(0.3) q[0]', '', { '00': 0.8, '01': 0.2 }],
    ['two_qubit_depolarizing(0.75) q[0], q[1]', '', { '00': 0.4, '01': 0.2, '10': 0.2, '11': 0.2 }],
    ['two_qubit_dephasing(0.6) q[0], q[1]', 'h q;', { '00': 0.4, '01': 0.2, '10': 0.2, '11': 0.2 }],
    ['amplitude_damping(0.25) q[0]', 'x q[0];', { '00': 0.75, '01': 0.25 }],
    ['generalized_amplitude_damping(0.5, 0.8) q[0]', '', { '00': 0.9, '01': 0.1 }],
    ['phase_damping(0.75) q[0]', 'h q[0];', { '00': 0.75, '01': 0.25 }],
    [
      `kraus([[${c},0,0,0],[0,${c},0,0],[0,0,${c},0],[0,0,0,${c}]], [[0,${s},0,0],[${s},0,0,0],[0,0,0,${s}],[0,0,${s},0]]) q[0], q[1]`,
      '',
      { '00': 0.75, '10': 0.25 },
    ],
  ])('apply %s', async (noise, around, distribution) => {
    const circuit = parseQasm(`qubit[2] q; ${around}\n#pragma braket noise ${noise}\n${around}`);
    const options = { shots: 20_000, seed: 1 };
    const { counts = {} } = await run(circuit, options);
    for (const key of Object.keys({ ...counts, ...distribution })) {
      expect(sigmas(counts[key] ?? 0, options.shots, distribution[key] ?? 0)).toBeLessThan(5);
    }
    expect((await run(parseQasm(toQasm(circuit)), options)).counts).toEqual(counts);
    expect(draw(circuit)).toMatch(/pauli|depolarizing|damping|kraus/);
  });

  it.each([
    ['unitary([[1, 1], [0, 1]]) q[0]', /2:1: error: unitary: the matrix is not unitary/],
    ['noise bit_flop(0.1) q[0]', /bit_flop is none of/],
    ['noise bit_flip(1.5) q[0]', /takes 1 number from 0 to 1/],
    ['noise two_qubit_dephasing(0.1) q[0], q[0]', /twice/],
  ])('refuse %s', (pragma, message) => {
    expect(() => parseQasm(`qubit[2] q;\n#pragma braket ${pragma}\n`)).toThrow(message);
  });

  it('get a warning where they ask for a result', () => {
    expect(warningsOf('qubit q;\n#pragma braket result probability all\n')).toHaveLength(1);
  });
});

it.each(['t', 'x', 'U', 'sin', 'q'])('writes a parameter %s under a name that is free', (name) => {
  const text = toQasm(new Circuit(1).t(0).x(0).rx(`2 * ${name}`, 0));
  expect(text).not.toMatch(/^input .* (t|x|U|sin);/m);
  expect(parseQasm(text).parameters).toEqual([name]);
});

it.each([
  ['uint[4] a = 15; uint[4] b = 2; output uint[8] r = a + b;', '17'],
  ['uint[4] a = 15; uint[4] b = 2; output uint[4] r = a + b;', '1'],
  ['uint[4] a = 1; uint[4] b = 2; output int r = a - b;', '-1'],
  ['int[8] a = -128; output int r = -a;', '128'],
  ['uint[32] a = 4294967295; uint[8] b = 2; output uint[64] r = a + b;', '1'],
  ['output uint r = uint[8](bit[8](angle[8](tau * (127. / 512.))));', '64'],
  ['output uint r = uint[8](bit[8](angle[8](tau * (125. / 512.))));', '62'],
  ['output uint r = uint[2](bit[2](angle[2](-pi / 4)));', '0'],
  ['angle[4] a = angle[4]("0010"); output uint r = uint[2](bit[2](angle[2](a)));', '0'],
  ['angle[4] a = angle[4]("0110"); output uint r = uint[2](bit[2](angle[2](a)));', '2'],
  ['angle[4] a = angle[4]("1111"); output uint r = uint[2](bit[2](angle[2](a)));', '0'],
])('follows the specification in %s', async (body, value) => {
  expect((await run(parseQasm(`qubit q; ${body}`), { shots: 1 })).outputs).toEqual({
    r: { [value]: 1 },
  });
});
