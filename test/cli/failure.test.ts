import { expect, it } from 'vitest';
import { describeFailure } from '../../src/cli/failure.js';
import { ArgumentError, DeviceError, LimitError, OutOfMemoryError } from '../../src/errors.js';

it.each([
  [new ArgumentError('cause'), 2],
  [new OutOfMemoryError('cause'), 3],
  [new LimitError('cause'), 3],
  [new DeviceError('cause'), 4],
])('reports %s with the status %i', (error, status) => {
  expect(describeFailure(error)).toEqual({ message: 'error: cause', status });
});

it('reports any other error as a bug, with its stack', () => {
  const { message, status } = describeFailure(new TypeError('surprise'));
  expect(message).toMatch(/bug in qsim.*\nTypeError: surprise\n +at /);
  expect(status).toBe(1);
});

it("names flags where the library's messages name options", () => {
  const message =
    "Use `gpuIds: [0,1]`, `precision: 'f32'` or `params: { w[0]: VALUE }`, not `shards` or `x`.";
  expect(describeFailure(new ArgumentError(message)).message).toBe(
    'error: Use --gpu-ids 0,1, --precision f32 or --param w[0]=VALUE, not --shards or `x`.',
  );
});
