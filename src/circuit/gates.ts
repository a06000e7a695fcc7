// Gates, and the table of base gates, which holds every fact about a gate that any part of qsim needs.

import {
  ECR,
  HADAMARD,
  axisRotation,
  euler,
  fixed,
  globalPhase,
  pauliRotation,
  permutation,
  phaseMatrix,
  subspaceRotation,
} from './gate-matrices.js';
import type { MatrixOf } from './gate-matrices.js';
import { adjoint, identity, type Matrix } from './matrix.js';

/** The most targets of one gate. Controls do not count. */
export const MAX_GATE_TARGETS = 10;

/** A qubit that must have `value` for a gate to act. An open control has the value 0. */
export interface Control {
  readonly qubit: number;
  readonly value: 0 | 1;
}

/**
 * A gate on numbered qubits. Controlled gates are their base gate with `controls`: `cx` is `x` with
 * one control. No qubit appears twice.
 */
export interface Gate {
  readonly kind: 'gate';
  /** A standard base gate, `gphase` (which has no targets), or `unitary`. */
  readonly name: GateName;
  readonly params: readonly number[];
  /** `targets[0]` is the least significant bit of the matrix's row and column numbers. */
  readonly targets: readonly number[];
  readonly controls: readonly Control[];
  /** Present exactly when `name` is `unitary`. */
  readonly matrix?: Matrix;
  /** @internal The call that ends with this gate, where its own name and controls do not tell it. */
  readonly call?: Call;
}

/** A matrix that need not be unitary. Whoever applies it sees to the length of the state. */
export interface KrausOperator {
  readonly kind: 'kraus';
  readonly targets: readonly number[];
  readonly matrix: Matrix;
  readonly controls?: readonly Control[];
}

/** A gate as a program wrote it, which is how a noise model names it. */
export interface Call {
  readonly name: string;
  readonly qubits: readonly number[];
  /** How many instructions it became. */
  readonly gates: number;
  /** Whether the program defines it. */
  readonly isDefined?: boolean;
  /** The call in its body that ends with the same gate. */
  readonly inner?: Call;
}

interface GateFacts<Name> {
  readonly matrix: MatrixOf;
  /** For a gate without angles: its inverse, unless it is its own. `unitary` stands for its adjoint. */
  readonly inverse?: Name | 'unitary' | 'reversed targets';
  /** For one with angles: its inverse's angle k is minus its own angle `negates[k]`. By default [0]. */
  readonly negates?: readonly number[];
  readonly isDiagonal?: true;
  /** Whether its targets may come in any order. */
  readonly isSymmetric?: true;
  /** G, where the gate is exp(-i angle G / 2): Pauli strings, with letter k on target k, and their weights. */
  readonly generator?: Readonly<Record<string, number>>;
  /**
   * For several angles: gates that each take one of them, times a sign, and whose product this is.
   * A factor's other angles are 0, and a `p` acts on the last target.
   */
  readonly factors?: readonly (readonly [name: Name, angle: number, sign: 1 | -1])[];
  /** In pictures, unless that is its name in capitals. */
  readonly symbol?: string;
  /**
   * If stdgates.inc lacks it: what follows its name in a definition. That uses only stdgates.inc, and
   * neither U nor u3, on whose global phase readers disagree.
   */
  readonly definition?: string;
}

const tableOf = <Name extends string>(rows: Record<Name, GateFacts<NoInfer<Name>>>) => rows;
const ROOT = Math.SQRT1_2;

