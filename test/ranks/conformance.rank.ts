// The conformance suite, as every rank of a job runs it. QSIM_TEST_RANKS describes the job.

import { afterAll, beforeEach, expect, it, vi } from 'vitest';
import { place } from '../../src/devices/place.js';
import { describeRanks } from '../../src/devices/ranks/ring.js';
import { joinedRanks, mpiWorld } from '../../src/platform/launcher.js';
import { ShardedState } from '../../src/statevec/sharded-state.js';
import { conformanceSuite } from '../conformance/suite.js';
import { expectAsOnOneShard } from '../devices/slow-links-suite.js';
import { checkLowBitSwaps, checkSwaps } from '../devices/swap-property.js';
import { range } from '../support/random.js';
import { select, type Target } from '../support/targets.js';
import type { ConformanceJob } from './run-conformance.js';

const { backend, addon, routes, name } = JSON.parse(process.env.QSIM_TEST_RANKS!) as ConformanceJob;
const { rank, size } = mpiWorld();
/** The pretend GPUs are slow. */
const mostQubits = addon ? 14 : 15;

const targets: Target[] = [
  { options: { backend, precision: 'f64', shards: size }, addon },
  { options: { backend, precision: 'f32', shards: 2 * size, network: 'full-mesh' }, addon },
];

/** Each rank has room for two windows and one of its four shards. Real ranks share a GPU. */
const paged: Target = {
  options: {
    backend,
    precision: 'f32',
    shards: 4 * size,
    gpuMemory: ((addon ? 1 : size) * 3 * 2 ** 16) / 0.75 + 1,
  },
  addon,
};

beforeEach(() => void vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined));
afterAll(async () => (await joinedRanks())?.leave(0));

it('gives every rank a shard, and takes the routes that it should', async () => {
  // The driver treats small allocations differently, so the ring's large shards do not speak for them.
  for (const target of targets) {
    const store = await ShardedState.allocate(8, (await place(8, select(target, 8))).placement);
    const found = await store.native.routes().finally(() => store.native.dispose());
    expect([...new Set(store.shards.map((shard) => shard.rank))]).toEqual(range(size));
    expect(found.at(rank - 1)).toBe(routes[rank]);
  }
  const ranks = await describeRanks((await joinedRanks())!, true);
  expect(ranks.map(({ received }) => [received?.route, received?.verified])).toEqual(
    routes.map((route) => [route, true]),
  );
});

it('swaps index bits exactly', async () => {
  select(targets[0], 8);
  await checkSwaps(name, { backend }, 40);
  if (backend === 'cuda' && !addon) await checkLowBitSwaps({ backend });
});

it('exchanges slice by slice', async () => {
  select(targets[0], 8);
  for (const family of ['qv', 'adder'] as const)
    await expectAsOnOneShard(family, addon ? 18 : 22, { backend });
});

if (backend === 'cuda')
  it('keeps shards in host memory', async () => {
    select(paged, 8);
    const qubits = addon ? 18 : 22;
    const gpuMemory = (addon ? 3 : 3 * size) * 2 ** qubits;
    const { shards } = await expectAsOnOneShard('qv', qubits, { backend, gpuMemory });
    expect(new Set(shards.map(({ rank, memory }) => rank + memory)).size).toBe(2 * size);
  });

conformanceSuite(
  name,
  backend === 'cuda' && routes[0] === 'staged' ? [...targets, paged] : targets,
  { mostQubits },
);
