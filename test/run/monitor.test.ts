import { getEventListeners } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Pace } from '../../src/control/monitor.js';
import * as nativeStates from '../../src/devices/native-state.js';
import {
  ArgumentError,
  Circuit,
  DisposedError,
  StateVector,
  run,
  sweep,
  type NoiseModel,
  type Progress,
  type RunOptions,
} from '../../src/index.js';
import {
  TOPOLOGIES,
  expectNoViolationOrLeak,
  pretendMachine,
  useMachine,
} from '../support/checking-device.js';
import { range } from '../support/random.js';

function layers(qubits: number, count: number, angle: number | string = 1): Circuit {
  const circuit = new Circuit(qubits);
  for (let layer = 0; layer < count; layer++) {
    for (const qubit of range(qubits)) circuit.rx(angle, qubit).ry(layer + 1, qubit);
    for (const qubit of range(qubits)) circuit.cx(qubit, (qubit + 1) % qubits);
  }
  return circuit;
}

/** Makes each reading of the clock a tenth of a second later, so that no report is held back. */
function hurryClock(): void {
  let now = performance.now();
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
}

async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'qsim-watch-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

const noise: NoiseModel = {
  version: 1,
  gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.02 }],
};
const strings = range(4000).map(
  (at) =>
    [
      (at + 4096)
        .toString(4)
        .padStart(8, '0')
        .replace(/./g, (digit) => 'IXYZ'[+digit]),
      1,
    ] as const,
);
const gradient = { observable: 'Z0', gradient: true, params: { a: 1 } };
const WORK: Record<string, (options: RunOptions) => Promise<unknown>> = {
  'many gates': (options) => run(layers(8, 3000), options),
  'many shots': (options) => run(layers(4, 1), { shots: 6e6, ...options }),
  'many strings': (options) => run(layers(8, 1), { observable: strings, ...options }),
  'a gradient': (options) => run(layers(6, 20, 'a'), { ...gradient, ...options }),
  noise: (options) => run(layers(4, 10), { noise, shots: 100, ...options }),
  'a sweep': (options) =>
    sweep(
      layers(3, 1, 'a'),
      range(20).map((a) => ({ a })),
      options,
    ),
};

describe.each(Object.entries(WORK))('with %s', (_, work) => {
  it('progress rises in steps to 1, and changes no result', async () => {
    const withoutTimes = (result: unknown) =>
      JSON.stringify(result, (key, value: unknown) => (key === 'timings' ? undefined : value));
    const plain = await work({ seed: 1, shards: 1 });
    hurryClock();
    const told: Progress[] = [];
    const watched = await work({
      seed: 1,
      shards: 1,
      onProgress: (progress) => told.push(progress),
    });
    expect(withoutTimes(watched)).toBe(withoutTimes(plain));
    const fractions = told.map(({ fraction }) => fraction);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.indexOf(1)).toBe(told.length - 1);
    expect(fractions.at(-2)).toBeGreaterThan(0.95);
    const gaps = fractions.map((fraction, at) => fraction - (fractions[at - 1] ?? 0));
    expect(Math.max(...gaps)).toBeLessThan(0.3);
    expect(told.at(-2)?.remainingMs).toBeGreaterThan(0);
  });

  it('a signal stops it half-way, and frees the GPUs', async () => {
    useMachine(pretendMachine(2, TOPOLOGIES['all linked']));
    hurryClock();
    const controller = new AbortController();
    const onProgress = vi.fn(({ fraction }: Progress) => {
      if (fraction > 0.1) controller.abort('enough');
    });
    await expect(work({ gpus: 2, shards: 2, signal: controller.signal, onProgress })).rejects.toBe(
      'enough',
    );
    expect(onProgress.mock.lastCall?.[0].fraction).toBeLessThan(0.7);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
    expectNoViolationOrLeak();
  });
});

it.each(['cpu', 'cuda'] as const)('stops while the state is allocated on %s', async (backend) => {
  useMachine(pretendMachine(2, TOPOLOGIES['all linked']));
  const controller = new AbortController();
  const create = nativeStates.createNativeState;
  let located: Promise<unknown> | undefined;
  vi.spyOn(nativeStates, 'createNativeState').mockImplementation(async (...values) => {
    const native = await create(...values);
    const locate = native.locateShards.bind(native);
    const value = () => {
      controller.abort(reason);
      return (located = locate());
    };
    return Object.defineProperty(native, 'locateShards', { value });
  });
  // It looks like an error of the addon, and must still come back as it is.
  const reason = Object.assign(new Error('enough'), { code: 'out-of-memory' });
  await expect(run(layers(20, 1), { backend, signal: controller.signal })).rejects.toBe(reason);
  await expect(located).rejects.toThrow(/abandoned/);
  expectNoViolationOrLeak();
});

it('leaves no file of a save that was stopped', async () => {
  const folder = await temporaryFolder();
  hurryClock();
  const failure = new Error('enough');
  const onProgress = ({ fraction }: Progress) => {
    if (fraction > 0.3) throw failure;
  };
  const save = join(folder, 'state');
  await expect(run(new Circuit(22).h(0), { save, onProgress })).rejects.toBe(failure);
  expect(await readdir(folder)).toEqual([]);
});

it('estimates the time left from the recent pace', () => {
  const pace = new Pace(0);
  expect(pace.at(10, 0)).toEqual({ fraction: 0, elapsedMs: 10 });
  // Half the work goes in the first second, and then a hundredth in each.
  const estimates = range(40).map((second) => pace.at(1000 * (second + 1), 0.5 + second / 100));
  expect(estimates[39].remainingMs).toBeCloseTo(11_000);
});

describe('apply', () => {
  it('disposes of a state that it was stopped on, and refuses the calls behind it', async () => {
    useMachine(pretendMachine(2, TOPOLOGIES['all linked']));
    const [state, other] = await Promise.all(
      [0, 1].map(() => StateVector.create({ qubits: 8, gpus: 2 })),
    );
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort('enough') };
    const calls = [
      state.apply(layers(8, 3000), options),
      state.amplitude(0),
      other.innerProduct(state),
    ];
    expect(await Promise.allSettled(calls)).toMatchObject([
      { reason: 'enough' },
      { reason: expect.any(DisposedError) as unknown },
      { reason: expect.any(DisposedError) as unknown },
    ]);
    await other.dispose();
    expectNoViolationOrLeak();
    await state.dispose();
  });

  it('keeps a state if the signal fires before or after it', async () => {
    const state = await StateVector.create({ qubits: 1 });
    const controller = new AbortController();
    const { signal } = controller;
    await state.apply(new Circuit(1).x(0), { signal });
    controller.abort('late');
    await expect(state.apply(new Circuit(1).x(0), { signal })).rejects.toBe('late');
    expect(await state.amplitude(1)).toEqual({ re: 1, im: 0 });
    await state.dispose();
  });
});

it('refuses an onProgress that is no function', async () => {
  await expect(run(new Circuit(1), { onProgress: true as never })).rejects.toThrow(ArgumentError);
});
