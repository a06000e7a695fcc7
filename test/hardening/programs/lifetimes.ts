// States that meet the end of their owner: of a `dispose`, a worker thread or the process.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker, parentPort, threadId } from 'node:worker_threads';
import { Circuit } from '#internal/circuit/circuit.js';
import { devices } from '#internal/devices/devices.js';
import { place } from '#internal/devices/place.js';
import { DisposedError } from '#internal/errors.js';
import { loadAddon } from '#internal/platform/addon.js';
import { run } from '#internal/run/run.js';
import { StateVector } from '#internal/run/state-vector.js';
import { ShardedState } from '#internal/statevec/sharded-state.js';
import { randomUnitary, range } from '../../support/random.js';
import { checkingReport, countThreads, eventually } from './holdings.js';
import { catCircuit, checkCat, runCat } from './known-run.js';
import { readRequest, say } from './request.js';

const { options, qubits, name } = readRequest<{ qubits: number; name: string }>();
const SMALL = 14;

/** Resolves while the devices are at work that never ends. */
async function startEndlessWork(): Promise<void> {
  const state = await StateVector.create({ qubits, ...options });
  const circuit = new Circuit(qubits);
  const matrix = randomUnitary('dense', 4, 1);
  for (const first of range(qubits - 3))
    circuit.unitary(
      matrix,
      range(4).map((at) => first + at),
    );
  await state.apply(circuit);
  void (async () => {
    for (;;) await state.apply(circuit);
  })();
  await sleep(20);
}

function startWorker(name: string): Worker {
  return new Worker(new URL(import.meta.url), { workerData: { options, qubits, name } });
}

/** Not by `once`, which rejects on an error. */
function statusOf(worker: Worker): Promise<number> {
  return new Promise((resolve) => worker.on('exit', resolve));
}

/** `end` starts workers and sees them end. They must leave nothing, and harm no other state. */
async function outlive(end: () => Promise<void>): Promise<void> {
  await runCat(SMALL, 1, options);
  const state = await StateVector.create({ qubits: SMALL, ...options });
  await state.apply(catCircuit(SMALL, 2));
  const [threads, report] = [countThreads(), checkingReport()];
  await end();
  assert.deepEqual(checkingReport(), report);
  await eventually(() => assert(countThreads() <= threads, 'threads are left'));
  checkCat(await state.amplitude(2 ** SMALL - 1), 2);
  await state.dispose();
}

const WORKERS: Record<string, () => Promise<void>> = {
  async runs() {
    for (const angle of [threadId / 4, 2, 3]) await runCat(SMALL, angle, options);
  },
  async works() {
    await startEndlessWork();
    parentPort!.postMessage('at work');
  },
  async exits() {
    await startEndlessWork();
    process.exit(5);
  },
  async throws() {
    await startEndlessWork();
    throw new Error('from the worker');
  },
};

const CASES = {
  async 'many states at once'() {
    const angles = range(48).map((index) => index / 16);
    const states = await Promise.all(
      angles.map(() => StateVector.create({ qubits: SMALL, ...options })),
    );
    await Promise.all(states.map((state, index) => state.apply(catCircuit(SMALL, angles[index]))));
    const overlaps = await Promise.all(
      states.map((state, index) => state.innerProduct(states.at(index - 1)!)),
    );
    // Neighbours overlap by the cosine of half the difference of their angles.
    overlaps.forEach((overlap, index) =>
      checkCat(overlap, Math.PI - angles[index] + angles.at(index - 1)!),
    );
    await Promise.all(states.map((state) => state.dispose()));
  },

  async 'dispose during a run'() {
    const state = await StateVector.create({ qubits, ...options });
    const applied = state.apply(catCircuit(qubits, 1));
    const amplitude = state.amplitude(2 ** qubits - 1);
    const disposed = state.dispose();
    await assert.rejects(state.amplitude(0), DisposedError);
    await Promise.all([applied, disposed]);
    checkCat(await amplitude, 1);
  },

  async 'a state collected while it owes an answer'() {
    const { placement } = await place(qubits, options);
    const answer = ShardedState.allocate(qubits, placement).then(({ native }) => {
      for (let count = 0; count < 50; count++) native.clear(2 ** 13 - 2, 1, Float64Array.of(0));
      return native.read(Float64Array.of(0, 0, 1));
    });
    const collector = setInterval(() => gc!(), 1);
    assert.deepEqual([...(await answer)], [1, 0]);
    clearInterval(collector);
  },

  async 'several workers at once, which load the addon first'() {
    const statuses = await Promise.all(range(3).map(() => statusOf(startWorker('runs'))));
    assert.deepEqual(statuses, [0, 0, 0]);
    await runCat(SMALL, 1, options);
    assert.equal(await statusOf(startWorker('runs')), 0);
  },

  'workers that are terminated, exit and throw during a run': () =>
    outlive(async () => {
      const workers = ['works', 'exits', 'throws'].map(startWorker);
      const [statuses, error] = [Promise.all(workers.map(statusOf)), once(workers[2], 'error')];
      await once(workers[0], 'message');
      await workers[0].terminate();
      assert.deepEqual(await statuses, [1, 5, 1]);
      assert.match(String(await error), /from the worker/);
    }),

  async 'process.exit during a run, and in a worker'() {
    await Promise.all([startEndlessWork(), once(startWorker('works'), 'message')]);
    process.exit(7);
  },

  async 'process.exit while the devices start'() {
    loadAddon();
    void devices({ bandwidth: true });
    void run(catCircuit(qubits, 1), options);
    await sleep(10);
    process.exit(7);
  },

  async 'an uncaught exception during a run'() {
    await startEndlessWork();
    setImmediate(() => assert.fail('on purpose'));
    await sleep(1e9);
  },

  async 'SIGTERM during a run'() {
    await startEndlessWork();
    process.kill(process.pid, 'SIGTERM');
    await sleep(1e9);
  },

  async 'the end of the program during a run that nothing awaits'() {
    const state = await StateVector.create({ qubits, ...options });
    void state.apply(catCircuit(qubits, 1));
    void state.amplitude(2 ** qubits - 1).then((amplitude) => {
      checkCat(amplitude, 1);
      say('done');
      // This queues a command that no promise waits for, and the state is never disposed.
      return state.reset();
    });
    return 'still running';
  },
};

export type LifetimeCase = keyof typeof CASES;

if (name in WORKERS) await WORKERS[name]();
else say((await CASES[name as LifetimeCase]()) ?? 'done');
