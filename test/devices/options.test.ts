import { describe, expect, it } from 'vitest';
import { ArgumentError, LimitError } from '../../src/errors.js';
import { checkPlacementOptions, type PlacementOptions } from '../../src/placement/options.js';

const checking = (options: unknown) => () => checkPlacementOptions(options as PlacementOptions);

describe('checkPlacementOptions', () => {
  it.each<PlacementOptions>([
    {},
    { backend: undefined, gpus: undefined },
    { backend: 'cuda', gpus: 2, gpuIds: [3, 0], shards: 8, network: 'full-mesh' },
    { backend: 'cpu', shards: 4096, precision: 'f32', threads: 1024 },
    { gpus: 3 },
  ])('accepts %j', (options) => {
    expect(checking(options)).not.toThrow();
  });

  it.each<[unknown, string]>([
    [null, 'options must be an object'],
    [{ gpu: 4 }, "unknown option 'gpu'.\n  The options are backend, gpus,"],
    [{ backend: 'gpu' }, 'backend must be one of auto, cpu, cuda, wasm, not "gpu"'],
    [{ precision: 32 }, 'precision must be one of f32, f64, not 32'],
    [{ network: 'ring' }, 'auto, switch, full-mesh'],
    [{ gpus: 0 }, 'gpus must be a whole number of at least 1, not 0'],
    [{ gpus: '4' }, 'not "4"'],
    [{ threads: 1.5 }, 'threads must be a whole number'],
    [{ shards: NaN }, 'shards must be a whole number'],
    [{ shards: 6 }, 'power of two, not 6. Use 4 or 8'],
    [{ gpuIds: [] }, 'a list of GPU numbers'],
    [{ gpuIds: 0 }, 'a list of GPU numbers'],
    [{ gpuIds: [0, -1] }, 'a list of GPU numbers'],
    [{ gpuIds: [0, 2, 0] }, 'GPU 0 is named twice'],
    [{ backend: 'cpu', gpus: 3 }, 'use `shards: 4`'],
    [{ gpus: 3, gpuIds: [0, 1] }, '`gpus: 3` contradicts `gpuIds: [0,1]`'],
    [{ gpus: 4, shards: 2 }, '`shards: 2` is too few for 4 GPUs'],
  ])('refuses %j', (options, message) => {
    expect(checking(options)).toThrow(ArgumentError);
    expect(checking(options)).toThrow(message);
  });

  it.each([{ shards: 8192 }, { gpus: 4097 }, { threads: 1025 }])('limits %j', (options) => {
    expect(checking(options)).toThrow(LimitError);
  });
});
