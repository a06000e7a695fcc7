// Batches on the checking device's pretend GPUs.

import { afterEach, expect, it, vi } from 'vitest';
import {
  Circuit,
  DeviceError,
  OutOfMemoryError,
  run,
  runAll,
  sweep,
  sweepTable,
  type NoiseModel,
} from '../../src/index.js';
import { chooseForBatch } from '../../src/placement/choose-for-batch.js';
import { loadAddon } from '../../src/platform/addon.js';
import {
  TOPOLOGIES,
  checkingDevice,
  expectNoViolationOrLeak,
  pretendMachine,
  useMachine,
} from '../support/checking-device.js';
import { range } from '../support/random.js';
import { distance } from '../support/reference.js';

const NOISE: NoiseModel = {
  version: 1,
  gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.3 }],
};
const FOUR = ['cuda:0', 'cuda:1', 'cuda:2', 'cuda:3'];

const chain = () => new Circuit(3).ry('a', 0).cx(0, 1).cx(1, 2);
const line = (count: number) => ({ names: ['a'], values: range(count) });
const devicesOf = (results: { shards: readonly { device: string }[] }[]) =>
  [...new Set(results.flatMap(({ shards }) => shards.map(({ device }) => device)))].sort();
const useFourGpus = () => useMachine(pretendMachine(4, TOPOLOGIES['no peer access']));

afterEach(() => expectNoViolationOrLeak());

it('deals whole states to all the GPUs that it is given', async () => {
  const warnings = useFourGpus();
  const swept = await sweep(
    chain(),
    range(40).map((a) => ({ a })),
    { gpus: 4, observable: 'Z2' },
  );
  expect(
    distance(
      swept.map(({ expectation }) => expectation!),
      range(40).map(Math.cos),
    ),
  ).toBeLessThan(1e-13);
  expect(swept.map(({ shards }) => shards.length)).toEqual(range(40).fill(1));
  const options = { params: { a: 1 }, noise: NOISE, seed: 1, method: 'trajectories' } as const;
  const noisy = await run(chain(), { ...options, gpus: 4 });
  expect(noisy.counts).toEqual((await run(chain(), { ...options, backend: 'cpu' })).counts);
  const all = await runAll(range(8).map(chain), { gpus: 4, params: { a: 1 } });
  expect([swept, [noisy], all].map(devicesOf)).toEqual([FOUR, FOUR, FOUR]);
  expect(warnings).toEqual([]);
});

it('splits each state where shards are asked for, and a single state over the GPUs', async () => {
  useMachine(pretendMachine(4, TOPOLOGIES['all linked']));
  const [swept] = await sweep(chain(), [{ a: 1 }, { a: 2 }], { gpus: 2, shards: 2 });
  const single = await run(chain(), { gpus: 2, params: { a: 1 } });
  expect([swept, single].map(({ shards }) => shards.map(({ index }) => index))).toEqual([
    [0, 1],
    [0, 1],
  ]);
});

it('uses the GPUs that are named, and says when there are fewer than were asked for', async () => {
  const warnings = useFourGpus();
  expect(devicesOf([await sweepTable(chain(), line(9), { gpuIds: [3, 1] })])).toEqual([
    'cuda:1',
    'cuda:3',
  ]);
  expect(devicesOf([await sweepTable(chain(), line(9), { gpus: 8 })])).toEqual(FOUR);
  expect(warnings).toEqual(['asked for 8 GPUs and found 4; running on 4 GPUs']);
});

it('leaves CUDA alone for a small batch, and starts it for a large one of the same states', async () => {
  useFourGpus();
  const circuit = new Circuit(12);
  for (const at of range(600)) circuit.ry('a', at % 12).cx(at % 12, (at + 1) % 12);
  const options = { observable: 'Z0', threads: 1 };
  expect((await sweepTable(circuit, line(3), options)).backend).toBe('cpu');
  expect(checkingDevice.report().hasContext).not.toContain(true);
  vi.spyOn(loadAddon().batch, 'compile').mockImplementation((_, __, { backend }) => {
    throw new Error(`compiled for ${backend}`);
  });
  await expect(sweepTable(circuit, line(20_000), options)).rejects.toThrow('compiled for cuda');
});

it('starts a GPU for each half second of work', () => {
  const gpus = range(4).map((id) => ({
    id,
    name: 'GPU',
    uuid: `${id}`,
    freeBytes: 2 ** 34,
    totalBytes: 2 ** 34,
  }));
  const machine = {
    host: { freeBytes: 2 ** 34, limitedByCgroup: false, threads: 8 },
    survey: { gpus, peerAccess: [] },
  };
  const used = (gpuSeconds: number) =>
    chooseForBatch({ stateBytes: 1, gpuSeconds }, {}, machine, '').placement.devices.length;
  expect([0.1, 0.9, 100].map(used)).toEqual([1, 2, 4]);
});

it('reports a failure of any call to the GPU, and frees what it has', async () => {
  useFourGpus();
  const work = () => sweepTable(chain(), line(6), { gpus: 2, shots: 10, seed: 1 });
  const { counts } = await work();
  checkingDevice.disturb();
  await work();
  const { calls } = checkingDevice.report();
  let failures = 0;
  for (const at of calls.keys()) {
    checkingDevice.disturb({ effect: 'fail', first: at, last: at });
    await work().then(
      (result) => expect(result.counts).toEqual(counts),
      (error) => {
        expect([
          error instanceof DeviceError || error instanceof OutOfMemoryError,
          error,
        ]).toContain(true);
        failures++;
      },
    );
    if (!/free|destroy/i.test(calls[at])) expect(checkingDevice.report().violations).toEqual([]);
    useFourGpus();
  }
  expect(failures).toBeGreaterThan(10);
});
