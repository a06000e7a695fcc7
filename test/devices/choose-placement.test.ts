import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ArgumentError, DeviceError, LimitError, OutOfMemoryError } from '../../src/errors.js';
import type { Machine } from '../../src/placement/candidates.js';
import { choosePlacement, needsGpuSurvey } from '../../src/placement/choose.js';
import type { PlacementOptions } from '../../src/placement/options.js';

const GIB = 2 ** 30;

/** A machine with the given free GiB on the host and on each GPU. */
function machine(hostGib: number, ...gpuGib: number[]): Machine {
  const gpus = gpuGib.map((free, id) => ({
    id,
    name: 'Card',
    uuid: `GPU-${id}`,
    freeBytes: free * GIB,
    totalBytes: 80 * GIB,
  }));
  return {
    host: { freeBytes: hostGib * GIB, limitedByCgroup: false, threads: 6 },
    survey: { gpus, peerAccess: [], ...(gpus.length === 0 && { unavailable: 'no driver' }) },
  };
}

const LAPTOP = machine(12);
const ONE_GPU = machine(200, 78);
const FOUR_GPUS = machine(100, 78, 78, 78, 78);

function where(qubits: number, options: PlacementOptions, on: Machine) {
  const { placement, notices } = choosePlacement(qubits, options, on);
  return [placement.backend, placement.shardDevices.join(''), ...notices];
}

describe('needsGpuSurvey', () => {
  it.each<[number, PlacementOptions, boolean]>([
    [2, {}, false],
    [23, { shards: 4 }, false],
    [24, {}, true],
    [34, { backend: 'cpu' }, false],
    [2, { gpus: 1 }, true],
    [2, { gpuIds: [0] }, true],
    [2, { backend: 'cuda' }, true],
  ])('for %i qubits and %j is %s', (qubits, options, expected) => {
    expect(needsGpuSurvey(qubits, options, LAPTOP.host)).toBe(expected);
  });

  it('is true for a small state that the host cannot hold', () => {
    expect(needsGpuSurvey(23, {}, machine(0.1).host)).toBe(true);
  });
});

