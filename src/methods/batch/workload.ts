// A request as a batch sees it: what its program is to give, and how much there is to simulate.

import { keyRegisters } from '../../circuit/classical/execution.js';
import { inRunningOrder } from '../../circuit/classical/mid-circuit.js';
import { countBits, type Instruction } from '../../circuit/instruction.js';
import { PauliSums } from '../../statevec/observe/pauli-sums.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { MAX_BATCH_QUBITS, storedQubitsOf } from '../qubits-to-store.js';
import { DEFAULT_SHOTS, readsState, reducesState, type RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';
import { cliffordImages } from './encode/clifford.js';
import { foldLadders } from './encode/ladders.js';
import { Tally } from './tally.js';

/** As in native/kernels/batch/program.hpp and native/kernels/random.hpp. */
const MAX_TARGETS = 8;
export const SAMPLE_LOT = 2 ** 20;
/** The most that one history may hand to the host. */
const MAX_HISTORY_BYTES = 2 ** 27;
/** On fewer qubits, amplitudes are as quick as a stabilizer tableau. */
const MIN_CLIFFORD_QUBITS = 6;
/** On fewer qubits a batch is faster anyway, and the estimate need not look for ladders. */
const MIN_QUBITS_TO_FOLD = 13;

/** What trajectories have to do for a request. */
export interface Work {
  /** False if only the general method can do it. */
  readonly fitsBatch: boolean;
  readonly request: RunRequest;
  readonly stored: StoredQubits;
  readonly sums: PauliSums;
  /** The positions of the stored qubits whose probabilities are wanted. */
  readonly marginal: readonly number[] | undefined;
  /** The amplitudes to read, by their stored indices. */
  readonly indices: readonly number[] | 'all';
  /** Whether a stabilizer tableau can give all that is wanted. */
  readonly isClifford: boolean;
  readonly tally: Tally;
  /** Those of a batch, which takes a ladder and its changes of basis as one. */
  readonly sweeps: number;
  readonly keyBits: number;
  /** The shots of each point, with counts or without. */
  readonly shots: number;
  /** The histories of each point, if no mid-circuit measurement is open and if all are. */
  readonly histories: { readonly least: number; readonly most: number };
  /** What the host takes: for each point, and at most for each shot. */
  readonly bytes: { readonly point: number; readonly shot: number };
}

export interface Workload extends Work {
  readonly table: ResultTable;
}

/** Nothing, if only the general method can answer the request. */
export function workloadOf(table: ResultTable): Workload | undefined {
  const { request } = table;
  const { points, placement } = request;
  if (placement.shards !== undefined || points.large.size > 0 || points.shared?.large.size)
    return undefined;
  const stored = storedQubitsOf(request);
  if (stored.count > MAX_BATCH_QUBITS) return undefined;
  const work = workOf(request, stored);
  return work.fitsBatch ? Object.assign(work, { table }) : undefined;
}

/** For no more stored qubits than a batch takes. */
export function workOf(request: RunRequest, stored: StoredQubits): Work {
  const { circuit, outputs, jointReadouts } = request;
  const instructions = inRunningOrder(circuit.instructions);
  const tally = new Tally(instructions, stored);
  const shots = request.shots ?? request.trajectories ?? DEFAULT_SHOTS;
  const marginal = outputs.probabilities && stored.positionsOf(outputs.probabilities);
  const indices =
    outputs.states || outputs.mostLikely
      ? 'all'
      : (outputs.amplitudes ?? []).map((index) => stored.storedIndex(index) ?? 0);
  const numbers =
    circuit.parameters.length +
    outputs.observables.length * (2 + (outputs.gradient?.length ?? 0)) +
    (marginal ? 2 ** marginal.length : 0) +
    2 * (indices === 'all' ? 2 ** stored.count : indices.length);
  const keyBits = request.shots ? countBits(keyRegisters(circuit)) : 0;
  const variables = circuit.outputs.reduce((sum, { parts }) => sum + parts.length, 0);
  const bytes = {
    point: 16 + 8 * numbers,
    shot: request.shots ? 16 + keyBits / 8 + 8 * variables : 0,
  };
  const fitsBatch =
    outputs.save === undefined &&
    !reducesState(outputs) &&
    !tally.hasSnapshots &&
    !(request.shots && jointReadouts.length > 0) &&
    tally.widest <= MAX_TARGETS &&
    bytes.point + bytes.shot * Math.min(shots, SAMPLE_LOT) <= MAX_HISTORY_BYTES;
  const least = Math.min(shots, Math.ceil(shots / SAMPLE_LOT) + shots * (1 - tally.cleanShare));
  const most = tally.hasLoops ? shots : Math.min(shots, least * 2 ** tally.decisions);
  const isClifford =
    stored.count >= MIN_CLIFFORD_QUBITS &&
    !readsState(outputs) &&
    request.load === undefined &&
    areClifford(circuit.instructions);
  const sums = new PauliSums(outputs.observables, stored);
  return {
    fitsBatch,
    request,
    stored,
    sums,
    marginal,
    indices,
    isClifford,
    tally,
    sweeps:
      stored.count < MIN_QUBITS_TO_FOLD
        ? tally.sweeps
        : new Tally(foldLadders(instructions), stored).sweeps,
    keyBits,
    shots,
    histories: { least, most },
    bytes,
  };
}

function areClifford(block: readonly Instruction[]): boolean {
  return block.every((step) => {
    if (step.kind === 'gate') return cliffordImages(step) !== undefined;
    if (step.kind === 'channel') return step.channel.kind === 'mixture' && !step.channel.matrices;
    if (step.kind === 'if') return areClifford(step.body) && areClifford(step.otherwise);
    if (step.kind === 'while') return areClifford(step.body);
    return step.kind !== 'computed-gate' && step.kind !== 'computed-channel';
  });
}
