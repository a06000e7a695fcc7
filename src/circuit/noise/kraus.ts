// Channels given by Kraus operators.

import { loadMathjs } from '../../platform/index.js';
import type { Matrix } from '../matrix.js';
import { weightOfPauli } from '../pauli-matrices.js';
import { toRows } from '../user-matrix.js';
import type { Channel, Jumps } from './channel.js';
import { unitaryMixture } from './mixtures.js';
import type { TransferMatrix } from './transfer-matrix.js';

/** An entry this small beside its matrix's mean diagonal entry is rounding error. */
const NEGLIGIBLE = 1e-15;

/** The largest magnitude among the entries of (the sum of K†K) - I: zero for a channel. */
export function completenessError(operators: readonly Matrix[]): number {
  const math = loadMathjs();
  const effects = operators.map((operator) => {
    const matrix = math.matrix(
      toRows(operator).map((row) => row.map(([re, im]) => math.complex(re, im))),
    );
    return math.multiply(math.ctranspose(matrix), matrix);
  });
  const sum = effects.reduce((total, effect) => math.add(total, effect));
  return Number(math.max(math.abs(math.subtract(sum, math.identity(sum.size()[0]) as typeof sum))));
}

/** The channel of complete operators. If all are multiples of unitaries, it is a mixture. */
export function krausChannel(given: readonly Matrix[], qubits: number): Channel {
  const size = 2 ** qubits;
  const parts = weighed(given, size);
  const isUnitary = ({ effect, mean }: Part) =>
    Math.max(...distancesFromIdentity(effect, size, mean).flat()) <= NEGLIGIBLE * mean;
  if (parts.every(isUnitary)) {
    return unitaryMixture(
      qubits,
      parts.map(({ operator, mean }) => operator.map((part) => part / Math.sqrt(mean))),
      parts.map(({ mean }) => mean),
    );
  }
  return jumpsOf(parts, qubits);
}

/** A channel whose operators, of which there may be many, only trajectories ask for. */
export function lazyJumps(
  qubits: number,
  findTransfer: () => TransferMatrix,
  findOperators: () => Matrix[],
): Jumps {
  let jumps: Jumps | undefined;
  let transfer: TransferMatrix | undefined;
  const found = () => (jumps ??= jumpsOf(weighed(fewest(findOperators()), 2 ** qubits), qubits));
  return {
    kind: 'jumps',
    qubits,
    get transfer() {
      return (transfer ??= findTransfer());
    },
    get chance() {
      return found().chance;
    },
    get operators() {
      return found().operators;
    },
    get strings() {
      return found().strings;
    },
    get effects() {
      return found().effects;
    },
  };
}

/** At most 4^qubits operators with the same effect: the columns of a pivoted Cholesky factor of the Choi matrix. */
function fewest(operators: readonly Matrix[]): readonly Matrix[] {
  const { length } = operators[0];
  if (operators.length <= length / 2) return operators;
  const choi = new Float64Array((length * length) / 2);
  const add = (vector: Matrix, sign: number) => {
    for (let a = 0, at = 0; a < length; a += 2) {
      for (let b = 0; b < length; b += 2, at += 2) {
        choi[at] += sign * (vector[a] * vector[b] + vector[a + 1] * vector[b + 1]);
        choi[at + 1] += sign * (vector[a + 1] * vector[b] - vector[a] * vector[b + 1]);
      }
    }
  };
  for (const operator of operators) add(operator, 1);
  const columns: Matrix[] = [];
  while (columns.length < length / 2) {
    const diagonal = Array.from({ length: length / 2 }, (_, row) => choi[row * (length + 2)]);
    const largest = Math.max(...diagonal);
    if (largest < 10 * NEGLIGIBLE) break;
    const pivot = diagonal.indexOf(largest);
    columns.push(
      operators[0].map(
        (_, at) => choi[(at >> 1) * length + 2 * pivot + (at & 1)] / Math.sqrt(largest),
      ),
    );
    add(columns.at(-1)!, -1);
  }
  return columns;
}

/** An operator K with K†K, and that one's mean over all states. */
interface Part {
  readonly operator: Matrix;
  readonly effect: Matrix;
  readonly mean: number;
}

/** The likeliest first. */
function weighed(operators: readonly Matrix[], size: number): Part[] {
  return operators
    .map((operator) => ({ operator, effect: effectOf(operator, size) }))
    .map((part) => ({ ...part, mean: weightOfPauli(part.effect, { flips: 0, signs: 0 }) }))
    .filter(({ mean }) => mean > 0)
    .sort((a, b) => b.mean - a.mean);
}

function jumpsOf(parts: readonly Part[], qubits: number): Jumps {
  const size = 2 ** qubits;
  const strings = Array.from({ length: size * size }, (_, at) => ({
    flips: at % size,
    signs: Math.floor(at / size),
  })).filter((string) =>
    parts.some(({ effect, mean }) => Math.abs(weightOfPauli(effect, string)) > NEGLIGIBLE * mean),
  );
  // No eigenvalue of I - K†K is larger than its largest row sum.
  const rowSums = distancesFromIdentity(parts[0].effect, size, 1).map((row) =>
    row.reduce((sum, entry) => sum + entry),
  );
  return {
    kind: 'jumps',
    qubits,
    chance: Math.min(1, Math.max(...rowSums)),
    operators: parts.map(({ operator }) => operator),
    strings,
    effects: parts.map(({ effect }) => strings.map((string) => weightOfPauli(effect, string))),
  };
}

/**
 * With the probability `reset`, a qubit becomes 1 (in the share `excited`) or 0. The off-diagonal
 * entries shrink by the factor `coherence`, which is at most sqrt(1 - reset).
 */
export function relaxation(reset: number, excited: number, coherence: number): Channel {
  const [up, down] = [reset * excited, reset * (1 - excited)];
  const zeroStays = Math.sqrt(1 - up);
  const oneStays = zeroStays > 0 ? Math.min(coherence / zeroStays, Math.sqrt(1 - down)) : 0;
  const dephased = Math.max(0, 1 - down - oneStays ** 2);
  const real = (...entries: number[]) => Float64Array.from(entries.flatMap((re) => [re, 0]));
  const operators = [
    real(zeroStays, 0, 0, oneStays),
    real(0, 0, 0, dephased > NEGLIGIBLE ? Math.sqrt(dephased) : 0),
    real(0, Math.sqrt(down), 0, 0),
    real(0, 0, Math.sqrt(up), 0),
  ];
  return krausChannel(operators, 1);
}

/** K†K. */
function effectOf(operator: Matrix, size: number): Matrix {
  const effect = new Float64Array(operator.length);
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < size; column++, at += 2) {
      for (let inner = 0; inner < size; inner++) {
        const [a, b] = [2 * (inner * size + row), 2 * (inner * size + column)];
        effect[at] += operator[a] * operator[b] + operator[a + 1] * operator[b + 1];
        effect[at + 1] += operator[a] * operator[b + 1] - operator[a + 1] * operator[b];
      }
    }
  }
  return effect;
}

/** The magnitudes of the entries of `matrix` - `multiple` I, by rows. */
function distancesFromIdentity(matrix: Matrix, size: number, multiple: number): number[][] {
  return Array.from({ length: size }, (_, row) =>
    Array.from({ length: size }, (_, column) => {
      const at = 2 * (row * size + column);
      return Math.hypot(matrix[at] - (row === column ? multiple : 0), matrix[at + 1]);
    }),
  );
}