describe('choosePlacement', () => {
  it('fills in the defaults', () => {
    expect(choosePlacement(10, {}, { host: LAPTOP.host })).toEqual({
      placement: {
        backend: 'cpu',
        precision: 'f64',
        shardDevices: [0],
        threads: 6,
        network: 'switch',
      },
      notices: [],
    });
  });

  it('keeps what was asked for', () => {
    const options = { precision: 'f32', threads: 2, network: 'full-mesh' } as const;
    expect(choosePlacement(10, options, LAPTOP).placement).toMatchObject(options);
  });

  it('takes one GPU if it holds the state and the links are slow, and those with the most room', () => {
    expect(where(32, {}, FOUR_GPUS)).toEqual(['cuda', '0']);
    expect(where(33, { shards: 2 }, FOUR_GPUS)).toEqual(['cuda', '01']);
    expect(where(34, {}, FOUR_GPUS)).toEqual(['cuda', '0123']);
    expect(where(33, { gpus: 2 }, machine(8, 10, 70, 20, 78))).toEqual(['cuda', '13']);
    expect(where(5, { backend: 'cuda', shards: 4 }, FOUR_GPUS)).toEqual(['cuda', '0000']);
  });

  it('spreads even a small state over the GPUs asked for', () => {
    expect(where(5, { gpus: 4 }, FOUR_GPUS)).toEqual(['cuda', '0123']);
    expect(where(5, { gpus: 3 }, FOUR_GPUS)).toEqual(['cuda', '0012']);
    expect(where(5, { gpuIds: [3, 1], shards: 4 }, FOUR_GPUS)).toEqual(['cuda', '3311']);
  });

  it.each<[number, PlacementOptions, number[], number[]]>([
    [30, { gpus: 3 }, [78, 78, 78], [6, 5, 5]],
    [30, { gpus: 6 }, [78, 78, 78, 78, 78, 78], [6, 6, 5, 5, 5, 5]],
    [30, { gpus: 3 }, [20, 40, 20], [4, 8, 4]],
    [30, { gpus: 4 }, [78, 78, 78], [2, 1, 1]],
    [30, { gpus: 2 }, [78, 20], [1, 1]],
    [32, { gpus: 2 }, [78, 20], [3, 1]],
    [33, {}, [50, 50, 50], [6, 5, 5]],
    [33, {}, [45, 45, 45], [11, 11, 10]],
    [33, {}, [20, 115], [1, 7]],
  ])('deals %i qubits with %j by the free memory, %j', (qubits, options, gpuGib, expected) => {
    const { shardDevices } = choosePlacement(qubits, options, machine(1, ...gpuGib)).placement;
    const counts = gpuGib.map((_, id) => shardDevices.filter((device) => device === id).length);
    expect(counts).toEqual(expected);
  });

  it('keeps the shards when GPUs are missing, and says so', () => {
    expect(where(5, { gpus: 4 }, ONE_GPU)).toEqual([
      'cuda',
      '0000',
      'asked for 4 GPUs and found 1; running 4 shards on 1 GPU',
    ]);
    expect(where(5, { gpus: 4 }, LAPTOP)).toEqual([
      'cpu',
      '0000',
      'asked for 4 GPUs and found none (no driver); running 4 shards on the CPU',
    ]);
  });

  it('uses fewer shards for a state that is too small to split', () => {
    expect(where(1, { gpus: 4 }, FOUR_GPUS)).toEqual([
      'cuda',
      '01',
      'a state of 1 qubit is too small for 4 shards; running 2 shards on 2 GPUs',
    ]);
  });

  it('falls back to the CPU, with a notice only if there is a GPU', () => {
    expect(where(28, {}, LAPTOP)).toEqual(['cpu', '0']);
    expect(where(28, { backend: 'cpu' }, ONE_GPU)).toEqual(['cpu', '0']);
    expect(where(33, { hostMemory: 0 }, ONE_GPU)).toEqual([
      'cpu',
      '0',
      'the state does not fit on the GPU; running 1 shard on the CPU',
    ]);
  });

  it.each([
    [{ backend: 'cuda' }, LAPTOP, DeviceError, 'there is none (no driver)'],
    [{ gpuIds: [0] }, LAPTOP, DeviceError, 'Leave out `gpuIds`'],
    [{ backend: 'cuda', gpus: 4 }, ONE_GPU, ArgumentError, 'Use `gpus: 1`, or `shards: 4`'],
    [{ gpuIds: [0, 1] }, ONE_GPU, ArgumentError, 'there is no GPU 1.\n  Choose from 0 (Card).'],
  ] as const)('refuses %j without the GPUs for it', (options, on, type, message) => {
    expect(() => choosePlacement(5, options, on)).toThrow(type);
    expect(() => choosePlacement(5, options, on)).toThrow(message);
  });

  it('never gives a device more than it has free', () => {
    const request = fc.record({
      qubits: fc.integer({ min: 1, max: 38 }),
      gpus: fc.option(fc.integer({ min: 1, max: 8 }), { nil: undefined }),
      free: fc.array(fc.nat(80), { minLength: 1, maxLength: 7 }),
    });
    const property = fc.property(request, ({ qubits, gpus, free: [hostGib, ...gpuGib] }) => {
      let placement;
      try {
        ({ placement } = choosePlacement(qubits, { gpus }, machine(hostGib, ...gpuGib)));
      } catch (error) {
        expect(error).toBeInstanceOf(OutOfMemoryError);
        return;
      }
      const { backend, shardDevices, inHost = [] } = placement;
      const shardBytes = (16 * 2 ** qubits) / shardDevices.length;
      expect(inHost.filter(Boolean).length * shardBytes).toBeLessThanOrEqual(0.92 * hostGib * GIB);
      expect(Math.log2(shardDevices.length) % 1).toBe(0);
      expect(shardDevices.length).toBeLessThanOrEqual(2 ** qubits);
      for (const device of new Set(shardDevices)) {
        const kept = shardDevices.filter((other, at) => other === device && !inHost[at]).length;
        const windows = inHost.length > 0 ? 2 : 0;
        const freeGib = backend === 'cpu' ? hostGib : gpuGib[device];
        expect((kept + windows) * shardBytes).toBeLessThan(freeGib * GIB);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('with links', () => {
  const linked = (on: Machine, isLinked: (a: number, b: number) => boolean): Machine => {
    const ids = on.survey!.gpus.map(({ id }) => id);
    const nvLinks = ids.map((a) => ids.map((b) => a !== b && isLinked(a, b)));
    return { ...on, survey: { ...on.survey!, nvLinks } };
  };
  const eight = linked(machine(100, ...Array<number>(8).fill(78)), () => true);
  const gpusFor = (qubits: number, gates?: number) =>
    new Set(choosePlacement(qubits, { precision: 'f32' }, eight, gates).placement.shardDevices)
      .size;

  it('takes more GPUs as the work outweighs starting them', () => {
    expect([gpusFor(24), gpusFor(30, 100), gpusFor(34, 100), gpusFor(34)]).toEqual([1, 1, 2, 8]);
    expect(gpusFor(30, 1e6)).toBe(8);
  });

  it('keeps a linked pair together, whatever a few bytes of room say', () => {
    const less = 78 - 2 ** -9;
    const pairs = linked(machine(1, 78, less, less, 78), (a, b) => a >> 1 === b >> 1);
    expect(where(33, {}, pairs)).toEqual(['cuda', '01']);
    expect(where(20, { gpus: 2 }, pairs)).toEqual(['cuda', '01']);
    expect(
      where(
        33,
        { gpus: 2 },
        linked(machine(1, 78, 9, 70, 70), (a, b) => a >> 1 === b >> 1),
      ),
    ).toEqual(['cuda', '23']);
  });

  it('gives linked GPUs neighbouring shards', () => {
    const crossed = linked(FOUR_GPUS, (a, b) => a % 2 === b % 2);
    expect(where(20, { gpus: 4 }, crossed)).toEqual(['cuda', '0213']);
  });
});

describe('shards in host memory', () => {
  const heldBy = (qubits: number, options: PlacementOptions, on: Machine) => {
    const { placement, notices } = choosePlacement(qubits, { precision: 'f32', ...options }, on);
    const { inHost = [], shardDevices } = placement;
    return [
      (inHost.filter(Boolean).length * 8 * 2 ** qubits) / shardDevices.length / GIB,
      ...notices,
    ];
  };

  it('hold what the GPU cannot, before the CPU is tried', () => {
    expect(heldBy(34, {}, machine(123, 78))).toEqual([
      60,
      'the state does not fit on the GPU; running 32 shards on 1 GPU, with 15 of them in host memory',
    ]);
  });

  it('keep to gpuMemory and hostMemory', () => {
    expect(heldBy(30, { gpuMemory: 9 * GIB }, ONE_GPU)).toEqual([0]);
    expect(heldBy(32, { gpuMemory: 10 * GIB }, ONE_GPU)[0]).toBe(25);
    expect(
      heldBy(32, { gpuMemory: 10 * GIB, hostMemory: 24 * GIB }, ONE_GPU)[0],
    ).toBeLessThanOrEqual(24);
    expect(where(32, { gpuMemory: 10 * GIB, hostMemory: 20 * GIB }, ONE_GPU)[0]).toBe('cpu');
  });

  it('leave the host room of its own', () => {
    expect(() => heldBy(34, { backend: 'cuda' }, machine(53, 78))).toThrow(
      'GPU 0 has 77.7 GiB free, and the host can hold 48.7 GiB more.',
    );
  });
});

describe('a state that does not fit', () => {
  const inCgroup = { host: { ...machine(1).host, limitedByCgroup: true } };

  it('in any memory is refused by the limit', () => {
    expect(() => choosePlacement(100_000, {}, LAPTOP)).toThrow(
      new LimitError(
        'a state of 100000 qubits is past the limit of 52.\n' +
          "  At most 29 qubits would fit, or 30 with `precision: 'f32'`.",
      ),
    );
  });

  it.each<[number, PlacementOptions, Machine, string, string]>([
    [
      34,
      { gpus: 2 },
      FOUR_GPUS,
      '34 qubits in f64 need 256 GiB; the 2 GPUs have 155 GiB free, and the host can hold 92 GiB more.',
      "They would fit with `precision: 'f32'`, or with `gpus: 3`.",
    ],
    [
      33,
      { backend: 'cuda', hostMemory: 0 },
      ONE_GPU,
      '33 qubits in f64 need 128 GiB; GPU 0 has 77.7 GiB free.',
      "They would fit with `precision: 'f32'`, or without `hostMemory`, or with `backend: 'cpu'`.",
    ],
    [
      40,
      {},
      FOUR_GPUS,
      '40 qubits in f64 need 16 TiB; the 4 GPUs have 311 GiB free, and the host has 99 GiB free.',
      "At most 34 qubits would fit, or 35 with `precision: 'f32'`.",
    ],
    [
      33,
      { gpus: 2, shards: 2, precision: 'f32', hostMemory: 0 },
      machine(8, 78, 20),
      '33 qubits in f32 need 64 GiB; the 2 GPUs have 97.5 GiB free, ' +
        'but GPU 1 has 19.7 GiB for its share of 32 GiB.',
      'They would fit without `shards`.',
    ],
    [
      30,
      { precision: 'f32' },
      inCgroup,
      '30 qubits in f32 need 8 GiB; the host has 1013 MiB free under its cgroup limit.',
      'At most 26 qubits would fit.',
    ],
    [
      12,
      { shards: 4096, precision: 'f32' },
      machine(0.125),
      '12 qubits in f32 on 4,096 shards need 256 MiB; the host has 126 MiB free.',
      'They would fit without `shards`.',
    ],
  ])('of %i qubits with %j is refused with a remedy', (qubits, options, on, cause, remedy) => {
    expect(() => choosePlacement(qubits, options, on)).toThrow(
      new OutOfMemoryError(`${cause}\n  ${remedy}`),
    );
  });
});
