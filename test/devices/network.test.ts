import fc from 'fast-check';
import { expect, it } from 'vitest';
import { dealShards } from '../../src/placement/deal-shards.js';
import { chooseNetwork } from '../../src/placement/network.js';
import type { Gpu } from '../../src/placement/types.js';
import type { Network } from '../../src/sharding.js';
import { range } from '../support/random.js';

const all = () => true;
const pairs = (a: number, b: number) => a >> 1 === b >> 1;

it.each<[string, number, typeof pairs, Gpu['nvLinkEnd'], number[], Network]>([
  ['PCIe', 4, () => false, undefined, [0, 1, 2, 3], 'switch'],
  ['bridged pairs', 4, pairs, 'gpus', [0, 1, 2, 3], 'switch'],
  ['one bridged pair', 4, pairs, 'gpus', [2, 3], 'full-mesh'],
  ['NVSwitch', 4, all, 'switch', [0, 1, 2, 3], 'switch'],
  ['a large mesh that NVML confirms', 6, all, 'gpus', range(6), 'full-mesh'],
  ['four linked GPUs without NVML', 4, all, undefined, [0, 1, 2, 3], 'full-mesh'],
  ['four of eight linked GPUs without NVML', 8, all, undefined, [0, 1, 2, 3], 'switch'],
])('chooses the network for %s', (_, count, areLinked, nvLinkEnd, ids, network) => {
  const gpus = range(count).map((id) => ({
    id,
    name: 'Card',
    uuid: '',
    freeBytes: 0,
    totalBytes: 0,
    nvLinkEnd,
  }));
  const nvLinks = range(count).map((a) => range(count).map((b) => areLinked(a, b)));
  expect(chooseNetwork(ids, { gpus, peerAccess: [], nvLinks })).toBe(network);
});

it('deals shards so that they fit whenever they can', () => {
  const rooms = fc.array(fc.double({ min: 1, max: 40, noNaN: true }), {
    minLength: 1,
    maxLength: 9,
  });
  const property = fc.property(rooms, fc.nat(300), (rooms, wanted) => {
    const capacity = rooms.reduce((sum, room) => sum + Math.floor(room), 0);
    const shards = Math.max(Math.min(wanted, capacity), rooms.length);
    const counts = dealShards(shards, rooms);
    expect(counts.reduce((sum, count) => sum + count)).toBe(shards);
    counts.forEach((count, device) => {
      expect(count).toBeGreaterThanOrEqual(1);
      expect(count).toBeLessThanOrEqual(rooms[device] + 1e-9);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
