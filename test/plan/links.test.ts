// What the planner does about links that are slow.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { FAMILY_NAMES, benchmarkProgram } from '../../benchmarks/circuits.js';
import { placeAnywhere } from '../../src/devices/hypothetical.js';
import { parseQasm } from '../../src/index.js';
import type { Placement } from '../../src/placement/types.js';
import { speedsOf } from '../../src/placement/speeds.js';
import { and, bit, count } from '../../src/plan/bits.js';
import { commandsOf } from '../../src/plan/exchange/overlap.js';
import { involvedBits } from '../../src/plan/exchange/transfers.js';
import { forecast } from '../../src/statevec/forecast.js';
import { plannerFor } from '../../src/statevec/planner-for.js';
import { gatesOf } from './planning.js';

type Family = (typeof FAMILY_NAMES)[number];

const gatesFor = (family: Family, qubits: number, seed = 1) =>
  gatesOf(parseQasm(benchmarkProgram(family, qubits, seed)));
const onGpus = async (qubits: number, gpus: number, hosts = 1) =>
  (await placeAnywhere(qubits, { gpus, precision: 'f32' }, { hosts })).placement;
const overPcie = (placement: Placement) => ({ ...placement, nvLinks: undefined });
const planOf = (family: Family, qubits: number, placement: Placement) =>
  forecast([gatesFor(family, qubits)], qubits, placement, speedsOf(placement));

it('lets no more exchanges leave a host than there would be with a shard for each host', async () => {
  const placement = await onGpus(36, 16, 2);
  let leaving = 0;
  for (const family of FAMILY_NAMES)
    leaving += (await planOf(family, 36, placement)).stats.exchangesBetweenHosts!;
  expect(leaving).toBeLessThanOrEqual(18);
});

it('keeps all the GPUs busy while qubits sleep', async () => {
  const planner = plannerFor(34, await onGpus(34, 8));
  let [all, onFew] = [0, 0];
  for (const { passes } of planner.gates(gatesFor('hea', 34))) {
    for (const { shards, work, written } of passes) {
      all += work * written;
      if (shards.length < 8) onFew += work * written;
    }
  }
  expect(onFew / all).toBeLessThan(0.04);
});

it.each(['qv', 'rcs', 'qaoa'] as const)(
  'hides most of the passes of %s behind PCIe',
  async (family) => {
    const { estimate } = await planOf(family, 34, overPcie(await onGpus(34, 8)));
    const shown = estimate.totalSeconds.switch - estimate.exchangeSeconds.switch;
    expect(shown / estimate.passSeconds).toBeLessThan(0.35);
  },
);

it('gives every slice of every pass and exchange once, and each address its steps in order', async () => {
  const placement = overPcie(await onGpus(26, 4));
  const cases = [fc.constantFrom(...FAMILY_NAMES), fc.nat(99), fc.nat(2 ** 24 - 1)] as const;
  const property = fc.property(...cases, (family, seed, address) => {
    const [plain, sliced] = [plannerFor(26, placement), plannerFor(26, placement)];
    const expected = [];
    for (const { swap, passes } of plain.gates(gatesFor(family, 26, seed))) {
      if (swap) expected.push(swap.pairs.join());
      for (const pass of passes) if (pass.kind === 'pass') expected.push(pass.program.words.join());
    }
    const found = [];
    let slices = 0;
    const stages = sliced.gates(gatesFor(family, 26, seed));
    for (const command of commandsOf(stages, sliced.layout, sliced.target)) {
      if (command.kind === 'pause') continue;
      const { bits, ones } = command.slice;
      slices = Math.max(slices, bit(count(bits)));
      if (and(address, bits) !== ones) continue;
      if (command.kind === 'swap') {
        expect(and(bits, involvedBits(command.swap) + command.swap.mask)).toBe(0);
        found.push(command.swap.pairs.join());
      } else if (command.pass.kind === 'pass') {
        expect(and(bits, command.pass.outer)).toBe(bits);
        found.push(command.pass.program.words.join());
      }
    }
    expect(found).toEqual(expected);
    expect(slices).toBeGreaterThan(1);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});