// prettier-ignore
export const BASE_GATES = tableOf({
  gphase: { matrix: globalPhase, generator: { '': -2 }, symbol: 'gphase' },

  id: { matrix: fixed([1, 0, 0, 0, 0, 0, 1, 0]), symbol: 'I' },
  x: { matrix: fixed([0, 0, 1, 0, 1, 0, 0, 0]) },
  y: { matrix: fixed([0, 0, 0, -1, 0, 1, 0, 0]) },
  z: { matrix: fixed([1, 0, 0, 0, 0, 0, -1, 0]), isDiagonal: true },
  h: { matrix: fixed(HADAMARD) },
  s: { matrix: fixed([1, 0, 0, 0, 0, 0, 0, 1]), inverse: 'sdg', isDiagonal: true },
  sdg: { matrix: fixed([1, 0, 0, 0, 0, 0, 0, -1]), inverse: 's', isDiagonal: true, symbol: 'S†' },
  t: { matrix: fixed([1, 0, 0, 0, 0, 0, ROOT, ROOT]), inverse: 'tdg', isDiagonal: true },
  tdg: { matrix: fixed([1, 0, 0, 0, 0, 0, ROOT, -ROOT]), inverse: 't', isDiagonal: true, symbol: 'T†' },
  sx: { matrix: fixed([0.5, 0.5, 0.5, -0.5, 0.5, -0.5, 0.5, 0.5]), inverse: 'sxdg', symbol: '√X' },
  sxdg: { matrix: fixed([0.5, -0.5, 0.5, 0.5, 0.5, 0.5, 0.5, -0.5]), inverse: 'sx', symbol: '√X†',
    definition: 'a { h a; sdg a; h a; }' },

  p: { matrix: ([lambda]) => phaseMatrix(0, lambda), generator: { I: -1, Z: 1 }, isDiagonal: true },
  rx: { matrix: ([theta]) => axisRotation(theta, 1, 0), generator: { X: 1 } },
  ry: { matrix: ([theta]) => axisRotation(theta, 0, 1), generator: { Y: 1 } },
  rz: { matrix: ([theta]) => phaseMatrix(-theta / 2, theta / 2), generator: { Z: 1 }, isDiagonal: true },
  r: { matrix: ([theta, phi]) => axisRotation(theta, Math.cos(phi), Math.sin(phi)),
    factors: [['p', 1, -1], ['rx', 0, 1], ['p', 1, 1]],
    definition: '(p0, p1) a { rz(-p1) a; rx(p0) a; rz(p1) a; }' },
  u: { matrix: ([theta, phi, lambda]) => euler(theta, phi, lambda), negates: [0, 2, 1],
    factors: [['p', 2, 1], ['ry', 0, 1], ['p', 1, 1]],
    definition: '(p0, p1, p2) a { p(p2) a; ry(p0) a; p(p1) a; }' },

  swap: { matrix: permutation([0, 2, 1, 3]), isSymmetric: true },
  iswap: { matrix: permutation([0, 2, 1, 3], [1, 2]), inverse: 'unitary', isSymmetric: true, symbol: 'iSWAP',
    definition: 'a, b { s a; s b; cz a, b; swap a, b; }' },
  dcx: { matrix: permutation([0, 3, 1, 2]), inverse: 'reversed targets', definition: 'a, b { cx a, b; cx b, a; }' },
  ecr: { matrix: fixed(ECR), definition: 'a, b { s a; sx b; cx a, b; x a; gphase(-pi/4); }' },

  rxx: { matrix: pauliRotation(0b11, [1, 1, 1, 1]), generator: { XX: 1 }, isSymmetric: true,
    definition: '(p0) a, b { cx a, b; rx(p0) a; cx a, b; }' },
  ryy: { matrix: pauliRotation(0b11, [-1, 1, 1, -1]), generator: { YY: 1 }, isSymmetric: true,
    definition: '(p0) a, b { sdg a; sdg b; cx a, b; rx(p0) a; cx a, b; s a; s b; }' },
  rzz: { matrix: pauliRotation(0b00, [1, -1, -1, 1]), generator: { ZZ: 1 }, isSymmetric: true,
    isDiagonal: true, definition: '(p0) a, b { cx a, b; rz(p0) b; cx a, b; }' },
  rzx: { matrix: pauliRotation(0b10, [1, -1, 1, -1]), generator: { ZX: 1 },
    definition: '(p0) a, b { cz a, b; rx(p0) b; cz a, b; }' },
  xx_plus_yy: { matrix: subspaceRotation(0b01, 0b10), generator: { XX: 0.5, YY: 0.5 }, symbol: 'XX+YY',
    factors: [['p', 1, -1], ['xx_plus_yy', 0, 1], ['p', 1, 1]],
    definition: '(p0, p1) a, b { cx b, a; rz(-p1) b; crx(p0) a, b; rz(p1) b; cx b, a; }' },
  xx_minus_yy: { matrix: subspaceRotation(0b00, 0b11), generator: { XX: 0.5, YY: -0.5 }, symbol: 'XX-YY',
    factors: [['p', 1, -1], ['xx_minus_yy', 0, 1], ['p', 1, 1]], isSymmetric: true,
    definition: '(p0, p1) a, b { cx b, a; x a; rz(-p1) b; crx(p0) a, b; rz(p1) b; x a; cx b, a; }' },
});

