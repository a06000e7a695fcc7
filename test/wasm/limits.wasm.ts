// What is particular to WebAssembly: its memory, its workers and its clock.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Monitor } from '../../src/control/monitor.js';
import { Timeline } from '../../src/control/timeline.js';
import { Circuit, OutOfMemoryError, StateVector, run, type Gate } from '../../src/index.js';
import { LIBRARY_CONTEXT } from '../../src/methods/context.js';
import {
  engineFor,
  hostFor,
  monotonicMs,
  surveyHost,
  wasmSystem,
} from '../../src/platform/index.js';
import { seedFor } from '../conformance/settings.js';
import { expectDone, runProgram } from '../hardening/programs.js';
import { runNode } from '../support/processes.js';
import { withState } from '../support/with-state.js';

const WASM = { backend: 'wasm' } as const;
const freeBytes = () => hostFor('wasm', { ...surveyHost(), freeBytes: Infinity }).freeBytes;

function ghz(qubits: number): Circuit {
  const circuit = new Circuit(qubits).h(0);
  for (let qubit = 1; qubit < qubits; qubit++) circuit.cx(qubit - 1, qubit);
  return circuit;
}

describe('memory', () => {
  it('refuses a state past its limit, and names what would fit', async () => {
    const refusal = StateVector.create({ qubits: 29, ...WASM });
    await expect(refusal).rejects.toThrow(OutOfMemoryError);
    await expect(refusal).rejects.toThrow(/need 8 GiB; .* free.\n {2}At most 2\d qubits would fit/);
  });

  it.runIf(freeBytes() > 2.9 * 2 ** 30 && surveyHost().freeBytes > 6 * 2 ** 30)(
    'works at addresses past 2 GiB, and gives their room back',
    async () => {
      const before = freeBytes();
      await withState(StateVector.create({ qubits: 27, ...WASM }), async (low) => {
        expect(freeBytes()).toBe(before - 2 ** 31);
        await expect(StateVector.create({ qubits: 27, ...WASM })).rejects.toThrow(
          /WebAssembly's memory has .* beside states/,
        );
        await low.apply(new Circuit(27).x(26).h(0));
        expect((await low.amplitude(2 ** 26 + 1)).re).toBeCloseTo(Math.SQRT1_2, 14);
        const values = Float64Array.from({ length: 2 ** 23 }, (_, at) => Math.sin(at));
        await withState(StateVector.fromArray(values, WASM), async (high) => {
          await high.apply(new Circuit(22).x(21));
          const moved = await high.toArray();
          expect(moved.every((value, at) => value === values[at ^ (2 ** 22)])).toBe(true);
        });
      });
      expect(freeBytes()).toBe(before);
      await (await StateVector.create({ qubits: 28, precision: 'f32', ...WASM })).dispose();
    },
  );

  it('has dropped states collected before it runs out', async () => {
    const program = `import { StateVector } from 'qsim';
      for (let turn = 0; turn < 60; turn++) await StateVector.create({ qubits: 23, backend: 'wasm' });`;
    expect(await runNode(['--input-type=module', '-e', program])).toMatchObject({
      status: 0,
      stderr: '',
    });
  });

  it('keeps no copy of the arrays that pass through it', () => {
    // Together they are more than its memory, and no finalizer can run between them.
    for (let turn = 1; turn <= 70; turn++) {
      const matrix = new Float64Array(2 * 2048 ** 2).fill(turn, 0, 1);
      expect(Math.max(...engineFor('wasm').eigenvalues.ofTridiagonal(matrix))).toBe(turn);
    }
  });
});

