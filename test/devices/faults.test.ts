// What happens when the runtime fails, and that the checking device notices what it is there for.

import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, it, vi } from 'vitest';
import { Circuit, DeviceError, OutOfMemoryError, StateVector, run } from '../../src/index.js';
import { IS_THOROUGH } from '../conformance/settings.js';
import {
  TOPOLOGIES,
  checkingDevice,
  expectNoViolationOrLeak,
  pretendMachine,
  useMachine,
  type Disturbance,
} from '../support/checking-device.js';
import { range } from '../support/random.js';
import { withState } from '../support/with-state.js';

/** Three qubits that are all moved twice, so that two or more shards must exchange. */
const CIRCUIT = new Circuit(3).ry(1, 0).ry(2, 1).ry(3, 2).cx(0, 1).cx(1, 2).cx(2, 0).h(1).h(2);

describe('a runtime call that fails', () => {
  // Three GPUs with faulty links use all three routes.
  const machine = pretendMachine(3, TOPOLOGIES['faulty links']);
  const shift = range(8).map((row) => range(8).map((column) => Number(row === (column + 1) % 8)));
  const program = new Circuit(5).append(CIRCUIT).unitary(shift, [0, 1, 4]);

  const slices = range(14).reduce((all, qubit) => all.ry(1 + qubit, qubit), new Circuit(14));
  const CASES = {
    'on three GPUs': {
      options: { qubits: 5, backend: 'cuda', gpus: 3 },
      circuit: program,
      calls: ['enablePeerAccess', 'launchSwap', 'copyPeer', 'launchWideGate'],
    },
    'with shards in host memory': {
      options: { qubits: 3, gpuIds: [0, 2], gpuMemory: 2 ** 19, shards: 8 },
      circuit: CIRCUIT,
      calls: ['pin', 'synchronizeEvent', 'launchSwap'],
    },
    'in slices': {
      options: { qubits: 14, gpuIds: [0, 1] },
      circuit: slices.cx(13, 0).h(13).h(12),
      calls: ['launchCopy', 'copyPeer'],
    },
  } as const;

  /** Uses most of the runtime, and gives what it found. */
  const exercise = ({ options, circuit }: (typeof CASES)[keyof typeof CASES]) =>
    withState(StateVector.create(options), async (state) => {
      const { qubits } = options;
      await state.apply(circuit);
      await state.swapIndexBits([[0, qubits - 1]]);
      const amplitudes = await state.toArray({ count: 8 });
      const { bits } = await state.apply(new Circuit(qubits).measure(0, 0), { seed: 1 });
      return [bits, ...amplitudes].join();
    });

  describe.each(Object.entries(CASES))('%s', (_, own) => {
    it.each([
      ['once', (call: number) => call],
      ['from then on', () => Infinity],
    ])(
      '%s, whichever it is, gives an error or the right result, and no leak',
      async (_, lastOf) => {
        useMachine(machine);
        checkingDevice.disturb();
        const expected = await exercise(own);
        const { calls } = checkingDevice.report();
        expect(calls).toEqual(expect.arrayContaining([...own.calls]));
        for (const [call, name] of calls.entries()) {
          if (!IS_THOROUGH && call !== calls.lastIndexOf(name)) continue;
          checkingDevice.install(machine);
          checkingDevice.disturb({ effect: 'fail', first: call, last: lastOf(call) });
          const outcome: unknown = await exercise(own).catch((error: unknown) => error);
          const context = `call ${call}, ${name}`;
          if (outcome instanceof DeviceError || outcome instanceof OutOfMemoryError) {
            expect(outcome.message, context).toContain('the pretend GPU failed');
          } else {
            expect(outcome, context).toEqual(expected);
          }
          expectNoViolationOrLeak(context);
        }
      },
    );
  });
});

describe('the checking device', () => {
  const RACE = 'no event orders two accesses to the same memory';
  const every = (call: string) => ({ effect: 'drop', call, first: 0, last: Infinity }) as const;

  /** The violations of a run whose links have been tested before it is disturbed. */
  async function violationsOf(topology: keyof typeof TOPOLOGIES, disturbance?: Disturbance) {
    useMachine(pretendMachine(2, TOPOLOGIES[topology]));
    await withState(StateVector.create({ qubits: 3, gpus: 2 }), async (state) => {
      await state.apply(CIRCUIT);
      checkingDevice.disturb(disturbance);
      await state.apply(CIRCUIT).catch(() => undefined);
    });
    return checkingDevice.report();
  }

  it('catches a missing peer enable', async () => {
    useMachine(pretendMachine(2, TOPOLOGIES['all linked']));
    checkingDevice.disturb({ effect: 'drop', call: 'enablePeerAccess', first: 1, last: 1 });
    await expect(run(CIRCUIT, { gpus: 2 })).rejects.toThrow(
      "a kernel touches a peer's memory without peer access",
    );
  });

  it.each([0, 1, 2, 3])('catches the removal of wait %i of a direct exchange', async (wait) => {
    const disturbance = { effect: 'drop', call: 'wait', first: wait, last: wait } as const;
    expect((await violationsOf('all linked', disturbance)).violations[0]).toContain(RACE);
  });

  it.each([0, 1, 2, 3])('catches the removal of wait %i around peer copies', async (wait) => {
    const disturbance = { effect: 'drop', call: 'wait', first: wait, last: wait } as const;
    expect((await violationsOf('no peer access', disturbance)).violations[0]).toContain(RACE);
  });

  it('catches events that are not recorded', async () => {
    expect((await violationsOf('all linked', every('record'))).violations[0]).toContain(RACE);
  });

  it('catches a wrong current device', async () => {
    const { violations } = await violationsOf('all linked', every('setDevice'));
    expect(violations[0]).toContain("the stream's device is not the current one");
  });

  it('catches a leak', async () => {
    const disturbance = { effect: 'drop', call: 'free', first: 0, last: 0 } as const;
    expect((await violationsOf('all linked', disturbance)).resources).toBe(1);
  });

  it('finds nothing wrong where nothing is dropped', async () => {
    expect(await violationsOf('all linked')).toMatchObject({ violations: [], resources: 0 });
  });
});

it('frees the buffers of a state that is collected', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  useMachine(pretendMachine(4, TOPOLOGIES['linked pairs']));
  await (async () => {
    const state = await StateVector.create({ qubits: 3, gpus: 4 });
    await state.apply(CIRCUIT);
    collect();
    expect(checkingDevice.report().resources).toBeGreaterThan(0);
    await state.readShard(3);
  })();
  await vi.waitFor(
    () => {
      collect();
      expectNoViolationOrLeak();
    },
    { timeout: 60_000 },
  );
});
