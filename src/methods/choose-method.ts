// Chooses between trajectories and a density matrix. It looks at the problem alone, and not at the
// machine, the placement or the number of points, so that a seed means the same everywhere.

import { markMidCircuit } from '../circuit/classical/mid-circuit.js';
import {
  forEachInstruction,
  isMeasurement,
  qubitsOf,
  someInstruction,
  type Instruction,
} from '../circuit/instruction.js';
import { errorRateOf } from '../circuit/noise/channel.js';
import { takesAmplitudes } from '../circuit/readings/snapshots.js';
import { ArgumentError } from '../errors.js';
import type { StoredQubits } from '../statevec/stored-qubits.js';
import { pointSeconds, singleSeconds, type Hardware } from './batch/estimates.js';
import { workOf, type Work } from './batch/workload.js';
import { storedQubitsOf } from './qubits-to-store.js';
import {
  MAX_BRANCHES,
  needsOneState,
  needsStateVector,
  readsState,
  reducesState,
  type RunRequest,
} from './request.js';

/** For speed alone, no larger density matrix is taken. */
const MAX_QUBITS_FOR_SPEED = 12;
/** Reduced states have no standard error, so they are found exactly if that takes less than this. */
const SECONDS_FOR_EXACTNESS = 10;
/** The machine that the estimates are for. */
const ONE_CORE: Hardware = { backend: 'cpu', units: 1, precision: 'f64' };
/** Nanoseconds of a density matrix on it. */
const DENSITY = { start: 500_000, step: 1000, block: 20_000, reading: 150_000, shot: 10 };
/** The same for each of its entries. */
const PER_ENTRY = { start: 4, block: 1, reading: 2, wideStep: 8 };

export function takesDensityMatrix(request: RunRequest): boolean {
  const { circuit, outputs, method, points } = request;
  const pure = needsStateVector(outputs);
  if (method === 'density-matrix' && pure) {
    throw new ArgumentError(
      `${pure === 'save' ? 'a save needs' : `${pure} need`} a state vector, and the method is density-matrix.\n  Ask for \`densityMatrix\` or \`probabilities\` instead, or leave out the method.`,
    );
  }
  if (method !== 'auto' || pure) return method === 'density-matrix';
  const { instructions } = circuit;
  if (!someInstruction(markMidCircuit(instructions), mayBranch)) return false;
  if (takesAmplitudes(circuit)) return false;

  const alone = {
    ...request,
    placement: {},
    points: { ...points, count: Math.max(points.count, 2) },
  };
  const stored = storedQubitsOf(alone);
  // Where it is not sure that the shots branch, a state vector is tried first.
  if (needsOneState(outputs)) return instructions.some((step) => errorRateAt(step, stored) > 0);
  if (stored.count > MAX_QUBITS_FOR_SPEED) return false;
  const work = workOf({ ...alone, points: { ...points, count: 1 } }, stored);
  if (work.histories.most <= 1) return false;
  const wantsExact =
    request.prefersExact ||
    reducesState(outputs) ||
    someInstruction(
      instructions,
      (step) => step.kind === 'snapshot' && reducesState(step.readings!),
    );
  return (
    densitySeconds(work) < Math.max(trajectorySeconds(work), wantsExact ? SECONDS_FOR_EXACTNESS : 0)
  );
}

function mayBranch(step: Instruction): boolean {
  return (
    step.kind === 'channel' ||
    step.kind === 'computed-channel' ||
    step.kind === 'reset' ||
    (isMeasurement(step) && !!step.isMidCircuit)
  );
}

function errorRateAt(step: Instruction, stored: StoredQubits): number {
  if (step.kind !== 'channel' && step.kind !== 'computed-channel') return 0;
  return !stored.isUsed(step.qubits[0])
    ? 0
    : step.kind === 'channel'
      ? errorRateOf(step.channel)
      : 1;
}

function trajectorySeconds(work: Work): number {
  const { request, stored, shots, tally, fitsBatch } = work;
  let [rate, errors] = [0, 0];
  forEachInstruction(request.circuit.instructions, (step) => {
    const own = errorRateAt(step, stored);
    rate += own;
    if (own > 0)
      errors +=
        step.kind === 'channel' && step.channel.kind === 'mixture'
          ? step.channel.outcomes - 1
          : 4 ** qubitsOf(step).length;
  });
  // The number of errors in a shot has a Poisson distribution, and shots with the same ones share a history.
  let [histories, left] = [0, shots];
  for (let count = 0, share = Math.exp(-rate), ways = 1; ways < shots && count <= errors; count++) {
    histories += -ways * Math.expm1((-shots * share) / ways);
    left -= shots * share;
    [share, ways] = [
      (share * rate) / (count + 1),
      (ways * (errors - count)) / (count + 1) || Infinity,
    ];
  }
  histories = Math.min(shots, Math.max(histories + left, 1) * 2 ** tally.decisions);
  const single = singleSeconds(work, ONE_CORE, histories);
  return fitsBatch ? Math.min(single, pointSeconds(work, ONE_CORE, histories)) : single;
}

/** Infinite where the number of branches is not known to be within their limit. */
function densitySeconds({ request, stored, tally }: Work): number {
  const { circuit, outputs, shots = 0 } = request;
  const isExact = readsState(outputs) || tally.hasSnapshots;
  const entries = 4 ** stored.count;
  const cost = (name: 'start' | 'block' | 'reading') => DENSITY[name] + PER_ENTRY[name] * entries;
  const partnerOf = new Map<number, number>();
  let [time, recorded, read] = [cost('start') + DENSITY.shot * shots, 1, 1];
  let isPossible = !tally.hasLoops;
  forEachInstruction(markMidCircuit(circuit.instructions), (step) => {
    const qubits = qubitsOf(step);
    let own = DENSITY.step;
    if (step.kind === 'snapshot' || (isMeasurement(step) && step.isMidCircuit)) {
      own += cost('reading') + cost('block');
      partnerOf.clear();
    } else if (qubits.length > 2 && step.kind !== 'delay') {
      own +=
        DENSITY.reading +
        PER_ENTRY.wideStep *
          entries *
          (1 + 2 ** ('targets' in step ? step.targets.length : qubits.length) / 8);
      isPossible &&= step.kind !== 'channel' || qubits.length <= 6;
      partnerOf.clear();
    } else if (
      qubits.length === 2 &&
      (partnerOf.get(qubits[0]) !== qubits[1] || partnerOf.get(qubits[1]) !== qubits[0])
    ) {
      own += cost('block');
      partnerOf.set(qubits[0], qubits[1]).set(qubits[1], qubits[0]);
    }
    time += own * Math.max(Math.min(recorded, shots), isExact ? read : 1);
    if (!isMeasurement(step) || !step.isMidCircuit) return;
    const ways = step.isRead && step.readout ? 4 : 2;
    [recorded, read] = [recorded * ways, read * (step.isRead ? ways : 1)];
  });
  return isPossible && !(isExact && read > MAX_BRANCHES) ? 1e-9 * time : Infinity;
}
