// The real multi-device code, on the checking device.

import { afterEach, describe, expect, it } from 'vitest';
import { place } from '../../src/devices/place.js';
import { Circuit, DeviceError, StateVector, run } from '../../src/index.js';
import { ShardedState } from '../../src/statevec/sharded-state.js';
import {
  LINK,
  TOPOLOGIES,
  checkingDevice,
  expectNoViolationOrLeak,
  pretendMachine,
  useMachine,
  type PretendMachine,
} from '../support/checking-device.js';
import { range } from '../support/random.js';
import { withState } from '../support/with-state.js';
import { checkLowBitSwaps, checkSwaps, distinctAmplitudes, expectSwap } from './swap-property.js';

afterEach(() => expectNoViolationOrLeak());

/** Moves every qubit twice, so that it needs exchanges. */
function layers(qubits: number): Circuit {
  const circuit = new Circuit(qubits);
  for (const layer of [1, 2]) {
    for (const qubit of range(qubits)) circuit.ry(layer + qubit, qubit);
    for (const qubit of range(qubits)) circuit.cx(qubit, (qubit + 1) % qubits);
  }
  return circuit;
}

describe.each([2, 3, 4, 8, 16])('%i GPUs', (gpus) => {
  it.each(Object.entries(TOPOLOGIES))('with %s swap and simulate', async (name, linkOf) => {
    useMachine(pretendMachine(gpus, linkOf));
    await checkSwaps(`${gpus} ${name}`, { backend: 'cuda', gpus }, 5);

    const circuit = layers(9);
    const asked = { shots: 200, seed: 3, amplitudes: [0, 77, 511] };
    const expected = await run(circuit, { ...asked, backend: 'cpu' });
    for (const network of ['switch', 'full-mesh'] as const) {
      const found = await run(circuit, { ...asked, backend: 'cuda', gpus, network });
      expect(new Set(found.shards.map((shard) => shard.device)).size).toBe(gpus);
      expect(found.stats.exchanges).toBeGreaterThan(0);
      expect(found.counts).toEqual(expected.counts);
      expect(found.amplitudes?.flat()).toEqual(
        expected.amplitudes?.flat().map((part): unknown => expect.closeTo(Number(part), 12)),
      );
    }
  });
});

describe('shards that share a GPU', () => {
  it('swap as the plain permutation does', () => {
    useMachine(pretendMachine(1, TOPOLOGIES['all linked']));
    return checkSwaps('one pretend GPU', { backend: 'cuda' }, 60);
  });

  it.each([1, 2])('swap the lowest bits with global ones, on %i GPUs', (gpus) => {
    useMachine(pretendMachine(gpus, TOPOLOGIES['all linked']));
    return checkLowBitSwaps({ backend: 'cuda', gpus });
  });

  it('trade several low bits in whole lines, with one launch for each half', () => {
    useMachine(pretendMachine(1, TOPOLOGIES['all linked']));
    const values = distinctAmplitudes(16, 'f32');
    const options = { backend: 'cuda', shards: 8, precision: 'f32' } as const;
    return withState(StateVector.fromArray(values, options), async (state) => {
      checkingDevice.disturb();
      await state.swapIndexBits(range(3).map((bit) => [bit, 13 + bit]));
      const launches = checkingDevice.report().calls.filter((call) => call.startsWith('launch'));
      expect(launches).toEqual(['launchLines', 'launchLines']);
    });
  });
});

