// Powers of a run of gates, through the eigenvalues of its matrix.
//
// It has its own Jacobi method, because mathjs's eigs fails on dcx and on rxx(1e-7), and takes
// seconds on five qubits.

import { gateMatrix, type Control, type Gate } from '../../circuit/gates.js';
import { identity, type Matrix } from '../../circuit/matrix.js';

/** An eigenphase this close above -π is π with a rounding error, which is on the other branch. */
const BRANCH_TOLERANCE = 1e-10;
/** An entry off the diagonal that is smaller than this counts as zero. */
const NEGLIGIBLE = 1e-15;
const MAX_SWEEPS = 30;
/** Any phase at which the eigenvalues of common gates have distinct real parts. */
const FIRST_PHASE = 0.7;

/** The controls that all of some gates have, and the other qubits that any of them uses. */
export interface Support {
  readonly controls: readonly Control[];
  readonly targets: readonly number[];
}

export function supportOf(gates: readonly Gate[]): Support {
  const counts = new Map<number, number>();
  const qubits = new Set<number>();
  for (const { controls, targets } of gates) {
    for (const target of targets) qubits.add(target);
    for (const { qubit, value } of controls) {
      qubits.add(qubit);
      counts.set(2 * qubit + value, (counts.get(2 * qubit + value) ?? 0) + 1);
    }
  }
  const controls = gates[0].controls.filter(
    ({ qubit, value }) => counts.get(2 * qubit + value) === gates.length,
  );
  for (const { qubit } of controls) qubits.delete(qubit);
  return { controls, targets: [...qubits] };
}

/** The principal power of `gates`, whose eigenphases are taken in (-π, π], as one gate. */
export function principalPower(gates: readonly Gate[], support: Support, exponent: number): Gate {
  const { controls, targets } = support;
  const size = 2 ** targets.length;
  const matrix = identity(size);
  for (const gate of gates) multiplyByGate(matrix, size, gate, targets);
  const vectors = diagonalise(matrix, size);
  const phases = Array.from({ length: size }, (_, index) => {
    const at = 2 * (index * size + index);
    const phase = Math.atan2(matrix[at + 1], matrix[at]);
    return exponent * (phase < BRANCH_TOLERANCE - Math.PI ? Math.PI : phase);
  });
  if (size === 1) return { kind: 'gate', name: 'gphase', params: phases, targets, controls };

  const power = new Float64Array(matrix.length);
  phases.forEach((phase, index) => {
    const [cosine, sine] = [Math.cos(phase), Math.sin(phase)];
    for (let row = 0; row < size; row++) {
      const from = 2 * (row * size + index);
      const re = vectors[from] * cosine - vectors[from + 1] * sine;
      const im = vectors[from] * sine + vectors[from + 1] * cosine;
      for (let column = 0; column < size; column++) {
        const other = 2 * (column * size + index);
        power[2 * (row * size + column)] += re * vectors[other] + im * vectors[other + 1];
        power[2 * (row * size + column) + 1] += im * vectors[other] - re * vectors[other + 1];
      }
    }
  });
  return { kind: 'gate', name: 'unitary', params: [], targets, controls, matrix: power };
}

/** Multiplies from the left. Controls that are not among `qubits` are taken as satisfied. */
function multiplyByGate(matrix: Matrix, size: number, gate: Gate, qubits: readonly number[]): void {
  const entries = gateMatrix(gate);
  const bitOf = (qubit: number) => (qubits.includes(qubit) ? 1 << qubits.indexOf(qubit) : 0);
  let offsets = [0];
  for (const target of gate.targets)
    offsets = [...offsets, ...offsets.map((low) => low | bitOf(target))];
  const mask = gate.controls.reduce((bits, { qubit }) => bits | bitOf(qubit), offsets.at(-1) ?? 0);
  const ones = gate.controls.reduce((bits, { qubit, value }) => bits | (value * bitOf(qubit)), 0);
  const before = matrix.slice();
  for (let base = 0; base < size; base++) {
    if ((base & mask) !== ones) continue;
    offsets.forEach((rowOffset, row) => {
      const to = 2 * (base + rowOffset) * size;
      matrix.fill(0, to, to + 2 * size);
      offsets.forEach((innerOffset, inner) => {
        const re = entries[2 * (row * offsets.length + inner)];
        const im = entries[2 * (row * offsets.length + inner) + 1];
        const from = 2 * (base + innerOffset) * size;
        for (let at = 0; at < 2 * size; at += 2) {
          matrix[to + at] += re * before[from + at] - im * before[from + at + 1];
          matrix[to + at + 1] += re * before[from + at + 1] + im * before[from + at];
        }
      });
    });
  }
}

