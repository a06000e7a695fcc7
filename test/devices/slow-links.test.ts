// Overlap and shards in host memory, on the checking device, which fails on any race.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterEach, describe, expect, it } from 'vitest';
import { benchmarkProgram } from '../../benchmarks/circuits.js';
import { Circuit, OutOfMemoryError, StateVector, parseQasm, run } from '../../src/index.js';
import {
  TOPOLOGIES,
  checkingDevice,
  expectNoViolationOrLeak,
  pretendMachine,
  useMachine,
} from '../support/checking-device.js';
import { range } from '../support/random.js';
import { distance } from '../support/reference.js';
import { withState } from '../support/with-state.js';
import { expectAsOnOneShard } from './slow-links-suite.js';
import { checkSwaps } from './swap-property.js';

afterEach(() => expectNoViolationOrLeak());

const MIB = 2 ** 20;
const countOf = (name: string) =>
  checkingDevice.report().calls.filter((own) => own === name).length;

describe.each(Object.entries(TOPOLOGIES))('with %s', (name, linkOf) => {
  it('exchanges slice by slice', async () => {
    useMachine(pretendMachine(4, linkOf));
    await expectAsOnOneShard('adder', 18, { gpus: 4, network: 'full-mesh' });
    checkingDevice.disturb();
    const { stats } = await expectAsOnOneShard('qv', 18, { gpus: 4 });
    expect(countOf('launchPass')).toBeGreaterThan(4 * stats.passes);
  });

  it('keeps shards in host memory for three GPUs', async () => {
    useMachine(pretendMachine(3, linkOf));
    const { shards } = await expectAsOnOneShard('rcs', 18, { gpus: 3, gpuMemory: MIB });
    expect(new Set(shards.map(({ device, memory }) => device + memory)).size).toBe(6);
    await checkSwaps(`paged ${name}`, { backend: 'cuda', gpus: 2, gpuMemory: 6 * MIB }, 4);
  });
});

describe('shards in host memory', () => {
  const paged = { backend: 'cuda', gpuMemory: 2 * MIB } as const;
  const oneGpu = () => useMachine(pretendMachine(1, TOPOLOGIES['all linked']));

  it('make one trip for a stage, and take no more of the GPU than is allowed', async () => {
    const warnings = oneGpu();
    const circuit = parseQasm(benchmarkProgram('qv', 18, 1));
    await withState(StateVector.create({ qubits: 18, ...paged }), async (state) => {
      const inHost = state.shards.filter(({ memory }) => memory === 'host').length;
      expect(warnings.join()).toContain(`with ${inHost} of them in host memory`);
      expect((state.shards.length - inHost + 2) * state.shards[0].bytes).toBe(1.5 * MIB);
      checkingDevice.disturb();
      await state.apply(circuit);
      const downloads = countOf('download');
      const { stats } = await run(circuit, { backend: 'cpu', shards: state.shards.length });
      // A shard has as many pages as there are shards.
      const pages = inHost * state.shards.length;
      expect(downloads).toBeGreaterThan(pages);
      expect(downloads).toBeLessThanOrEqual(pages * (stats.exchanges + 1));
      await state.sample(1000);
    });
    expect(checkingDevice.report().peakBytes[0]).toBeLessThanOrEqual(paged.gpuMemory);
  });

  it('are saved, loaded and compared with other states', async () => {
    oneGpu();
    const folder = mkdtempSync(`${tmpdir()}/qsim-paged-`);
    const [circuit, save] = [parseQasm(benchmarkProgram('hea', 18, 1)), `${folder}/state.qsim`];
    await run(circuit, { ...paged, save });
    const states = [
      await StateVector.load(save, paged),
      await StateVector.create({ qubits: 18, ...paged }),
      await StateVector.create({ qubits: 18, backend: 'cpu' }),
    ];
    rmSync(folder, { recursive: true });
    for (const state of states.slice(1)) await state.apply(circuit);
    expect(distance(await states[0].toArray(), await states[2].toArray())).toBeLessThan(1e-12);
    for (const state of states) expect((await states[0].innerProduct(state)).re).toBeCloseTo(1, 12);
    for (const state of states) await state.dispose();
  });

  it('that cannot be pinned are an error with a remedy', async () => {
    oneGpu();
    checkingDevice.disturb({ effect: 'fail', call: 'pin', first: 2, last: 2 });
    const creation = StateVector.create({ qubits: 18, ...paged });
    await expect(creation).rejects.toThrow(OutOfMemoryError);
    await expect(creation).rejects.toThrow(
      'could not be pinned, which `hostMemory: 0` would avoid',
    );
  });

  it('stop when they are told to', async () => {
    oneGpu();
    const [controller, circuit] = [new AbortController(), parseQasm(benchmarkProgram('qv', 18, 1))];
    const long = range(40).reduce((all) => all.append(circuit), new Circuit(18));
    const options = { ...paged, signal: controller.signal, onProgress: () => controller.abort() };
    await expect(run(long, options)).rejects.toThrow('aborted');
  });
});

it('keeps the copies of branching shots within gpuMemory', async () => {
  useMachine(pretendMachine(1, TOPOLOGIES['all linked']));
  const circuit = range(14).reduce((all, qubit) => all.ry(1 + qubit, qubit), new Circuit(14));
  for (const qubit of range(3)) circuit.measure(qubit, qubit).h(qubit);
  const asked = { shots: 40, seed: 2, shards: 1 };
  const { counts } = await run(circuit, { ...asked, backend: 'cuda', gpuMemory: 0.75 * MIB });
  expect(checkingDevice.report().peakBytes[0]).toBeLessThanOrEqual(0.5 * MIB + 2 ** 18);
  expect(counts).toEqual((await run(circuit, { ...asked, backend: 'cpu' })).counts);
});
