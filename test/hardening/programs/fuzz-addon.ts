// Calls all that the addon has with arguments that were recorded from real runs, and then changed.

import assert from 'node:assert/strict';
import { chooseInstructionSet, loadAddon } from '#internal/platform/addon.js';
import type { NativeProgram, NativeTask } from '#internal/platform/native-batch.js';
import type { NativeState, NativeStateSpec } from '#internal/platform/native.js';
import { runBatches, runEveryKernel } from './every-kernel.js';
import { callablesOf, fuzz, type Example, type FuzzRequest } from './fuzz.js';
import { checkingReport } from './holdings.js';
import { readRequest, say } from './request.js';
import { CallersError, WRONG_VALUES } from './wrong-values.js';

interface Recorded extends Example {
  /** Of the state on which a method was called. */
  readonly spec?: NativeStateSpec;
  /** For a batch program: a task that it was given. */
  readonly task?: NativeTask;
}

const { options, ...request } = readRequest<FuzzRequest>();
const addon = loadAddon();
const { NativeState: State } = addon;
const CONTROLS = ['install', 'disturb', 'report', 'commitFault', 'mallocBytes'];
const callables = callablesOf(addon).filter(({ name }) => !CONTROLS.includes(name));

/** The first few calls of each method. */
async function record(): Promise<Recorded[]> {
  const calls = new Map<string, Recorded[]>();
  const methods = callables.filter(({ methodOf }) => methodOf === State);
  addon.NativeState = function (spec: NativeStateSpec) {
    const state = new State(spec);
    for (const callable of methods) {
      const value = (...values: unknown[]) => {
        const copies = values.map((each) => (each instanceof State ? each : structuredClone(each)));
        const earlier = calls.get(callable.name) ?? [];
        calls.set(callable.name, [...earlier, { callable, values: copies, spec }]);
        return callable.call(state, values);
      };
      Object.defineProperty(state, callable.name.split('#')[1], { value });
    }
    return state;
  } as never;
  await runEveryKernel(15, 4, options);
  addon.NativeState = State;
  const passes = calls.get('NativeState#runPass')!;
  const real = passes.filter(({ values }) => (values[0] as Uint32Array)[1] === 1);
  return [...calls.values()]
    .flatMap((list) => list.slice(0, list === passes ? 24 : 4))
    .concat(real.slice(0, 6));
}

/** Each batch program with its first task. */
async function recordBatches(): Promise<Recorded[]> {
  const { batch } = addon;
  const [compile, Runner] = [batch.compile.bind(batch), batch.Runner];
  const named = (name: string) => callables.find((callable) => callable.name === `batch.${name}`)!;
  const [sources, calls] = [new Map<unknown, unknown[]>(), [] as Recorded[]];
  batch.compile = (...values) => {
    const program = compile(...values);
    sources.set(program.handle, values);
    return program;
  };
  batch.Runner = function (spec: typeof RUNNER) {
    const runner = new Runner(spec);
    const run = runner.run.bind(runner);
    const value = (tasks: NativeTask[]) => {
      const [[task], values] = [tasks, sources.get(tasks[0].program)];
      if (values && sources.delete(task.program)) {
        calls.push(
          { callable: named('compile'), values, task },
          { callable: named('Runner#run'), values: [[task]] },
        );
      }
      return run(tasks);
    };
    return Object.defineProperty(runner, 'run', { value });
  } as never;
  await runBatches(options);
  Object.assign(batch, { compile, Runner });
  return calls;
}

