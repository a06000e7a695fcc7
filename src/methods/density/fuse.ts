// Multiplies steps on one and two qubits into as few superoperators as their order allows.

import {
  addPair,
  composeTransfers,
  identityTransfer,
  zeros,
  type TransferMatrix,
} from '../../circuit/noise/transfer-matrix.js';
import type { Superoperator } from '../../plan/planner.js';
import type { TransferStep } from './steps.js';

interface Block {
  readonly qubits: readonly number[];
  matrix: TransferMatrix;
}

const IDLE = identityTransfer(1);
/** For each entry of a transfer matrix on two qubits, where it is once they have traded places. */
const TRADED = Uint8Array.from({ length: 256 }, (_, at) => ((at & 0x33) << 2) | ((at & 0xcc) >> 2));

/** For a state of at least two qubits. */
export function fuse(steps: readonly TransferStep[]): Superoperator[] {
  const blocks: Block[] = [];
  // For each qubit, its latest block, and the product of the steps on it alone since then.
  const latest: (Block | undefined)[] = [];
  const held: (TransferMatrix | undefined)[] = [];

  const absorb = (block: Block, isNew = false) => {
    const [low, high] = block.qubits.map((qubit) =>
      latest[qubit] === block ? held[qubit] : undefined,
    );
    for (const qubit of block.qubits) if (latest[qubit] === block) held[qubit] = undefined;
    if (isNew) addPair(block.matrix, 1, low ?? IDLE, high ?? IDLE);
    if (low && !isNew) block.matrix = applyToQubit(low, 1, block.matrix);
    if (high && !isNew) block.matrix = applyToQubit(high, 4, block.matrix);
  };
  const blockOn = (a: number, b: number): Block => {
    const isNew = latest[a] === undefined || latest[a] !== latest[b];
    if (isNew) blocks.push((latest[a] = latest[b] = { qubits: [a, b], matrix: zeros(256) }));
    absorb(latest[a]!, isNew);
    return latest[a]!;
  };

  for (const { qubits, matrix } of steps) {
    const [first, second] = qubits;
    if (qubits.length === 1) {
      held[first] = held[first] ? composeTransfers(matrix, held[first]) : matrix;
      continue;
    }
    const block = blockOn(first, second);
    block.matrix = composeTransfers(
      block.qubits[0] === first ? matrix : traded(matrix),
      block.matrix,
    );
  }
  for (const block of new Set(latest)) if (block) absorb(block);
  const alone = [...held.keys()].filter((qubit) => held[qubit]);
  for (let at = 0; at < alone.length; at += 2)
    blockOn(alone[at], alone.at(at + 1) ?? (alone[at] === 0 ? 1 : 0));
  return blocks.map(({ qubits: [a, b], matrix }) => ({
    targets: [2 * a, 2 * a + 1, 2 * b, 2 * b + 1],
    matrix: new Float64Array(matrix),
  }));
}

function traded(matrix: TransferMatrix): TransferMatrix {
  const result = zeros(256);
  for (let at = 0; at < 256; at++) result[at] = matrix[TRADED[at]];
  return result;
}

/** A step on one qubit after a block. That qubit's digit of a code counts `unit`. */
function applyToQubit(step: TransferMatrix, unit: number, block: TransferMatrix): TransferMatrix {
  const product = zeros(256);
  for (let row = 0; row < 16; row++) {
    const digit = Math.floor(row / unit) & 3;
    for (let inner = 0; inner < 4; inner++) {
      const factor = step[4 * digit + inner];
      if (factor === 0) continue;
      const from = 16 * (row + (inner - digit) * unit);
      for (let column = 0; column < 16; column++)
        product[16 * row + column] += factor * block[from + column];
    }
  }
  return product;
}
