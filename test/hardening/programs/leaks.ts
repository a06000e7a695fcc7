// Repeats the life of a state many times, and compares what the process holds before and after.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Circuit } from '#internal/circuit/circuit.js';
import { devices } from '#internal/devices/devices.js';
import { QsimError } from '#internal/errors.js';
import { run } from '#internal/run/run.js';
import { StateVector } from '#internal/run/state-vector.js';
import { range } from '../../support/random.js';
import { checkingReport, countThreads, eventually } from './holdings.js';
import { catCircuit, checkCat, runCat } from './known-run.js';
import { readRequest, say } from './request.js';

const { options, name, cycles, checkingAddon } = readRequest<{
  name: LeakCase;
  cycles: number;
  checkingAddon: string;
}>();
const checking = createRequire(import.meta.url)(checkingAddon) as { mallocBytes(): number };

const QUBITS = 14;
const AT_ONCE = 4;
const MOST_ROUNDS = 4;
/** Far more than can run before the abort. */
const SHOTS = 200_000;
const MIB = 2 ** 20;
/** The growth that the JavaScript engine's own compiling and caching may account for. */
const ALLOWANCES = {
  residentBytes: 24 * MIB,
  mallocBytes: MIB,
  heapBytes: MIB,
  gpuBytes: 16 * MIB,
  mappings: 150,
  threads: 0,
  files: 0,
  pretendGpuResources: 0,
};

async function measure(): Promise<typeof ALLOWANCES> {
  const { devices: all } = await devices();
  const gpus = all.filter(({ device }) => device !== 'cpu');
  const { rss, heapUsed } = process.memoryUsage();
  const { resources, violations } = checkingReport();
  assert.deepEqual(violations, []);
  return {
    residentBytes: rss,
    mallocBytes: checking.mallocBytes(),
    heapBytes: heapUsed,
    gpuBytes: gpus.reduce((sum, gpu) => sum + gpu.totalBytes - gpu.freeBytes, 0),
    mappings: readFileSync('/proc/self/maps', 'utf8').split('\n').length,
    threads: countThreads(),
    files: readdirSync('/proc/self/fd').length,
    pretendGpuResources: resources,
  };
}

const newState = () => StateVector.create({ qubits: QUBITS, ...options });
const kept: StateVector[] = [];

const CYCLES = {
  async 'created, run and disposed'(cycle: number) {
    const angle = (cycle % 100) / 32;
    if (cycle % 2 === 0) return runCat(QUBITS, angle, options);
    const state = await newState();
    await state.apply(catCircuit(QUBITS, angle));
    checkCat(await state.amplitude(2 ** QUBITS - 1), angle);
    await state.dispose();
  },

  async 'dropped without dispose'(cycle: number) {
    await (await newState()).apply(catCircuit(QUBITS, 1));
    if (cycle % 50 === 0) gc!();
  },

  async 'of runs that fail or are aborted'(cycle: number) {
    const circuit = new Circuit(QUBITS);
    for (const qubit of range(QUBITS)) circuit.h(qubit).measure(qubit, qubit).h(qubit);
    if (cycle % 2 === 0) {
      // Only as it runs does it turn out that the shots branch, and so have no one state.
      return assert.rejects(run(circuit, { ...options, amplitudes: [0] }), QsimError);
    }
    const signal = AbortSignal.timeout(cycle % 7);
    const aborted = run(circuit, { ...options, signal, shots: SHOTS });
    return assert.rejects(aborted, { name: 'TimeoutError' });
  },

  /** It leaks, and so shows that a leak is seen. */
  async 'kept alive'() {
    kept.push(await newState());
  },
};

export type LeakCase = keyof typeof CYCLES;

async function repeat(count: number): Promise<void> {
  let next = 0;
  const takeTurns = async () => {
    while (next < count) await CYCLES[name](next++);
  };
  await Promise.all(range(AT_ONCE).map(takeTurns));
}

/** What is held once no thread is still ending. */
async function measureAtRest(): Promise<typeof ALLOWANCES> {
  const latest: number[] = [];
  await eventually(() => {
    latest.push(countThreads());
    assert(latest.length >= 5 && new Set(latest.slice(-5)).size === 1);
  });
  return measure();
}

/**
 * The measures that grow too much in every round. A leak does; the pools of malloc and of the GPU's
 * driver grow only when more states than ever happen to be alive at once.
 */
async function findLeaks(): Promise<string[]> {
  let suspects = Object.keys(ALLOWANCES) as (keyof typeof ALLOWANCES)[];
  let before = await measureAtRest();
  for (let round = 0; round < MOST_ROUNDS && suspects.length > 0; round++) {
    await repeat(cycles);
    const after = await measureAtRest();
    const growth = Object.fromEntries(suspects.map((name) => [name, after[name] - before[name]]));
    say(JSON.stringify(growth));
    suspects = suspects.filter((name) => growth[name] > ALLOWANCES[name]);
    before = after;
  }
  return suspects;
}

// While one state lives, CUDA keeps the block that small allocations come from, which is faster.
const resident = await newState();
await repeat(Math.ceil(cycles / 5));
const leaks = await findLeaks();
assert(leaks.length === 0, `leaked: ${leaks.join(' ')}`);
await resident.dispose();
say('done');
