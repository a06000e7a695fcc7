import fc from 'fast-check';
import { complex, evaluate, type Complex, type Matrix as MathjsMatrix } from 'mathjs';
import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { BASE_GATES, gateMatrix, inverseGate } from '../../src/circuit/gates.js';
import type { BaseGateName, Gate, GateName } from '../../src/circuit/gates.js';
import { assembleCircuit } from '../support/internals.js';
import { expectClose, operatorOf } from './operator.js';

/** The left factor of `kron` acts on the second target, which is the more significant bit. */
const PRELUDE = `
  I = [1, 0; 0, 1]; X = [0, 1; 1, 0]; Y = [0, -i; i, 0]; Z = [1, 0; 0, -1];
  turn(angle, P) = cos(angle / 2) * P * P - i * sin(angle / 2) * P;
  framed(frame, angle, sign) =
    ctranspose(frame) * turn(angle / 2, kron(X, X)) * turn(sign * angle / 2, kron(Y, Y)) * frame;
`.replace(/\n/g, '');

/** For each gate: its angles, its targets, and its matrix in mathjs with the angles a, b and c. */
const DEFINITIONS: Record<BaseGateName, [angles: number, targets: number, matrix: string]> = {
  gphase: [1, 0, '[[exp(i a)]]'],
  id: [0, 1, 'I'],
  x: [0, 1, 'X'],
  y: [0, 1, 'Y'],
  z: [0, 1, 'Z'],
  h: [0, 1, '(X + Z) / sqrt(2)'],
  s: [0, 1, '[1, 0; 0, i]'],
  sdg: [0, 1, '[1, 0; 0, -i]'],
  t: [0, 1, '[1, 0; 0, exp(i pi / 4)]'],
  tdg: [0, 1, '[1, 0; 0, exp(-i pi / 4)]'],
  sx: [0, 1, 'exp(i pi / 4) * turn(pi / 2, X)'],
  sxdg: [0, 1, 'exp(-i pi / 4) * turn(-pi / 2, X)'],
  p: [1, 1, '[1, 0; 0, exp(i a)]'],
  rx: [1, 1, 'turn(a, X)'],
  ry: [1, 1, 'turn(a, Y)'],
  rz: [1, 1, 'turn(a, Z)'],
  r: [2, 1, 'turn(a, cos(b) * X + sin(b) * Y)'],
  u: [3, 1, 'exp(i * (b + c) / 2) * turn(b, Z) * turn(a, Y) * turn(c, Z)'],
  swap: [0, 2, '(kron(I, I) + kron(X, X) + kron(Y, Y) + kron(Z, Z)) / 2'],
  iswap: [0, 2, '(kron(I, I) + i * kron(X, X) + i * kron(Y, Y) + kron(Z, Z)) / 2'],
  dcx: [0, 2, '[1,0,0,0; 0,1,0,0; 0,0,0,1; 0,0,1,0] * [1,0,0,0; 0,0,0,1; 0,0,1,0; 0,1,0,0]'],
  ecr: [0, 2, '(kron(I, X) - kron(X, Y)) / sqrt(2)'],
  rxx: [1, 2, 'turn(a, kron(X, X))'],
  ryy: [1, 2, 'turn(a, kron(Y, Y))'],
  rzz: [1, 2, 'turn(a, kron(Z, Z))'],
  rzx: [1, 2, 'turn(a, kron(X, Z))'],
  xx_plus_yy: [2, 2, 'framed(kron(I, turn(b, Z)), a, 1)'],
  xx_minus_yy: [2, 2, 'framed(kron(turn(-b, Z), I), a, -1)'],
};

function expectedMatrix(expression: string, [a = 0, b = 0, c = 0]: readonly number[]): number[] {
  const scope = { a, b, c };
  evaluate(PRELUDE, scope);
  const rows = (evaluate(expression, scope) as MathjsMatrix).toArray() as (number | Complex)[][];
  return rows
    .flat()
    .map((entry) => complex(entry))
    .flatMap(({ re, im }) => [re, im]);
}

describe.each(Object.entries(DEFINITIONS))('%s', (name, [angles, targets, expression]) => {
  const gateWith = (params: number[]): Gate => ({
    kind: 'gate',
    name: name as GateName,
    params,
    targets: [2, 0].slice(0, targets),
    controls: [{ qubit: 1, value: 0 }],
  });
  const angle = fc.integer({ min: -13_000, max: 13_000 }).map((value) => value / 1000);
  const gates = fc.array(angle, { minLength: angles, maxLength: angles }).map(gateWith);
  const runs = { seed: 1, numRuns: angles === 0 ? 1 : 10 };

  it('has the matrix of its definition', () => {
    fc.assert(
      fc.property(gates, (gate) => {
        expectClose(gateMatrix(gate), expectedMatrix(expression, gate.params));
      }),
      runs,
    );
  });

  it('is undone by its inverse, under a control too', () => {
    fc.assert(
      fc.property(gates, (gate) => {
        const pair = assembleCircuit(3, [], [gate, inverseGate(gate)]);
        expectClose(operatorOf(pair), operatorOf(new Circuit(3)));
      }),
      runs,
    );
  });

  if (angles === 0) {
    it('has exact entries, and so has its inverse', () => {
      const gate = gateWith([]);
      for (const entry of [...gateMatrix(gate), ...gateMatrix(inverseGate(gate))]) {
        expect([0, 0.5, Math.SQRT1_2, 1]).toContain(Math.abs(entry));
      }
    });
  }
});

it('has a generator for each gate with an angle, and a definition unless stdgates.inc has the gate', () => {
  const standard = 'gphase id x y z h s sdg t tdg sx p rx ry rz swap'.split(' ');
  for (const [name, { generator, factors, definition }] of Object.entries(BASE_GATES)) {
    const angles = DEFINITIONS[name as BaseGateName][0];
    expect([name, angles > 1 ? factors : angles > 0 ? generator : true]).not.toContain(undefined);
    expect([name, definition === undefined]).toEqual([name, standard.includes(name)]);
  }
});
