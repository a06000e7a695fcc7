import { describe, expect, it, vi } from 'vitest';
import { ArgumentError, Circuit, StateVector, run } from '../../src/index.js';
import { Planner } from '../../src/plan/planner.js';
import { unpack } from '../../src/run/run.js';
import { Copies } from '../../src/statevec/copies.js';
import { ShardedState } from '../../src/statevec/sharded-state.js';
import { simulate } from '../support/internals.js';
import { sigmas } from '../support/statistics.js';
import { withState } from '../support/with-state.js';

/** Tosses one qubit again and again, each time into a bit of its own. */
function tosses(count: number, angle = Math.PI / 2): Circuit {
  const circuit = new Circuit(1);
  for (let bit = 0; bit < count; bit++) circuit.ry(angle, 0).measure(0, bit).reset(0);
  return circuit;
}

describe('shots that branch', () => {
  it('simulate each history once, however many they are', async () => {
    const collapse = vi.spyOn(Planner.prototype, 'collapse');
    const { counts = {} } = await run(tosses(4), {
      shots: 1e7,
      seed: 1,
      shards: 1,
      method: 'trajectories',
    });
    // The last reset is outside the light cone, which makes the last measurement a final one.
    expect(collapse).toHaveBeenCalledTimes(2 * (2 + 4 + 8));
    expect(Object.keys(counts)).toHaveLength(16);
    for (const count of Object.values(counts)) expect(sigmas(count, 1e7, 1 / 16)).toBeLessThan(5);
  });

  it('keep at most log2(shots) copies, and replay where there is no room', async () => {
    const save = vi.spyOn(Copies.prototype, 'keep');
    const reset = vi.spyOn(ShardedState.prototype, 'reset');
    const [circuit, options] = [tosses(40, 0.4), { shots: 32, seed: 1, shards: 1 }];
    const { counts } = await run(circuit, options);
    expect(save.mock.calls.length).toBeGreaterThan(10);
    expect(Math.max(...save.mock.calls.map(([slot]) => slot))).toBeLessThan(5);
    expect(reset).toHaveBeenCalledOnce();

    const replayed = await simulate(circuit, options, { copyBytes: 0 });
    expect(reset.mock.calls.length).toBeGreaterThan(2);
    expect((await unpack(replayed)).counts).toEqual(counts);
  });

  it('replay when a device refuses a copy', async () => {
    const { counts } = await run(tosses(5), { seed: 1 });
    const refusal = Object.assign(new Error('no room'), { code: 'out-of-memory' });
    const save = vi.fn().mockRejectedValue(refusal);
    const allocate = ShardedState.allocate.bind(ShardedState);
    vi.spyOn(ShardedState, 'allocate').mockImplementation(async (...request) => {
      const store = await allocate(...request);
      Object.defineProperty(store.native, 'copyOut', { value: save });
      return store;
    });
    expect((await run(tosses(5), { seed: 1, shards: 1 })).counts).toEqual(counts);
    expect(save).toHaveBeenCalledOnce();
  });

  it('follow a history of thousands of measurements', async () => {
    const { counts = {} } = await run(tosses(3000), { shots: 2, seed: 1, precision: 'f32' });
    expect(Object.values(counts)).toEqual([1, 1]);
    for (const key of Object.keys(counts)) {
      expect(sigmas(key.replaceAll('0', '').length, 3000, 0.5)).toBeLessThan(5);
    }
  });

  it('have the history that apply follows for the same seed', async () => {
    const circuit = tosses(20).h(0).measure(0, 20);
    const { bits } = await withState(StateVector.create({ qubits: 1 }), (state) =>
      state.apply(circuit, { seed: 5 }),
    );
    expect((await run(circuit, { shots: 1, seed: 5 })).counts).toEqual({ [bits]: 1 });
  });

  it('have no amplitudes', async () => {
    const result = run(tosses(1), { amplitudes: [0] });
    await expect(result).rejects.toThrow(ArgumentError);
    await expect(result).rejects.toThrow(/shots branch at a mid-circuit measurement of qubit 0/);
  });

  it('stop when they are aborted', async () => {
    const controller = new AbortController();
    vi.spyOn(Copies.prototype, 'restore').mockImplementationOnce(() => controller.abort('enough'));
    await expect(
      run(tosses(40), { shots: 1e9, shards: 1, signal: controller.signal }),
    ).rejects.toBe('enough');
  });
});

it.each(['f32', 'f64'] as const)('lets no rounding in %s make shots branch', async (precision) => {
  const there = new Circuit(2).u(0.3, 0.5, 0.7, 0).cx(0, 1).u(1.1, 1.3, 1.7, 1).cry(0.9, 1, 0);
  const circuit = new Circuit(2).x(1).compose(there).compose(there.inverse());
  circuit
    .reset(0)
    .measure(1, 0)
    .ifEquals(0, 1, (then) => then.x(0));
  const { amplitudes = [], counts } = await run(circuit, {
    amplitudes: [3],
    shots: 2e9,
    precision,
  });
  expect(amplitudes[0][1]).toBeCloseTo(1, 5);
  expect(counts).toEqual({ '1': 2e9 });
});
