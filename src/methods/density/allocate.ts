// The memory of a density matrix, and the state that it starts in.

import { preparation } from '../../circuit/vector-gates.js';
import type { Monitor } from '../../control/monitor.js';
import { place } from '../../devices/place.js';
import { LimitError, OutOfMemoryError } from '../../errors.js';
import { shardsAskedFor } from '../../placement/candidates.js';
import type { PlacementOptions } from '../../placement/options.js';
import { AMPLITUDE_BYTES, DEFAULT_PRECISION } from '../../placement/precision.js';
import { MAX_STATE_QUBITS } from '../../placement/too-large.js';
import { range } from '../../plan/bits.js';
import { readRange } from '../../statevec/access.js';
import { ShardedState } from '../../statevec/sharded-state.js';
import { formatBytes, plural } from '../../wording.js';
import type { RunContext } from '../context.js';
import { needsOneState, type RunRequest } from '../request.js';
import { gateStep, resetStep, type Step } from './steps.js';

/** Such a state is placed by a recent look at the host, since a new one would take longer than its gates. */
const MAX_SMALL_WIRES = 16;

const checkpoints = () => import('../../statevec/checkpoint/index.js');

/** One state, or for a gradient two on the same devices. What does not fit is refused with what would. */
export async function allocateDensities(
  request: RunRequest,
  qubits: number,
  context: RunContext,
  monitor: Monitor,
): Promise<ShardedState[]> {
  const { circuit, outputs, load, placement } = request;
  const saved =
    load === undefined ? undefined : (await checkpoints()).precisionOf(load, circuit.qubits);
  const options = { ...placement, precision: placement.precision ?? saved };
  // A superoperator has two qubits, and each shard needs an amplitude.
  const wires = 2 * Math.max(qubits, 2, Math.ceil(Math.log2(shardsAskedFor(options)) / 2));
  const extra = outputs.gradient ? 1 : 0;
  const choice = await place(wires + extra, options, {
    lookAtHost: wires <= MAX_SMALL_WIRES ? () => context.surveys.host() : undefined,
  }).catch(async (error: unknown) => {
    throw isTooLarge(error) ? await refusal(request, qubits, options) : error;
  });
  context.notify(choice.notices);
  const states: ShardedState[] = [];
  try {
    while (states.length <= extra)
      states.push(await ShardedState.allocate(wires, choice.placement, monitor));
  } catch (error) {
    for (const state of states) await state.dispose();
    throw error;
  }
  context.notify(states[0].notices);
  return states;
}

function isTooLarge(error: unknown): boolean {
  return error instanceof OutOfMemoryError || error instanceof LimitError;
}

async function refusal(
  { outputs, method }: RunRequest,
  qubits: number,
  options: PlacementOptions,
): Promise<Error> {
  const extra = outputs.gradient ? 1 : 0;
  const mostWith = async (change: PlacementOptions) => {
    const fits = (each: number) =>
      place(2 * each + extra, { ...options, ...change }).then(
        () => true,
        () => false,
      );
    let most = Math.min(qubits, MAX_STATE_QUBITS / 2);
    while (most > 0 && !(await fits(most))) most--;
    return most;
  };
  const { precision = DEFAULT_PRECISION } = options;
  const [most, mostInSingle] = [await mostWith({}), await mostWith({ precision: 'f32' })];
  const name = needsOneState(outputs);
  const need =
    method === 'auto' && name
      ? `the shots branch, so ${name} ${name.endsWith('s') ? 'need' : 'needs'} a density matrix. `
      : '';
  const size =
    2 * qubits > MAX_STATE_QUBITS
      ? `4^${qubits} amplitudes`
      : formatBytes(AMPLITUDE_BYTES[precision] * 2 ** (2 * qubits + extra));
  const orSingle = mostInSingle > most ? `, or ${mostInSingle} with \`precision: 'f32'\`` : '';
  return new OutOfMemoryError(
    `${need}${need ? 'One' : 'a density matrix'} of ${plural(qubits, 'qubit')} in ${precision}${extra ? ', with a second for the gradient,' : ''} takes ${size}.\n` +
      `  At most ${plural(most, 'qubit')} would fit${orSingle}. Shots and expectation values need far less with \`method: 'trajectories'\`.`,
  );
}

/** The steps from the engine's first state to |0...0>, or to the state that the request loads. */
export async function startingSteps(
  { circuit, load }: RunRequest,
  { layout }: ShardedState,
  context: RunContext,
  monitor: Monitor,
): Promise<Step[]> {
  const qubits = range(layout.qubits / 2);
  if (load === undefined) return qubits.map((qubit) => resetStep(qubit));
  const vector = await context.allocate(
    circuit.qubits,
    { backend: 'cpu', mpi: 'off', threads: 1 },
    monitor,
  );
  try {
    await (await checkpoints()).loadState(vector, load);
    const amplitudes = (await readRange(vector, 0, 2 ** circuit.qubits)) as Float64Array;
    const trace = amplitudes.reduce((sum, part) => sum + part * part, 0);
    const gates = preparation(amplitudes, range(circuit.qubits));
    return [
      ...qubits.map((qubit) => resetStep(qubit, qubit === 0 ? trace : 1)),
      ...gates.map((gate) => gateStep(gate)!),
    ];
  } finally {
    await vector.dispose();
  }
}
