import { describe, expect, it } from 'vitest';
import { ArgumentError, Circuit, DisposedError, StateVector } from '../../src/index.js';
import { transfersOf } from '../../src/plan/exchange/transfers.js';
import { Layout } from '../../src/plan/layout.js';
import type { Network } from '../../src/sharding.js';
import { range } from '../support/random.js';
import { withState } from '../support/with-state.js';
import { checkSwaps, distinctAmplitudes, expectSwap, swapPlainly } from './swap-property.js';

describe('swapIndexBits', () => {
  it('equals the plain permutation on the CPU', () =>
    checkSwaps('cpu', { backend: 'cpu', threads: 2 }, 120));

  it('trades the amplitudes at 3 and 6 for the pair [0, 2] and the mask [[1, 1]]', () => {
    const values = range(8).flatMap((index) => [index, 0]);
    return withState(StateVector.fromArray(values, { shards: 4 }), async (state) => {
      await state.swapIndexBits([[0, 2]], { mask: [[1, 1]] });
      const shards = await Promise.all(range(4).map((shard) => state.readShard(shard)));
      expect(shards.flatMap((shard) => [shard[0], shard[2]])).toEqual([0, 1, 2, 6, 4, 5, 3, 7]);
    });
  });

  it('swaps ten global bits of 2,048 shards, which takes two lots', () => {
    const values = distinctAmplitudes(21, 'f32');
    const pairs = range(10).map((bit): [number, number] => [bit, 20 - bit]);
    return withState(StateVector.fromArray(values, { shards: 2048, precision: 'f32' }), (state) =>
      expectSwap(state, values, { pairs, mask: [[10, 1]] }),
    );
  });

  it('counts bits as in an index, whatever layout the gates have left', async () => {
    const circuit = new Circuit(6).ry(1, 5).cx(5, 0).swap(0, 4).x(2).t(5).ry(2, 4).cx(4, 1);
    const swap = { pairs: [[5, 1]] as [number, number][], mask: [[2, 1]] as [number, number][] };
    const read = (swaps: boolean) =>
      withState(StateVector.create({ qubits: 6, shards: 4 }), async (state) => {
        await state.apply(circuit);
        if (swaps) await state.swapIndexBits(swap.pairs, { mask: swap.mask });
        return state.toArray();
      });
    const [plain, swapped] = [await read(false), await read(true)];
    expect(swapped).not.toEqual(plain);
    expect(swapped).toEqual(swapPlainly(plain, swap));
  });

  it.each([
    ['[0, 2]', '{}', 'pairs must be a list of two bits each'],
    ['[[0, 1.5]]', '{}', 'pairs must be a list of two bits each'],
    ['[[0, 3]]', '{}', 'bit 3 is out of range'],
    ['[[1, 1]]', '{}', 'bit 1 is named twice'],
    ['[[0, 1], [1, 2]]', '{}', 'bit 1 is named twice'],
    ['[[0, 2]]', '{ "mask": [[2, 1]] }', 'bit 2 is both swapped and in the mask'],
    ['[[0, 2]]', '{ "mask": [[1, 2]] }', 'Use 0 or 1'],
    ['[[0, 2]]', '{ "network": "switch" }', "unknown option 'network'"],
  ])('refuses the pairs %s with %s', (pairs, options, message) =>
    withState(StateVector.create({ qubits: 3, shards: 2 }), async (state) => {
      const parse = (text: string) => JSON.parse(text) as never;
      const swapping = state.swapIndexBits(parse(pairs), parse(options));
      await expect(swapping).rejects.toThrow(ArgumentError);
      await expect(swapping).rejects.toThrow(message);
    }),
  );

  it('refuses a shard that is not there, and a state that has been disposed', async () => {
    const state = await StateVector.create({ qubits: 3, shards: 2 });
    await expect(state.readShard(2)).rejects.toThrow('from 0 to 1, not 2');
    await state.dispose();
    await expect(state.readShard(0)).rejects.toThrow(DisposedError);
    await expect(state.swapIndexBits([[0, 2]])).rejects.toThrow(DisposedError);
  });
});

describe('the schedule of three global bits on eight shards', () => {
  const pairs = range(3).map((bit) => [4 + bit, 13 + bit] as const);
  const partnersByStep = (network: Network) =>
    transfersOf(
      { kind: 'swap', pairs, flips: 0, mask: 0, ones: 0 },
      new Layout(16, 3),
      network,
    ).map((step) =>
      range(8).map((own) => step.filter(({ shard }) => shard === own).map((t) => t.partner)),
    );

  it('gives each shard one partner at a time behind a switch', () => {
    const expected = range(7).map((step) => range(8).map((shard) => [shard ^ (step + 1)]));
    expect(partnersByStep('switch')).toEqual(expected);
  });

  it('gives each shard all its partners at once in a full mesh', () => {
    const [step, ...later] = partnersByStep('full-mesh');
    expect(later).toEqual([]);
    expect(step.map((partners) => partners.toSorted())).toEqual(
      range(8).map((shard) => range(8).filter((other) => other !== shard)),
    );
  });
});
