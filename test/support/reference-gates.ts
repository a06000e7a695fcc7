// The gates by their textbook definitions, under the names of Circuit's methods.

import { createRequire } from 'node:module';
import type { Complex, MathJsInstance, Matrix } from 'mathjs';
import type { Rows } from './random.js';

// As one file, it loads in a tenth of the time.
const math = createRequire(import.meta.url)('mathjs/lib/browser/math.js') as MathJsInstance;

export interface GateDefinition {
  readonly angles: number;
  /** How many of the method's first qubits are controls. */
  readonly controls: number;
  readonly targets: number;
  /** The first target is the least significant bit. */
  readonly matrix: (...angles: number[]) => Matrix;
}

const { PI, SQRT1_2 } = Math;
const i = math.complex(0, 1);
const minusI = math.complex(0, -1);

const matrix = (...rows: (number | Complex)[][]) => math.matrix(rows);
const cis = (angle: number) => math.complex(Math.cos(angle), Math.sin(angle));
const scale = (factor: number | Complex, operand: Matrix) => math.multiply(operand, factor);
const sum = (...terms: Matrix[]) => terms.reduce((a, b) => math.add(a, b));
const product = (...factors: Matrix[]) => factors.reduce((a, b) => math.multiply(a, b));
/** `first` on the first target and `second` on the second. */
const pair = (first: Matrix, second: Matrix) => math.kron(second, first);

const I = matrix([1, 0], [0, 1]);
const X = matrix([0, 1], [1, 0]);
const Y = matrix([0, minusI], [i, 0]);
const Z = matrix([1, 0], [0, -1]);
const ZERO = matrix([1, 0], [0, 0]);
const ONE = matrix([0, 0], [0, 1]);
const [XX, YY, ZZ] = [X, Y, Z].map((pauli) => pair(pauli, pauli));

/** exp(-i angle G / 2), for a generator G whose eigenvalues are among -1, 0 and 1. */
function rotation(generator: Matrix, angle: number): Matrix {
  return sum(
    math.identity(generator.size()[0]) as Matrix,
    scale(Math.cos(angle / 2) - 1, product(generator, generator)),
    scale(math.complex(0, -Math.sin(angle / 2)), generator),
  );
}

const phase = (angle: number) => matrix([1, 0], [0, cis(angle)]);
const rz = (angle: number) => rotation(Z, angle);
const euler = (theta: number, phi: number, lambda: number) =>
  product(phase(phi), rotation(Y, theta), phase(lambda));
const xxPlusYY = (theta: number) => rotation(scale(0.5, sum(XX, YY)), theta);
const xxMinusYY = (theta: number) => rotation(scale(0.5, sum(XX, scale(-1, YY))), theta);

function on(targets: number, build: GateDefinition['matrix']): GateDefinition {
  return { angles: build.length, controls: 0, targets, matrix: build };
}

const UNCONTROLLED = {
  gphase: on(0, (angle) => matrix([cis(angle)])),
  id: on(1, () => I),
  x: on(1, () => X),
  y: on(1, () => Y),
  z: on(1, () => Z),
  h: on(1, () => scale(SQRT1_2, sum(X, Z))),
  s: on(1, () => phase(PI / 2)),
  sdg: on(1, () => phase(-PI / 2)),
  t: on(1, () => phase(PI / 4)),
  tdg: on(1, () => phase(-PI / 4)),
  sx: on(1, () => scale(cis(PI / 4), rotation(X, PI / 2))),
  sxdg: on(1, () => scale(cis(-PI / 4), rotation(X, -PI / 2))),
  p: on(1, phase),
  rx: on(1, (theta) => rotation(X, theta)),
  ry: on(1, (theta) => rotation(Y, theta)),
  rz: on(1, rz),
  r: on(1, (theta, phi) => rotation(sum(scale(Math.cos(phi), X), scale(Math.sin(phi), Y)), theta)),
  u: on(1, euler),
  swap: on(2, () => scale(0.5, sum(pair(I, I), XX, YY, ZZ))),
  iswap: on(2, () => xxPlusYY(-PI)),
  dcx: on(2, () => product(sum(pair(I, ZERO), pair(X, ONE)), sum(pair(ZERO, I), pair(ONE, X)))),
  ecr: on(2, () => scale(SQRT1_2, sum(pair(X, I), scale(-1, pair(Y, X))))),
  rxx: on(2, (theta) => rotation(XX, theta)),
  ryy: on(2, (theta) => rotation(YY, theta)),
  rzz: on(2, (theta) => rotation(ZZ, theta)),
  rzx: on(2, (theta) => rotation(pair(Z, X), theta)),
  xxPlusYY: on(2, (theta, beta) => product(pair(rz(-beta), I), xxPlusYY(theta), pair(rz(beta), I))),
  xxMinusYY: on(2, (theta, beta) =>
    product(pair(I, rz(beta)), xxMinusYY(theta), pair(I, rz(-beta))),
  ),
};

function controlled(name: keyof typeof UNCONTROLLED, controls = 1): GateDefinition {
  return { ...UNCONTROLLED[name], controls };
}

export const GATES = {
  ...UNCONTROLLED,
  cx: controlled('x'),
  cy: controlled('y'),
  cz: controlled('z'),
  ch: controlled('h'),
  cs: controlled('s'),
  csdg: controlled('sdg'),
  csx: controlled('sx'),
  cp: controlled('p'),
  crx: controlled('rx'),
  cry: controlled('ry'),
  crz: controlled('rz'),
  cswap: controlled('swap'),
  ccx: controlled('x', 2),
  ccz: controlled('z', 2),
  cu: {
    ...on(1, (theta, phi, lambda, gamma) => scale(cis(gamma), euler(theta, phi, lambda))),
    controls: 1,
  },
} satisfies Record<string, GateDefinition>;

export type GateName = keyof typeof GATES;
export const GATE_NAMES = Object.keys(GATES) as GateName[];

/** mathjs takes far longer to build a matrix than a small state takes to be multiplied by it. */
const built = new Map<string, Rows>();

/** The matrix of a gate on its targets. */
export function gateRows(name: GateName, angles: readonly number[]): Rows {
  const key = `${name} ${angles.join()}`;
  if (!built.has(key)) built.set(key, buildRows(name, angles));
  return built.get(key)!;
}

function buildRows(name: GateName, angles: readonly number[]): Rows {
  const rows = GATES[name].matrix(...angles).toArray() as (number | Complex)[][];
  return rows.map((row) =>
    row.map((entry) => math.complex(entry)).map(({ re, im }) => ({ re, im })),
  );
}