/**
 * Makes a unitary matrix diagonal by Jacobi rotations, and returns its eigenvectors as columns. The
 * first sweeps diagonalise one Hermitian part, which always converges. The others choose a part for
 * each pair, which separates the eigenvalues that the first could not tell apart.
 */
function diagonalise(matrix: Matrix, size: number): Matrix {
  const vectors = identity(size);
  for (const phase of [FIRST_PHASE, undefined]) {
    for (let sweep = 0, changed = true; changed && sweep < MAX_SWEEPS; sweep++) {
      changed = false;
      for (let low = 0; low < size; low++) {
        for (let high = low + 1; high < size; high++) {
          const rotation = findRotation(matrix, size, low, high, phase);
          if (rotation === undefined) continue;
          const [cosine, re, im] = rotation;
          rotate(matrix, size, 2 * low, 2 * high, 2 * size, cosine, re, im);
          rotate(vectors, size, 2 * low, 2 * high, 2 * size, cosine, re, im);
          rotate(matrix, size, 2 * low * size, 2 * high * size, 2, cosine, re, -im);
          changed = true;
        }
      }
    }
  }
  return vectors;
}

/**
 * The 2x2 block is a multiple of the identity plus a complex vector of Paulis. The rotation, a real
 * cosine and a complex sine, turns the real part of e^(-i phase) times that vector on to Z.
 */
function findRotation(
  matrix: Matrix,
  size: number,
  low: number,
  high: number,
  phase: number | undefined,
): [number, number, number] | undefined {
  const [a, b] = [2 * (low * size + low), 2 * (low * size + high)];
  const [c, d] = [2 * (high * size + low), 2 * (high * size + high)];
  const re = [matrix[b] + matrix[c], matrix[c + 1] - matrix[b + 1], matrix[a] - matrix[d]];
  const im = [matrix[b + 1] + matrix[c + 1], matrix[b] - matrix[c], matrix[a + 1] - matrix[d + 1]];
  const dot = (left: number[], right: number[]) =>
    left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
  phase ??= Math.atan2(2 * dot(re, im), dot(re, re) - dot(im, im)) / 2;
  const [x, y, z] = re.map((part, axis) => part * Math.cos(phase) + im[axis] * Math.sin(phase));
  const across = Math.hypot(x, y);
  if (across < NEGLIGIBLE * Math.sqrt(size)) return undefined;
  const half = Math.atan2(across, Math.abs(z)) / 2;
  const scale = ((z < 0 ? -1 : 1) * Math.sin(half)) / across;
  return [Math.cos(half), x * scale, y * scale];
}

/** Turns two rows or columns, u and v, into (cosine u + sine v) and (cosine v - sine* u). */
function rotate(
  matrix: Matrix,
  size: number,
  first: number,
  second: number,
  stride: number,
  cosine: number,
  re: number,
  im: number,
): void {
  for (let count = 0, u = first, v = second; count < size; count++, u += stride, v += stride) {
    const uRe = matrix[u];
    const uIm = matrix[u + 1];
    const vRe = matrix[v];
    const vIm = matrix[v + 1];
    matrix[u] = cosine * uRe + re * vRe - im * vIm;
    matrix[u + 1] = cosine * uIm + re * vIm + im * vRe;
    matrix[v] = cosine * vRe - re * uRe - im * uIm;
    matrix[v + 1] = cosine * vIm - re * uIm + im * uRe;
  }
}
