import { describe, expect, it, vi } from 'vitest';
import {
  ArgumentError,
  Circuit,
  DeviceError,
  LimitError,
  OutOfMemoryError,
  parseQasm,
  run,
  type RunOptions,
} from '../../src/index.js';
import { ShardedState } from '../../src/statevec/sharded-state.js';
import { range } from '../support/random.js';
import { sigmas } from '../support/statistics.js';

const bell = () => new Circuit(2).h(0).cx(0, 1).measureAll();
const uniform = (qubits: number) =>
  range(qubits).reduce((circuit, qubit) => circuit.h(qubit), new Circuit(qubits));

describe('the result of run', () => {
  it('has 1,024 shots by default, and the seed that repeats them', async () => {
    const result = await run(bell());
    expect(Object.keys(result).join(' ')).toBe(
      'qubits precision backend method seed shots counts shards stats timings',
    );
    expect(result).toMatchObject({ qubits: 2, precision: 'f64', backend: 'cpu', shots: 1024 });
    expect(result.shards).toEqual([
      { index: 0, device: 'cpu', memory: 'host', rank: 0, bytes: 64 },
    ]);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    expect((await run(bell(), { seed: result.seed })).counts).toEqual(result.counts);
  });

  it('has amplitudes from before the measurements, and shots only if asked', async () => {
    const result = await run(bell(), { amplitudes: [3n, 1, 3] });
    const half: unknown = expect.closeTo(Math.SQRT1_2, 12);
    const zero: unknown = expect.closeTo(0, 12);
    expect(result.amplitudes).toEqual([
      [3, half, zero],
      [1, zero, zero],
      [3, half, zero],
    ]);
    expect(Object.keys(result).join(' ')).toBe(
      'qubits precision backend method amplitudes shards stats timings',
    );
    const both = await run(bell(), { amplitudes: [0], shots: 5 });
    expect(both).toMatchObject({ shots: 5, amplitudes: [[0, half, zero]] });
  });

  it('keys counts by register, the last declared first', async () => {
    const circuit = parseQasm(`
      OPENQASM 2.0; include "qelib1.inc";
      qreg q[3]; creg low[3]; creg high[1];
      x q[0]; x q[2]; measure q[0] -> low[1]; measure q[2] -> high[0];`);
    expect((await run(circuit, { shots: 9 })).counts).toEqual({ '1 010': 9 });
  });

  it('samples all qubits of a circuit that measures none', async () => {
    expect((await run(new Circuit(3).x(0), { shots: 4 })).counts).toEqual({ '001': 4 });
  });

  it('adds up the outcomes that differ only in unmeasured qubits', async () => {
    const circuit = new Circuit(3).h(0).h(2).ry(1, 1).measure(1, 0);
    const { counts = {} } = await run(circuit, { shots: 10_000, seed: 1, shards: 2 });
    expect(counts['0'] + counts['1']).toBe(10_000);
    expect(sigmas(counts['1'], 10_000, Math.sin(0.5) ** 2)).toBeLessThan(5);
  });

  it('comes with a process warning if the placement is not the one asked for', async () => {
    const emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    const { shards } = await run(new Circuit(1), { shards: 8 });
    expect(shards).toHaveLength(2);
    expect(emitWarning).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('too small'), {
      type: 'QsimWarning',
      code: 'QSIM_PLACEMENT',
    });
  });
});

