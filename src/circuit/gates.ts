// The base gates: their matrices, which are Qiskit's, and their inverses.

import type { Gate, Matrix } from './gate.js';
import { adjoint } from './matrix.js';

interface BaseGate {
  readonly matrix: (params: readonly number[]) => Matrix;
  readonly inverse: (gate: Gate) => Gate;
}

const { cos, sin, SQRT1_2: ROOT_HALF } = Math;

/** A gate without angles. All its uses share one matrix. */
function constant(entries: readonly number[]): () => Matrix {
  const matrix = new Float64Array(entries);
  return () => matrix;
}

/** Sets one entry of a matrix on two qubits. */
function setEntry(matrix: Matrix, row: number, column: number, re: number, im: number): void {
  matrix[8 * row + 2 * column] = re;
  matrix[8 * row + 2 * column + 1] = im;
}

function globalPhase(params: readonly number[]): Matrix {
  const matrix = new Float64Array(2);
  matrix[0] = cos(params[0]);
  matrix[1] = sin(params[0]);
  return matrix;
}

/** diag(e^(i first), e^(i second)) */
function diagonal(first: number, second: number): Matrix {
  const matrix = new Float64Array(8);
  matrix[0] = cos(first);
  matrix[1] = sin(first);
  matrix[6] = cos(second);
  matrix[7] = sin(second);
  return matrix;
}

/** A rotation by `theta` about the unit vector (x, y, 0). */
function rotation(theta: number, x: number, y: number): Matrix {
  const sine = sin(theta / 2);
  const matrix = new Float64Array(8);
  matrix[0] = matrix[6] = cos(theta / 2);
  matrix[2] -= sine * y;
  matrix[3] -= sine * x;
  matrix[4] += sine * y;
  matrix[5] -= sine * x;
  return matrix;
}

function euler(theta: number, phi: number, lambda: number): Matrix {
  const cosine = cos(theta / 2);
  const sine = sin(theta / 2);
  const cosPhi = cos(phi);
  const sinPhi = sin(phi);
  const cosLambda = cos(lambda);
  const sinLambda = sin(lambda);
  const matrix = new Float64Array(8);
  matrix[0] = cosine;
  matrix[2] -= sine * cosLambda;
  matrix[3] -= sine * sinLambda;
  matrix[4] += sine * cosPhi;
  matrix[5] += sine * sinPhi;
  matrix[6] += cosine * (cosPhi * cosLambda - sinPhi * sinLambda);
  matrix[7] += cosine * (sinPhi * cosLambda + cosPhi * sinLambda);
  return matrix;
}

/**
 * exp(-i theta P / 2), for a product P of two Paulis whose matrix is real. Row r of P has the one
 * entry `signs[r]`, in column r XOR `flips`.
 */
function pauliRotation(flips: number, signs: readonly number[]): BaseGate['matrix'] {
  return (params) => {
    const cosine = cos(params[0] / 2);
    const sine = sin(params[0] / 2);
    const matrix = new Float64Array(32);
    for (let row = 0; row < 4; row++) {
      setEntry(matrix, row, row, cosine, 0);
      setEntry(matrix, row, row ^ flips, flips === 0 ? cosine : 0, -sine * signs[row]);
    }
    return matrix;
  };
}

/** The gate `r` between the basis states `low` and `high` of two qubits; the others stay. */
function subspaceRotation(low: number, high: number): BaseGate['matrix'] {
  return (params) => {
    const cosine = cos(params[0] / 2);
    const x = sin(params[0] / 2) * cos(params[1]);
    const y = sin(params[0] / 2) * sin(params[1]);
    const matrix = new Float64Array(32);
    for (let row = 0; row < 4; row++) {
      setEntry(matrix, row, row, row === low || row === high ? cosine : 1, 0);
    }
    setEntry(matrix, low, high, -y, -x);
    setEntry(matrix, high, low, y, -x);
    return matrix;
  };
}

const itself = (gate: Gate): Gate => gate;

const named =
  (name: string) =>
  (gate: Gate): Gate => ({ ...gate, name });

const firstAngleNegated = (gate: Gate): Gate => ({
  ...gate,
  params: gate.params.with(0, -gate.params[0]),
});

const eulerInverse = (gate: Gate): Gate => {
  const [theta, phi, lambda] = gate.params;
  return { ...gate, params: [-theta, -lambda, -phi] };
};

const targetsReversed = (gate: Gate): Gate => ({ ...gate, targets: gate.targets.toReversed() });

const adjointUnitary = (gate: Gate): Gate => ({
  ...gate,
  name: 'unitary',
  matrix: adjoint(gateMatrix(gate)),
});

// prettier-ignore
const SWAP = [
  1, 0,   0, 0,   0, 0,   0, 0,
  0, 0,   0, 0,   1, 0,   0, 0,
  0, 0,   1, 0,   0, 0,   0, 0,
  0, 0,   0, 0,   0, 0,   1, 0,
];

// prettier-ignore
const ISWAP = [
  1, 0,   0, 0,   0, 0,   0, 0,
  0, 0,   0, 0,   0, 1,   0, 0,
  0, 0,   0, 1,   0, 0,   0, 0,
  0, 0,   0, 0,   0, 0,   1, 0,
];