const RUNNER = {
  backend: options.backend as 'cpu' | 'cuda',
  precision: 'f64' as const,
  instructionSet: chooseInstructionSet(),
  device: 0,
  threads: 2,
  memoryBytes: 2 ** 24,
};
const recorded = [...(await record()), ...(await recordBatches())];
const spec = { ...recorded[0].spec!, instructionSet: chooseInstructionSet() };
const sharing = { channel: 1, owners: spec.devices, hosts: spec.devices, route: 'staged' };
const WRITTEN: Record<string, unknown[][]> = {
  'new NativeState': [[spec], [{ ...spec, sharing }]],
  tileShape: [[spec]],
  connectGpus: [[Float64Array.of(0, 1)]],
  measureCopy: [[0, -1, 1024]],
  'new batch.Runner': [[RUNNER]],
  'batch.runAtOnce': [[recorded.at(-1)!.values[0], RUNNER]],
  'batch.copyFinite': [
    [Float64Array.of(1, 2), 2],
    [new Float64Array(2 ** 14), 2],
  ],
  'eigenvalues.reduceRows': [[new Float64Array(32).fill(0.1), 3, 2]],
  'eigenvalues.ofTridiagonal': [[new Float64Array(32).fill(0.1)]],
  'random.binomial': [[1000, 0.3, 1, 2, 3]],
  'random.readoutCandidates': [[1, 2, 100, 0.1]],
};
const examples = callables.flatMap((callable): Recorded[] => {
  const found = recorded.filter((call) => call.callable === callable);
  const lists = WRITTEN[callable.name] ?? [[1, 'text', 'text'], ['text']];
  return found.length > 0 ? found : lists.map((values) => ({ callable, values, spec }));
});
for (const name of [
  'runPass',
  'applyWideGate',
  'transfer',
  'clear',
  'copyOut',
  'copyBack',
  'weigh',
].concat([
  'sample',
  'listLikely',
  'runPaulis',
  'overlap',
  'traceOut',
  'read',
  'write',
  'readOwn',
])) {
  assert(
    recorded.some(({ callable }) => callable.name === `NativeState#${name}`),
    `no ${name}`,
  );
}

/** A state of length 1, with its first copy made. */
async function newState(spec: NativeStateSpec): Promise<NativeState> {
  const state = new State(spec);
  const size = 2 ** spec.localBits;
  const values = new (spec.precision === 'f32' ? Float32Array : Float64Array)(2 * size);
  values.fill((2 * size * spec.devices.length) ** -0.5);
  for (const shard of spec.devices.keys()) state.write(shard, 0, values);
  await state.copyOut(0, size - 1, Float64Array.from(spec.devices.keys()));
  return state;
}

function checkFailure(error: unknown): void {
  const isOurs = error instanceof Error && 'code' in error && CODES.includes(String(error.code));
  const isWrongThis = error instanceof TypeError && error.message === 'Illegal invocation';
  if (!isOurs && !isWrongThis && !(error instanceof CallersError)) throw error;
}

const CODES = ['bad-command', 'out-of-memory', 'device', 'abandoned', 'absent'];
const disposed = new State(spec);
await disposed.dispose();
const wrongValues = {
  ...WRONG_VALUES,
  'a disposed state': () => disposed,
  'a false state': () => Object.create(State.prototype as object) as unknown,
  'an heir of a state': () => Object.create(disposed) as unknown,
};

let violationsSeen = 0;
await fuzz(examples, { ...request, wrongValues, isFickle: true }, async (wrong) => {
  const { callable, spec, values: right } = wrong.example;
  const states = callable.methodOf === State ? [await newState(spec!)] : [];
  const runners = callable.name.includes('batch.') ? [new addon.batch.Runner(RUNNER)] : [];
  if (right[0] instanceof State && wrong.values[0] === right[0]) {
    states.push((wrong.values[0] = await newState(spec!)));
  }
  try {
    const self = wrong.makeWrongThis ? wrong.makeWrongThis() : (states[0] ?? runners[0]);
    const result = await callable.call(self, wrong.values);
    if (result instanceof State) states.push(result);
    if (result instanceof addon.batch.Runner) runners.push(result);
    // A program that the compiler accepts must stay within its memory.
    const { task } = wrong.example;
    if (task) await runners[0].run([{ ...task, program: (result as NativeProgram).handle }]);
    for (const state of states) await state.synchronize();
  } catch (error) {
    checkFailure(error);
  } finally {
    for (const state of [...states, ...runners])
      await (async () => state.dispose())().catch(checkFailure);
  }
  const { violations, resources } = checkingReport();
  // A real driver refuses a GPU that is not there, too.
  const real = violations
    .slice(violationsSeen)
    .filter((text) => !/no such GPU|two GPUs/.test(text));
  violationsSeen = violations.length;
  assert.deepEqual({ violations: real, resources }, { violations: [], resources: 0 });
});
say('done');
