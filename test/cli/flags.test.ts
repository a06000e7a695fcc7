import { describe, expect, it } from 'vitest';
import { HELP_FLAG, describeFlags, parseFlags } from '../../src/cli/flags.js';
import { PLACEMENT_FLAGS } from '../../src/cli/placement-flags.js';
import { ArgumentError } from '../../src/errors.js';

const { gpuIds, shards, precision } = PLACEMENT_FLAGS;
const FLAGS = { gpuIds, shards, precision, help: HELP_FLAG };
const parse = (line: string) => parseFlags(line.split(' '), FLAGS);

describe('parseFlags', () => {
  it('reads values in both spellings, around the operands', () => {
    expect(parse('--gpu-ids 0,2 - --shards=1e3 -h --precision f32 -- --odd.qasm')).toEqual({
      values: { gpuIds: [0, 2], shards: 1000, help: true, precision: 'f32' },
      operands: ['-', '--odd.qasm'],
    });
  });

  it('lets the last of a repeated flag win', () => {
    expect(parse('--shards 2 --shards 4').values).toEqual({ shards: 4 });
  });

  it.each([
    [
      '--shard 4',
      'unknown flag --shard.\n  The flags are --gpu-ids, --shards, --precision, --help.',
    ],
    ['--constructor', 'unknown flag --constructor'],
    ['-x', 'unknown flag -x'],
    ['--shards', '--shards needs a value: --shards N'],
    ['--shards --help', '--shards needs a value'],
    ['--shards=', "not ''"],
    ['--shards -4', "--shards takes whole numbers, such as 4, not '-4'"],
    ['--shards 2.5', "not '2.5'"],
    ['--shards 9007199254740993', 'too large'],
    ['--gpu-ids 0,,1', "not ''"],
    ['--precision double', "--precision must be one of f32, f64, not 'double'"],
    ['--help=yes', '--help takes no value'],
  ])('refuses %s', (line, message) => {
    expect(() => parse(line)).toThrow(ArgumentError);
    expect(() => parse(line)).toThrow(message);
  });
});

it('describes flags in aligned columns', () => {
  expect(describeFlags({ gpuIds, help: HELP_FLAG })).toBe(
    '  --gpu-ids I,J,...  The GPUs to use\n  -h, --help         Show this help',
  );
});