export type BaseGateName = keyof typeof BASE_GATES;
export type GateName = BaseGateName | 'unitary';

const FACTS = new Map<string, Omit<GateFacts<BaseGateName>, 'matrix'>>([
  ...Object.entries(BASE_GATES),
  ['unitary', { inverse: 'unitary', symbol: 'Unitary' }],
]);

export function factsOf(name: GateName): Omit<GateFacts<BaseGateName>, 'matrix'> {
  return FACTS.get(name)!;
}

const SHAPES = new Map<BaseGateName, { targets: number; angles: number }>();

/** How many targets and angles a base gate takes. */
export function shapeOf(name: BaseGateName): { targets: number; angles: number } {
  if (!SHAPES.has(name)) {
    const { matrix, generator, factors } = BASE_GATES[name];
    const angles = factors ? 1 + Math.max(...factors.map(([, angle]) => angle)) : generator ? 1 : 0;
    SHAPES.set(name, { targets: Math.log2(matrix([0, 0, 0]).length / 2) / 2, angles });
  }
  return SHAPES.get(name)!;
}

/**
 * The matrix of a gate on its targets alone, whatever its controls: 1x1 for `gphase`. It may be
 * shared, so it must not be changed. In a gate without angles, the entries 0 and ±1 are exact.
 */
export function gateMatrix({ name, params, matrix }: Gate): Matrix {
  return name === 'unitary' ? matrix! : BASE_GATES[name].matrix(params);
}

/** The matrix of a gate or an operator with its controls, on `qubits`, which include all of its own. */
export function matrixOn(action: Gate | KrausOperator, qubits: readonly number[]): Matrix {
  const { targets, controls = [] } = action;
  const own = action.kind === 'gate' ? gateMatrix(action) : action.matrix;
  if (qubits.length === targets.length && targets.every((qubit, at) => qubit === qubits[at]))
    return own;
  const bitOf = (qubit: number) => 1 << qubits.indexOf(qubit);
  const offsets = targets.reduce(
    (lower, qubit) => lower.concat(lower.map((offset) => offset + bitOf(qubit))),
    [0],
  );
  const size = 1 << qubits.length;
  const matrix = identity(size);
  for (let first = 0; first < size; first++) {
    if (
      first & offsets.at(-1)! ||
      controls.some(({ qubit, value }) => !(first & bitOf(qubit)) !== !value)
    )
      continue;
    for (let at = 0; at < own.length; at++) {
      const [row, column] = [
        offsets[(at >> 1) >> targets.length],
        offsets[(at >> 1) % offsets.length],
      ];
      matrix[2 * ((first + row) * size + first + column) + (at & 1)] = own[at];
    }
  }
  return matrix;
}

/** The angles of a gate's inverse, as numbers or as expressions. */
export function inverseAngles<Angle>(
  name: GateName,
  angles: readonly Angle[],
  negate: (angle: Angle) => Angle,
): Angle[] {
  const { negates = [0] } = factsOf(name);
  return angles.map((angle, at) => (at < negates.length ? negate(angles[negates[at]]) : angle));
}

/** The gate that undoes `gate`, phase included. It is a base gate wherever one will do. */
export function inverseGate(gate: Gate): Gate {
  const { inverse: name } = factsOf(gate.name);
  if (gate.params.length > 0)
    return { ...gate, params: inverseAngles(gate.name, gate.params, (angle) => -angle) };
  if (name === 'unitary') return { ...gate, name, matrix: adjoint(gateMatrix(gate)) };
  if (name === 'reversed targets') return { ...gate, targets: gate.targets.toReversed() };
  return name ? { ...gate, name } : gate;
}
