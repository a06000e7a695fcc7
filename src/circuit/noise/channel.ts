// Channels in the form in which shots follow them. Outcome 0 is the usual one.

import type { Gate } from '../gates.js';
import type { Matrix } from '../matrix.js';
import type { PauliMasks } from '../pauli-matrices.js';
import {
  anticommute,
  identityTransfer,
  transferOfOperators,
  type TransferMatrix,
} from './transfer-matrix.js';

interface Outcomes {
  readonly qubits: number;
  /** The probability of an outcome other than 0, or a bound on it that holds for every state. */
  readonly chance: number;
}

/** A random choice among unitary gates, which the state has no say in. */
export interface Mixture extends Outcomes {
  readonly kind: 'mixture';
  readonly outcomes: number;
  /** For each outcome, the sum of the probabilities from outcome 1 up to it. Absent if they are equal. */
  readonly bounds?: readonly number[];
  /** Each outcome's gate. Without them, an outcome is a Pauli string. */
  readonly matrices?: readonly Matrix[];
  /** Each outcome's string in base 4, as I, X, Y, Z with the first qubit lowest. By default its number. */
  readonly codes?: readonly number[];
}

/** Kraus operators K, of which a state s takes each with the probability |K s|². */
export interface Jumps extends Outcomes {
  readonly kind: 'jumps';
  readonly operators: readonly Matrix[];
  /** Pauli strings on the channel's qubits. The first is the identity. */
  readonly strings: readonly PauliMasks[];
  /** For each operator, K†K as a weight for each string. */
  readonly effects: readonly (readonly number[])[];
  /** One that has this works out its other fields when they are first read. */
  readonly transfer?: TransferMatrix;
}

export type Channel = Mixture | Jumps;

/** A mixture's probability of one outcome. */
export function probabilityOf({ bounds, chance, outcomes }: Mixture, outcome: number): number {
  if (outcome === 0) return 1 - chance;
  return bounds ? bounds[outcome] - bounds[outcome - 1] : chance / (outcomes - 1);
}

/** About its `chance`, without the work that finding that may take. */
export function errorRateOf(channel: Channel): number {
  if (channel.kind === 'mixture' || !channel.transfer) return channel.chance;
  const [size, transfer] = [4 ** channel.qubits, channel.transfer];
  let trace = 0;
  for (let code = 0; code < size; code++) trace += transfer[code * (size + 1)];
  return Math.min(1, Math.max(0, 1.5 * (1 - trace / size)));
}

const transfers = new WeakMap<Channel, TransferMatrix>();

/** It takes 16^qubits numbers. */
export function transferOf(channel: Channel): TransferMatrix {
  if (!transfers.has(channel)) transfers.set(channel, findTransfer(channel));
  return transfers.get(channel)!;
}

function findTransfer(channel: Channel): TransferMatrix {
  if (channel.kind === 'jumps') return channel.transfer ?? transferOfOperators(channel.operators);
  if (channel.matrices) {
    return transferOfOperators(
      channel.matrices.map((matrix, outcome) => {
        const root = Math.sqrt(probabilityOf(channel, outcome));
        return matrix.map((part) => root * part);
      }),
    );
  }
  const [size, transfer] = [4 ** channel.qubits, identityTransfer(channel.qubits)];
  for (let outcome = 1; outcome < channel.outcomes; outcome++) {
    for (let code = 1; code < size; code++) {
      if (anticommute(code, channel.codes?.[outcome] ?? outcome))
        transfer[code * (size + 1)] -= 2 * probabilityOf(channel, outcome);
    }
  }
  return transfer;
}

/** Whether a channel on one qubit always leaves |0> as it is. */
export function keepsZero(channel: Channel): boolean {
  if (channel.kind === 'jumps') return channel.operators.every(hasEmptyCorner);
  if (channel.matrices) return channel.matrices.every(hasEmptyCorner);
  return channel.codes?.every((code) => code === 0 || code === 3) ?? channel.chance === 0;
}

export function gatesOfOutcome(
  mixture: Mixture,
  outcome: number,
  targets: readonly number[],
): Gate[] {
  const plain = { kind: 'gate', params: [], controls: [] } as const;
  if (mixture.matrices)
    return [{ ...plain, name: 'unitary', targets, matrix: mixture.matrices[outcome] }];
  const gates: Gate[] = [];
  for (
    let at = 0, rest = mixture.codes?.[outcome] ?? outcome;
    rest > 0;
    at++, rest = Math.floor(rest / 4)
  ) {
    if (rest % 4 === 0) continue;
    gates.push({
      ...plain,
      name: (['x', 'y', 'z'] as const)[(rest % 4) - 1],
      targets: [targets[at]],
    });
  }
  return gates;
}

/** Whether a 2x2 matrix takes nothing from |0> to |1>. */
function hasEmptyCorner(matrix: Matrix): boolean {
  return matrix[4] === 0 && matrix[5] === 0;
}