// prettier-ignore
const DCX = [
  1, 0,   0, 0,   0, 0,   0, 0,
  0, 0,   0, 0,   0, 0,   1, 0,
  0, 0,   1, 0,   0, 0,   0, 0,
  0, 0,   0, 0,   1, 0,   0, 0,
];

// prettier-ignore
const ECR = [
  0,  0,   1, 0,   0,  0,   0, 1,
  1,  0,   0, 0,   0, -1,   0, 0,
  0,  0,   0, 1,   0,  0,   1, 0,
  0, -1,   0, 0,   1,  0,   0, 0,
].map((entry) => entry * ROOT_HALF);

const HADAMARD = [1, 0, 1, 0, 1, 0, -1, 0].map((entry) => entry * ROOT_HALF);

const BASE_GATES = {
  gphase: { matrix: globalPhase, inverse: firstAngleNegated },

  id: { matrix: constant([1, 0, 0, 0, 0, 0, 1, 0]), inverse: itself },
  x: { matrix: constant([0, 0, 1, 0, 1, 0, 0, 0]), inverse: itself },
  y: { matrix: constant([0, 0, 0, -1, 0, 1, 0, 0]), inverse: itself },
  z: { matrix: constant([1, 0, 0, 0, 0, 0, -1, 0]), inverse: itself },
  h: { matrix: constant(HADAMARD), inverse: itself },
  s: { matrix: constant([1, 0, 0, 0, 0, 0, 0, 1]), inverse: named('sdg') },
  sdg: { matrix: constant([1, 0, 0, 0, 0, 0, 0, -1]), inverse: named('s') },
  t: { matrix: constant([1, 0, 0, 0, 0, 0, ROOT_HALF, ROOT_HALF]), inverse: named('tdg') },
  tdg: { matrix: constant([1, 0, 0, 0, 0, 0, ROOT_HALF, -ROOT_HALF]), inverse: named('t') },
  sx: { matrix: constant([0.5, 0.5, 0.5, -0.5, 0.5, -0.5, 0.5, 0.5]), inverse: named('sxdg') },
  sxdg: { matrix: constant([0.5, -0.5, 0.5, 0.5, 0.5, 0.5, 0.5, -0.5]), inverse: named('sx') },

  p: { matrix: ([lambda]) => diagonal(0, lambda), inverse: firstAngleNegated },
  rx: { matrix: ([theta]) => rotation(theta, 1, 0), inverse: firstAngleNegated },
  ry: { matrix: ([theta]) => rotation(theta, 0, 1), inverse: firstAngleNegated },
  rz: { matrix: ([theta]) => diagonal(-theta / 2, theta / 2), inverse: firstAngleNegated },
  r: { matrix: ([theta, phi]) => rotation(theta, cos(phi), sin(phi)), inverse: firstAngleNegated },
  u: { matrix: ([theta, phi, lambda]) => euler(theta, phi, lambda), inverse: eulerInverse },

  swap: { matrix: constant(SWAP), inverse: itself },
  iswap: { matrix: constant(ISWAP), inverse: adjointUnitary },
  dcx: { matrix: constant(DCX), inverse: targetsReversed },
  ecr: { matrix: constant(ECR), inverse: itself },

  rxx: { matrix: pauliRotation(0b11, [1, 1, 1, 1]), inverse: firstAngleNegated },
  ryy: { matrix: pauliRotation(0b11, [-1, 1, 1, -1]), inverse: firstAngleNegated },
  rzz: { matrix: pauliRotation(0b00, [1, -1, -1, 1]), inverse: firstAngleNegated },
  rzx: { matrix: pauliRotation(0b10, [1, -1, 1, -1]), inverse: firstAngleNegated },
  xx_plus_yy: { matrix: subspaceRotation(0b01, 0b10), inverse: firstAngleNegated },
  xx_minus_yy: { matrix: subspaceRotation(0b00, 0b11), inverse: firstAngleNegated },
} satisfies Record<string, BaseGate>;

/** Every name that a `Gate` may have, apart from `unitary`. */
export type BaseGateName = keyof typeof BASE_GATES;

const BASE_GATES_BY_NAME: ReadonlyMap<string, BaseGate> = new Map(Object.entries(BASE_GATES));

function baseGate(name: string): BaseGate {
  const base = BASE_GATES_BY_NAME.get(name);
  if (base === undefined) throw new Error(`${name} is not a base gate`);
  return base;
}

/**
 * The matrix of a gate on its targets alone, whatever its controls: 1x1 for `gphase`. It may be
 * shared, so it must not be changed. In a gate without angles, the entries 0 and ±1 are exact.
 */
export function gateMatrix(gate: Gate): Matrix {
  return gate.matrix ?? baseGate(gate.name).matrix(gate.params);
}

/** The gate that undoes `gate`, phase included. It is a base gate wherever one will do. */
export function inverseGate(gate: Gate): Gate {
  return gate.matrix ? adjointUnitary(gate) : baseGate(gate.name).inverse(gate);
}
