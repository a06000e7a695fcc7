// GPUs and drivers that cannot run qsim, and GPUs that should be left alone.

import { expect, it } from 'vitest';
import { place } from '../../src/devices/place.js';
import { Circuit, StateVector, devices, run } from '../../src/index.js';
import { surveyHost } from '../../src/platform/host.js';
import {
  TOPOLOGIES,
  checkingDevice,
  pretendMachine,
  useMachine,
} from '../support/checking-device.js';

const MACHINE = pretendMachine(4, TOPOLOGIES['all linked']);

it.each([
  [{ gpus: 2 }, [true, true, false, false]],
  [{ gpuIds: [2] }, [false, false, true, false]],
  [{ backend: 'cuda' as const }, [true, false, false, false]],
])('makes a context only on the GPUs chosen for %j', async (options, hasContext) => {
  useMachine(MACHINE);
  await run(new Circuit(4).h(0).h(1).h(2), options);
  expect(checkingDevice.report().hasContext).toEqual(hasContext);
});

it('passes over a GPU that cannot load the kernels, and says why', async () => {
  useMachine({ ...MACHINE, withoutKernels: [true] });
  const { placement, notices } = await place(24, {});
  expect(placement.shardDevices).toEqual([1]);
  expect(notices).toEqual([
    expect.stringMatching(/^GPU 0 cannot be used: .*capability 12.0; run .* with CUDAARCHS=120/),
  ]);
  await expect(place(2, { gpuIds: [0] })).rejects.toThrow(/CUDAARCHS=120/);
  expect((await devices()).devices[0].problem).toMatch(/no kernels/);
});

it.each([
  [{ hasOldDriver: true }, /driver is for CUDA 12.2, .* CUDA 13.0; update the driver.*on the CPU$/],
  [{ withoutKernels: [true, true, true, true] }, /no kernels.*on the CPU$/],
])('says why a large run goes to the CPU on %j', async (fault, notice) => {
  useMachine({ ...MACHINE, ...fault });
  expect((await place(24, {})).notices).toEqual([expect.stringMatching(notice)]);
});

it('says nothing where there is no GPU at all', async () => {
  useMachine(pretendMachine(0, TOPOLOGIES['all linked']));
  expect((await place(24, {})).notices).toEqual([]);
});

it('catches an upload whose source is reused before its stream has been waited for', async () => {
  useMachine(MACHINE);
  await using state = await StateVector.create({ qubits: 14, gpus: 1 });
  await state.apply(new Circuit(14).h(0));
  checkingDevice.disturb({ effect: 'drop', call: 'synchronize', first: 0, last: 0 });
  await state.apply(new Circuit(14).h(1));
  await expect(state.apply(new Circuit(14).h(2))).rejects.toThrow(/source of an upload changed/);
});

it.each([
  ['0::/job', 'cgroup2 cgroup2 rw', { 'job/memory.max': 'max', 'job/memory.high': '5000' }],
  [
    '4:memory:/job',
    'cgroup cgroup rw,memory',
    { 'job/memory.limit_in_bytes': '9e18', 'job/memory.stat': 'hierarchical_memory_limit 5000' },
  ],
])('keeps within every memory limit of the control group %s', (membership, mount, limits) => {
  const files: Record<string, string> = {
    '/proc/self/cgroup': membership,
    '/proc/self/mountinfo': `30 20 0:26 / /groups rw - ${mount}`,
    ...Object.fromEntries(Object.entries(limits).map(([path, text]) => [`/groups/${path}`, text])),
  };
  expect(surveyHost((path) => files[path]).freeBytes).toBe(5000);
});
