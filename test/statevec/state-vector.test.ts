import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ArgumentError, Circuit, DisposedError, StateVector } from '../../src/index.js';
import { randomState } from '../support/random.js';
import { distance } from '../support/reference.js';
import { withState } from '../support/with-state.js';

const onCpu = (qubits: number) => StateVector.create({ qubits, backend: 'cpu' });

describe('StateVector', () => {
  test('runs calls in the order made, awaited or not', async () => {
    const state = await onCpu(2);
    void state.apply(new Circuit(2).x(0));
    const first = state.toArray();
    void state.apply(new Circuit(2).cx(0, 1));
    const second = state.sample(5);
    await state.dispose();
    expect([...(await first)]).toEqual([0, 0, 1, 0, 0, 0, 0, 0]);
    expect(await second).toEqual({ '11': 5 });
  });

  test('refuses every use after dispose, but a second dispose', async () => {
    const state = await onCpu(2);
    await state.dispose();
    await state.dispose();
    const uses = [state.toArray(), state.amplitude(0), state.reset(), state.sample(1)];
    for (const use of uses) await expect(use).rejects.toThrow(DisposedError);
  });

  test('survives a refused call', () =>
    withState(onCpu(2), async (state) => {
      await expect(state.apply(new Circuit(3))).rejects.toThrow(/3 qubits.*only 2/);
      await expect(state.amplitude(4)).rejects.toThrow(/index 4 is out of range/);
      await expect(state.toArray({ start: 2, count: 3 })).rejects.toThrow(/from 0 to 2/);
      await expect(state.sample(0)).rejects.toThrow(ArgumentError);
      expect(await state.amplitude(0n)).toEqual({ re: 1, im: 0 });
    }));

  test.each([
    [[1, 0, 0], /3 numbers are not a state/],
    [[1, 0, NaN, 0], /element 2 .* is NaN/],
    ['1000', /needs an array/],
  ])('refuses the amplitudes %j', (values, message) =>
    expect(StateVector.fromArray(values as number[])).rejects.toThrow(message),
  );

  test('samples an array that is not normalised, unless it is zero', async () => {
    await withState(StateVector.fromArray([0, 0, 0, 1e9]), async (state) => {
      expect(await state.sample(10)).toEqual({ '1': 10 });
    });
    await withState(StateVector.fromArray([0, 0, 0, 0]), (state) =>
      expect(state.sample(10)).rejects.toThrow(/every amplitude/),
    );
  });

  test('collapses onto what it measures, with phases waiting', () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), fc.nat(14), fc.constantFrom(1, 4), async (seed, qubit, shards) => {
        const gates = new Circuit(15)
          .rzz(0.7, qubit, (qubit + 3) % 15)
          .y(qubit)
          .h((qubit + 1) % 15);
        const create = () =>
          StateVector.fromArray(randomState(15, seed), { backend: 'cpu', shards });
        const before = await withState(create(), (s) => s.apply(gates).then(() => s.toArray()));
        await withState(create(), async (state) => {
          const { bits } = await state.apply(gates.compose(new Circuit(15).measure(qubit, 0)), {
            seed,
          });
          const kept = before.map((part, at) => (((at >> (qubit + 1)) & 1) === +bits ? part : 0));
          const norm = Math.sqrt([...kept].reduce((sum, part) => sum + part * part, 0));
          expect(
            distance(
              await state.toArray(),
              kept.map((part) => part / norm),
            ),
          ).toBeLessThan(1e-12);
        });
      }),
      { seed: 1, numRuns: 20 },
    ));
});
