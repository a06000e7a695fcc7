// Rough times of a workload, as a batch and one state at a time. They choose a method, a device and
// the size of a job, and no result depends on them. They fit one AVX2 core and an H200.

import type { Precision } from '../../placement/precision.js';
import type { Work } from './workload.js';

/** Cores, or GPUs, that work together. */
export interface Hardware {
  readonly backend: 'cpu' | 'cuda';
  readonly units: number;
  readonly precision: Precision;
}

/** Nanoseconds: to start, and for a team each history, each step, each sweep, and each amplitude of a sweep in f64. */
const BATCH = {
  cpu: { start: 50_000, history: 300, step: 12, sweep: 15, amplitude: 0.37 },
  cuda: { start: 1_000_000, history: 20_000, step: 150, sweep: 300, amplitude: 0.4 },
};
const TABLEAU = { step: 20, perQubit: 3 };
/** The same for the general method, which also waits for its devices at each decision. */
const SINGLE = {
  cpu: { history: 250_000, step: 2000, decision: 100_000, amplitude: 0.16 },
  cuda: { history: 250_000, step: 1500, decision: 100_000, amplitude: 0.001 },
};
/** What it takes once: a thread, its memory, and a search for the plan. */
const SINGLE_START = { each: 500_000, step: 4000 };
/** Nanoseconds on a core. */
const SHOT = 60;
const RESULT_BYTE = 0.5;
/** The general method gives a thread at least this many amplitudes. */
const AMPLITUDES_PER_THREAD = 2 ** 14;
/** The teams that a GPU runs at once, on the smallest states and on the largest. */
const GPU_TEAMS = { most: 3168, least: 396 };

/** How many histories the hardware simulates at once. */
export function widthOf({ stored }: Work, { backend, units }: Hardware): number {
  if (backend === 'cpu') return units;
  return (
    units *
    Math.min(Math.max((GPU_TEAMS.least << 11) >> stored.count, GPU_TEAMS.least), GPU_TEAMS.most)
  );
}

/** The seconds that one team of a batch takes for one history. */
export function historySeconds(workload: Work, { backend, precision }: Hardware): number {
  const { tally, stored, isClifford } = workload;
  const costs = BATCH[backend];
  if (isClifford && backend === 'cpu') {
    return (
      1e-9 *
      (costs.history +
        tally.steps * (TABLEAU.step + TABLEAU.perQubit * stored.count) +
        2 ** (stored.count / 2))
    );
  }
  const sweep = costs.sweep + costs.amplitude * amplitudesOf(workload, precision);
  return (
    1e-9 *
    (costs.history +
      tally.steps * roundsOf(workload) * costs.step +
      sweepsOf(workload, workload.sweeps) * sweep)
  );
}

/** The seconds of a team for each point, with its shots. */
export function pointSeconds(
  workload: Work,
  hardware: Hardware,
  histories = workload.histories.most,
): number {
  const { request, bytes } = workload;
  const host = 1e-9 * ((request.shots ?? 0) * SHOT + bytes.point * RESULT_BYTE);
  // The host has far fewer cores than a GPU has teams.
  const share = hardware.backend === 'cuda' ? widthOf(workload, hardware) / 8 : 1;
  return histories * historySeconds(workload, hardware) + share * host;
}

/** The seconds for all its points, in a batch whose other work takes a team `others` seconds. */
export function batchSeconds(
  workload: Work,
  hardware: Hardware,
  histories: number,
  others: number,
): number {
  const own = workload.request.points.count * pointSeconds(workload, hardware, histories);
  const busy = (own + others) / historySeconds(workload, hardware);
  return (
    own / Math.min(busy, widthOf(workload, hardware)) +
    (BATCH[hardware.backend].start * 1e-9 * own) / (own + others)
  );
}

/** The same for the general method, whose histories share their beginnings. */
export function singleSeconds(
  workload: Work,
  { backend, units, precision }: Hardware,
  histories: number,
): number {
  const { request, tally, stored } = workload;
  const costs = SINGLE[backend];
  const useful =
    backend === 'cpu'
      ? Math.min(Math.max((1 << stored.count) / AMPLITUDES_PER_THREAD, 1), units)
      : units;
  const history =
    costs.history +
    tally.steps * roundsOf(workload) * costs.step +
    tally.decisions * costs.decision +
    (sweepsOf(workload, tally.sweeps) * costs.amplitude * amplitudesOf(workload, precision)) /
      useful;
  // Branch points and gradients keep it from joining as many gates.
  const scale = histories > 1 ? 4 : request.outputs.gradient ? 2 : 1;
  const point = ((histories + 1) / 2) * history * scale + (request.shots ?? 0) * SHOT;
  return (
    1e-9 * (SINGLE_START.each + tally.steps * SINGLE_START.step + request.points.count * point)
  );
}

function amplitudesOf({ stored }: Work, precision: Precision): number {
  return (1 << stored.count) * (precision === 'f32' ? 0.5 : 1);
}

/** A gradient goes forwards once, and backwards on two states with a reading at each angle. */
function roundsOf({ request: { outputs } }: Work): number {
  return outputs.gradient ? 4 * (outputs.weights ? 1 : outputs.observables.length) : 1;
}

function sweepsOf(workload: Work, ofGates: number): number {
  const { sums, request } = workload;
  return (ofGates + sums.strings.length / 2) * roundsOf(workload) + (request.shots ? 8 : 2);
}