describe('qubits that no gate touches', () => {
  const wide = () => new Circuit(127).x(3).h(70).cx(70, 126);
  const keyOf = (...ones: number[]) =>
    range(127)
      .map((qubit) => +ones.includes(126 - qubit))
      .join('');

  it.each([
    ['unmeasured', wide()],
    ['measured', wide().measureAll()],
    ['reset', wide().reset(5).measure(6, 0).reset(6).measureAll()],
  ])('take no memory and keep their place in keys when %s', async (_, circuit) => {
    const { qubits, shards, counts = {} } = await run(circuit, { seed: 1 });
    expect({ qubits, bytes: shards[0].bytes }).toEqual({ qubits: 127, bytes: 8 * 16 });
    const keys = Object.keys(counts).map((key) => key.slice(0, 127));
    expect(keys).toEqual([keyOf(3), keyOf(3, 70, 126)]);
  });

  it('keep their place in indices, which are strings above 2^53', async () => {
    const high = 2n ** 126n + 2n ** 70n + 8n;
    const { amplitudes } = await run(wide(), { amplitudes: [8, 9, high, high + 16n, 2n ** 53n] });
    const half: unknown = expect.closeTo(Math.SQRT1_2, 12);
    const zero: unknown = expect.closeTo(0, 12);
    expect(amplitudes).toEqual([
      [8, half, zero],
      [9, 0, 0],
      [`${high}`, half, zero],
      [`${high + 16n}`, 0, 0],
      [2 ** 53, 0, 0],
    ]);
  });

  it('fill the shards that were asked for', async () => {
    const { shards, counts } = await run(new Circuit(5).x(3), { shards: 8, shots: 2 });
    expect(shards).toHaveLength(8);
    expect(counts).toEqual({ '01000': 2 });
  });
});

it('runs a circuit as it was when it was given', async () => {
  const circuit = new Circuit(1);
  const result = run(circuit, { shots: 2 });
  circuit.x(0);
  expect((await result).counts).toEqual({ '0': 2 });
});

describe('run refuses, before it allocates,', () => {
  it.each<[string, unknown, unknown, new (message: string) => Error, RegExp]>([
    ['text for a circuit', 'OPENQASM 2.0;', {}, ArgumentError, /parseQasm/],
    ['a number for options', bell(), 100, ArgumentError, /must be an object/],
    ['an unknown option', bell(), { shot: 5 }, ArgumentError, /'shot'.*shots, seed/s],
    ['no shots', bell(), { shots: 0 }, ArgumentError, /shots/],
    ['a fractional seed', bell(), { seed: 0.5 }, ArgumentError, /seed/],
    ['an index for a list', bell(), { amplitudes: 3 }, ArgumentError, /array of indices/],
    ['an index out of range', bell(), { amplitudes: [4] }, ArgumentError, /4/],
    ['a signal that is none', bell(), { signal: {} }, ArgumentError, /AbortSignal/],
    ['an inexact index', new Circuit(99), { amplitudes: [2 ** 60] }, ArgumentError, /bigint/],
    ['a value for no parameter', bell(), { params: { theta: 1 } }, ArgumentError, /theta/],
    ['a state too large', uniform(50), { backend: 'cpu' }, OutOfMemoryError, /16 PiB/],
    ['a state past the limit', uniform(53), { backend: 'cpu' }, LimitError, /limit of 52/],
  ])('%s', async (_, circuit, options, type, message) => {
    const create = vi.spyOn(ShardedState, 'allocate');
    const result = run(circuit as Circuit, options as RunOptions);
    await expect(result).rejects.toThrow(type);
    await expect(result).rejects.toThrow(message);
    expect(create).not.toHaveBeenCalled();
  });
});

describe('run frees its state', () => {
  it('when it succeeds', async () => {
    const dispose = vi.spyOn(ShardedState.prototype, 'dispose');
    await run(bell(), { shards: 1 });
    expect(dispose).toHaveBeenCalledOnce();
  });

  it('when a device fails', async () => {
    const failure = new DeviceError('lost');
    const dispose = vi.spyOn(ShardedState.prototype, 'dispose');
    vi.spyOn(ShardedState.prototype, 'apply').mockRejectedValue(failure);
    await expect(run(bell(), { shards: 1 })).rejects.toBe(failure);
    expect(dispose).toHaveBeenCalledOnce();
  });

  it('when it is aborted on the way', async () => {
    const dispose = vi.spyOn(ShardedState.prototype, 'dispose');
    const controller = new AbortController();
    const onProgress = () => controller.abort('enough');
    await expect(run(bell(), { shards: 1, signal: controller.signal, onProgress })).rejects.toBe(
      'enough',
    );
    expect(dispose).toHaveBeenCalledOnce();
  });
});

it('allocates nothing for a run that is already aborted', async () => {
  const create = vi.spyOn(ShardedState, 'allocate');
  await expect(run(bell(), { signal: AbortSignal.abort('early') })).rejects.toBe('early');
  expect(create).not.toHaveBeenCalled();
});
