import { expect, it, vi } from 'vitest';
import { cpuInstructionSets } from '../../src/platform/addon.js';
import { range } from '../support/random.js';
import { distance, evolve, zeroState } from '../support/reference.js';
import { shotsApart, tally } from '../support/statistics.js';
import { expectKnownState, knownAmplitudes, knownCircuit } from './known-state.js';
import { IS_THOROUGH } from './settings.js';

it('sums over paths to the amplitudes that the reference gives', () => {
  const qubits = 10;
  const { spread, entangle, mix } = knownCircuit(qubits);
  const summed = range(2 ** qubits)
    .map(knownAmplitudes(qubits))
    .flatMap(({ re, im }) => [re, im]);
  const evolved = evolve(zeroState(qubits), [...spread, ...entangle, ...mix]);
  expect(distance(summed, evolved)).toBeLessThan(1e-13);
});

it('holds 22 qubits on the CPU, with the same samples on 1 shard and on 4', async () => {
  const whole = await expectKnownState(22, { backend: 'cpu', precision: 'f32', shards: 1 });
  const split = await expectKnownState(22, { backend: 'cpu', precision: 'f32', shards: 4 });
  expect(shotsApart(tally(whole), tally(split))).toBeLessThanOrEqual(2);
});

it.runIf(IS_THOROUGH && cpuInstructionSets().includes('avx2'))(
  'holds 29 qubits with AVX2, whose machine code needs more than 31 bits for an offset',
  async () => {
    vi.stubEnv('QSIM_CPU_ISA', 'avx2');
    await expectKnownState(29, { backend: 'cpu', precision: 'f32', shards: 1 });
  },
);