describe('workers', () => {
  it('are shared by all states', async () => {
    const started = vi.spyOn(wasmSystem(), 'startWorker');
    const options = { qubits: 18, threads: 4, ...WASM };
    const states = await Promise.all(Array.from({ length: 40 }, () => StateVector.create(options)));
    await Promise.all(states.map((state) => state.apply(ghz(18))));
    for (const state of states) {
      expect((await state.amplitude(2 ** 18 - 1)).re).toBeCloseTo(Math.SQRT1_2, 14);
      await state.dispose();
    }
    expect(started.mock.calls.length).toBeLessThanOrEqual(8 + 3);
  });

  it('serve one state while another has a long command', async () => {
    const engine = engineFor('wasm');
    const spec = {
      precision: 'f64',
      instructionSet: 'portable',
      threads: 1,
      localBits: 24,
      ...WASM,
    } as const;
    const busy = new engine.NativeState({ ...spec, devices: Float64Array.of(0) });
    // A matrix on ten qubits, which takes minutes.
    const targets = Float64Array.from({ length: 10 }, (_, at) => at);
    busy.applyWideGate(
      targets,
      new Float64Array(2 ** 21),
      2 ** 24 - 2 ** 10,
      0,
      Float64Array.of(0),
    );
    const finished = busy.synchronize();
    const { counts } = await run(new Circuit(18).x(17).measureAll(), {
      shards: 2,
      shots: 3,
      ...WASM,
    });
    expect(counts).toEqual({ ['1'.padEnd(18, '0')]: 3 });
    busy.abandon();
    await expect(finished).rejects.toMatchObject({ code: 'abandoned' });
    await busy.dispose();
  });

  it('are limited', async () => {
    await expect(run(ghz(2), { threads: 65, ...WASM })).rejects.toThrow('at most 64 threads');
  });

  it('stop a long run, and go on to the next', async () => {
    const circuit = new Circuit(22);
    for (let at = 0; at < 100_000; at++) circuit.rx(at, at % 22).cz(at % 22, (at + 1) % 22);
    const stop = new AbortController();
    const onProgress = () => stop.abort(new Error('enough'));
    await expect(
      run(circuit, { amplitudes: [0], signal: stop.signal, onProgress, ...WASM }),
    ).rejects.toThrow('enough');
    const { counts } = await run(new Circuit(20).x(19).measureAll(), {
      shards: 2,
      shots: 3,
      ...WASM,
    });
    expect(counts).toEqual({ ['1'.padEnd(20, '0')]: 3 });
  });

  it.each([
    ['the main thread', (program: string) => program],
    [
      'a worker',
      (program: string) =>
        `import { Worker } from 'node:worker_threads'; new Worker(${JSON.stringify(program)}, { eval: true });`,
    ],
  ])('let %s end with a live state, and leave its globals alone', async (_, wrap) => {
    const program = `import { Circuit, StateVector } from 'qsim';
      const state = await StateVector.create({ qubits: 20, backend: 'wasm', threads: 3 });
      await state.apply(new Circuit(20).x(1));
      console.log((await state.amplitude(2)).re + typeof Worker + typeof self);`;
    expect(await runNode(['--input-type=module', '-e', wrap(program)])).toEqual({
      status: 0,
      stdout: '1undefinedundefined\n',
      stderr: '',
    });
  });
});

it("outlives a call from a thread that is noticed only after the work's end", async () => {
  const program = `import { setTimeout } from 'node:timers/promises';
    import { StateVector } from 'qsim';
    const { waitAsync } = Atomics;
    let mailbox;
    Atomics.waitAsync = (...words) => waitAsync(...(mailbox = words));
    for (let turn = 0; turn < 2; turn++) {
      await (await StateVector.create({ qubits: 3, backend: 'wasm' })).dispose();
      await setTimeout(100);
      console.log(Atomics.notify(mailbox[0], mailbox[1]));
      await setTimeout(100);
    }`;
  const { status, stdout } = await runNode(['--input-type=module', '-e', program]);
  expect({ status, stdout }).toEqual({ status: 0, stdout: '1\n1\n' });
});

it("times its passes on the caller's clock", async () => {
  const start = monotonicMs();
  const timeline = new Timeline();
  const state = await LIBRARY_CONTEXT.allocate(18, WASM, new Monitor({}, timeline));
  await state.apply(ghz(18).instructions as Gate[]);
  await state.dispose();
  expect(timeline.spans).not.toEqual([]);
  // The threads' clocks are set from the time of day, so they may differ a little.
  for (const { startMs, endMs } of timeline.spans) {
    expect(startMs).toBeGreaterThan(-1000);
    expect(endMs).toBeLessThan(monotonicMs() - start + 1000);
  }
});

it('shares checkpoints and inner products with the native addon', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'qsim-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'state.qsim');
  await run(ghz(16).t(3), { save: path, ...WASM });
  await withState(StateVector.load(path, { backend: 'cpu' }), (native) =>
    withState(StateVector.load(path, WASM), async (own) => {
      expect([native.backend, own.backend]).toEqual(['cpu', 'wasm']);
      expect((await native.amplitude(2 ** 16 - 1)).im).toBeCloseTo(0.5, 14);
      expect((await own.innerProduct(native)).re).toBeCloseTo(1, 14);
    }),
  );
});

it('runs a repeated circuit where it is asked to each time', async () => {
  const circuit = ghz(3).rx(0.3, 1);
  const asked = ['cpu', 'cpu', 'cpu', 'wasm', 'wasm', 'wasm', 'auto'] as const;
  const ran = [];
  for (const backend of asked) ran.push((await run(circuit, { backend, amplitudes: [0] })).backend);
  expect(ran).toEqual([...asked.slice(0, -1), 'cpu']);
});

it('gives only its own errors for wrong arguments to the library', async () => {
  const setting = { options: { shards: 2, threads: 3, ...WASM } };
  expectDone(await runProgram('fuzz-library', setting, { seed: seedFor('wasm'), runs: 300 }));
});