describe('links', () => {
  async function noticesOn(machine: PretendMachine): Promise<readonly string[]> {
    useMachine(machine);
    const { placement } = await place(5, { gpus: machine.links.length });
    const store = await ShardedState.allocate(5, placement);
    await store.native.dispose();
    return store.notices;
  }

  it.each<[keyof typeof TOPOLOGIES, string[]]>([
    ['all linked', []],
    [
      'linked pairs',
      ['between GPUs 0-2, 1-2 there is no peer access; exchanging by chunked peer copies'],
    ],
    [
      'faulty links',
      [
        'between GPUs 0-1 peer access corrupted a test pattern (check the IOMMU); ' +
          'exchanging by chunked peer copies',
        'between GPUs 0-2 peer copies corrupted a test pattern (check the IOMMU); ' +
          'exchanging through the host',
      ],
    ],
  ])('of three GPUs with %s are reported', async (name, notices) => {
    expect(await noticesOn(pretendMachine(3, TOPOLOGIES[name]))).toEqual(notices);
  });

  it("past a GPU's eighth peer fall back to copies", async () => {
    const [notice] = await noticesOn(pretendMachine(16, () => LINK.pcie));
    expect(notice).toMatch(/^between GPUs 0-9, 0-10, .* and \d+ more there is no peer access/);
  });

  it('are enabled both ways and tested once', async () => {
    useMachine(pretendMachine(4, TOPOLOGIES['all linked']));
    const callsOfCreation = async () => {
      checkingDevice.disturb();
      await (await StateVector.create({ qubits: 5, gpus: 4 })).dispose();
      const { calls } = checkingDevice.report();
      return ['enablePeerAccess', 'launchSwap'].map(
        (name) => calls.filter((call) => call === name).length,
      );
    };
    expect(await callsOfCreation()).toEqual([12, 12]);
    expect(await callsOfCreation()).toEqual([0, 0]);
  });

  it('that carry nothing unharmed are an error', async () => {
    useMachine(pretendMachine(2, TOPOLOGIES['all linked']));
    checkingDevice.disturb({ effect: 'drop', call: 'upload', first: 0, last: Infinity });
    await expect(StateVector.create({ qubits: 5, gpus: 2 })).rejects.toThrow(
      'a test pattern was corrupted on every route between GPUs 0 and 1',
    );
  });
});

describe('a state on several GPUs', () => {
  it('is where it says, and swaps [1, 2] of five qubits in f32 behind a switch', () => {
    useMachine(pretendMachine(4, TOPOLOGIES['all linked']));
    const values = distinctAmplitudes(5, 'f32');
    const options = { gpuIds: [3, 1], shards: 4, precision: 'f32', network: 'switch' } as const;
    return withState(StateVector.fromArray(values, options), async (state) => {
      expect(state.shards.map((shard) => shard.device)).toEqual(
        [3, 3, 1, 1].map((id) => `cuda:${id}`),
      );
      expect(checkingDevice.report().peakBytes.map(Boolean)).toEqual([false, true, false, true]);
      await expectSwap(state, values, { pairs: [[1, 2]], mask: [] });
    });
  });

  it('leaves out a GPU that cannot be used', async () => {
    useMachine({ ...pretendMachine(3, TOPOLOGIES['all linked']), bytes: [0, 2 ** 31, 2 ** 31] });
    const { shards } = await run(layers(3), { gpus: 2 });
    expect(shards.map((shard) => shard.device)).toEqual(['cuda:1', 'cuda:2']);
    await expect(run(layers(3), { gpuIds: [0] })).rejects.toThrow(
      new DeviceError(
        'GPU 0 cannot be used: the GPU is busy.\n  Choose from 1 (Pretend GPU), 2 (Pretend GPU).',
      ),
    );
  });

  it('starts every device before it waits for any', () => {
    useMachine(pretendMachine(4, TOPOLOGIES['linked pairs']));
    return withState(StateVector.create({ qubits: 16, gpus: 4 }), async (state) => {
      // The first run allocates the scratch memory.
      await state.apply(layers(16));
      await state.reset();
      checkingDevice.disturb();
      await state.apply(layers(16));
      const { calls } = checkingDevice.report();
      expect(calls).toEqual(expect.arrayContaining(['launchPass', 'launchSwap', 'copyPeer']));
      expect(new Set(calls.slice(calls.indexOf('synchronize')))).toEqual(new Set(['synchronize']));
    });
  });

  it.each([LINK.none, LINK.bad])('trades large shards in chunks over the link %j', async (link) => {
    useMachine(pretendMachine(2, () => link));
    const { placement } = await place(25, { gpus: 2, precision: 'f64' });
    const { native, shards, layout } = await ShardedState.allocate(25, placement);
    try {
      // One transfer of whole shards, which is four chunks. Each chunk's last amplitude is marked.
      const ends = range(4).map((chunk) => (chunk + 1) * 2 ** (layout.localBits - 2) - 1);
      const marks = [0, 1].flatMap((shard) => ends.map((address) => [shard, address]));
      for (const [shard, address] of marks) {
        native.write(shard, address, Float64Array.of(shard, address));
      }
      native.transfer(Float64Array.of(0, 1, 2 ** layout.localBits - 1, 0, 0), 0);
      const found = await native.read(new Float64Array(marks.flatMap((mark) => [...mark, 1])));
      expect([...found]).toEqual(marks.flatMap(([shard, address]) => [1 - shard, address]));
      for (const peak of checkingDevice.report().peakBytes) {
        expect(peak - shards[0].bytes).toBeLessThanOrEqual(128 * 2 ** 20);
      }
    } finally {
      await native.dispose();
    }
  });
});
