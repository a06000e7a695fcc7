// Calls all that the package exports with wrong arguments. Each function is first offered lists of
// plausible ones, and those that it accepts are then changed, so a new export needs nothing here.

import assert from 'node:assert';
import * as qsim from 'qsim';
import { Circuit, QsimError, StateVector } from 'qsim';
import { callablesOf, fuzz, type Callable, type Example, type FuzzRequest } from './fuzz.js';
import { copyContainers } from './mutations.js';
import { readRequest, say } from './request.js';
import { CallersError, WRONG_VALUES } from './wrong-values.js';

const { options, ...request } = readRequest<FuzzRequest>();

const newCircuit = () => new Circuit(3).addRegister('c', 2).h(0).cx(0, 1).ry(0.3, 2);
const newState = () => StateVector.create({ qubits: 3, ...options });
const circuit = newCircuit();
const open = newCircuit().rx('theta', 1);
const params = { theta: 0.5 };
const [otherState, disposedState] = [await newState(), await newState()];
await disposedState.dispose();
await otherState.save('saved');

const controls = { controls: [2], openControls: [] };
// prettier-ignore
const flip = [[0, [1, 0]], [{ re: 1, im: 0 }, 0]];
// prettier-ignore
const observable = [['IZZ', 0.5], ['XY', [0, 1], { re: 1, im: 0 }]];
const noise = {
  version: 1,
  gates: [
    { after: ['cx'], qubits: [[0, 1]], channel: 'depolarizing', p: 0.1 },
    { after: ['h'], channel: 'pauli', probabilities: { X: 0.1, I: 0.9 } },
    { after: ['h'], channel: 'thermal-relaxation', t1: 9, t2: 8, time: 1, excitedPopulation: 0.1 },
    { after: ['ry'], channel: 'kraus', operators: [flip] },
  ],
  readout: [{ zeroToOne: 0.1, oneToZero: 0.1, qubits: [0, [1]] }],
};
const program = 'include "stdgates.inc"; input float theta; qubit[2] q; rx(theta) q[0];';

// prettier-ignore
const PLAUSIBLE: unknown[][] = [
  [], [1], [1, 0], [0, 1, 2], [0.5, 1], ['2 * theta', 0, 1], [0.5, 0.5, 1], [0.5, 0.5, 0, 1],
  [0.5, 0.5, 0.5, 1], [0.5, 0.5, 0.5, 0.5, 0, 1], [1, controls], [0, 1, controls],
  [[0, 1]], [[0], 1], [0.5, [0], 1], [flip, [0]], [0.5, 'X0 Y1'], ['d', 2],
  [0.5, observable, { steps: 2, order: 2 }], ['c', 1n, circuit, (then: Circuit) => then.x(0)],
  [circuit], [circuit, [2, 0, 1]], [otherState], ['saved'], [observable], [['Z0 - X1', observable]],
  [[[0, 2]], { mask: [[1, 1]] }], [{ start: 1n, count: 2 }], [{ qubits: 3, ...options }],
  [[1, 0, 0, 0, 0, 0, 0, 0], options], [Float64Array.of(1, 0, 0, 1, 0, 0, 0, 0), options],
  [program, { params, file: 'a.qasm' }], [open, { params, seed: 1 }],
  [open, [params, params], { ...options, observable, gradient: true }],
  [open, { ...options, params, amplitudes: [1, 2n], probabilities: [0, 2], mostLikely: 2 }],
  [circuit, { ...options, load: 'saved', save: 'result', signal: new AbortController().signal }],
  [open, { names: ['theta'], values: Float64Array.of(1, 2) }, { ...options, observable, gradient: ['theta'], weights: [1, 2], states: true }],
  [circuit, { ...options, method: 'density-matrix', densityMatrix: [1], entropy: [0, 2], memory: true, shots: 5 }],
  [circuit, { ...options, observable, estimate: true, noise: { errors: [
    { type: 'qerror', operations: ['h'], instructions: [[{ name: 'kraus', qubits: [0], params: [[[0, 1], [1, 0]]] }], [{ name: 'reset', qubits: [0] }]], probabilities: [0.5, 0.5] },
    { type: 'plerror', operations: ['cx'], gate_qubits: [[0, 1]], instructions: [[{ name: 'pauli', qubits: [0, 1], params: ['XZ'] }]], rates: [0.1] },
    { type: 'roerror', operations: ['measure'], probabilities: [[0.9, 0.1], [0, 1]] },
  ] } }],
  [[0, [0, 1]], [1]], [[1, [0, 1]], [1]], ['label', { observable, entropy: [0] }],
  [[circuit, open], { ...options, params }],
  [circuit, { shots: 4, noise }], [circuit, { gpuIds: [0, 1] }],
];

const wrongValues = {
  ...WRONG_VALUES,
  'a circuit': newCircuit,
  'a circuit of 60 qubits': () => new Circuit(60).h(59),
  'a false circuit': () => Object.create(Circuit.prototype) as unknown,
  'a proxy of a circuit': () => new Proxy(circuit, {}),
  'a state': () => otherState,
  'a false state': () => Object.create(StateVector.prototype) as unknown,
  'a disposed state': () => disposedState,
  'a signal that has fired': () => AbortSignal.abort(new CallersError()),
};

/** Calls it on a new instance. What it then holds, or has made, must still run. */
async function call(callable: Callable, values: unknown[], makeThis?: () => unknown) {
  const makers = new Map<unknown, () => unknown>([
    [Circuit, newCircuit],
    [StateVector, newState],
  ]);
  const own = await makers.get(callable.methodOf)?.();
  const self = makeThis ? makeThis() : own;
  try {
    // The states that all cases share must outlive each.
    const result = await callable.call(self === otherState ? own : self, values);
    if (result instanceof StateVector) await result.dispose();
    if (result === own && own instanceof Circuit) qsim.toQasm(own);
  } finally {
    if (own instanceof StateVector) await own.dispose();
  }
}

function failureOf(callable: Callable, values: unknown[]): Promise<Error | undefined> {
  return call(callable, copyContainers(values)).then(
    () => undefined,
    (error: Error) => error,
  );
}

/** The list with every option that the function knows of, which it names when given another. */
async function withAllOptions(callable: Callable, values: unknown[]): Promise<unknown[][]> {
  const failure = await failureOf(callable, [...values, { unknown: 0 }]);
  const names = /options are ([\w, ]+)/.exec(failure?.message ?? '')?.[1].split(/, | and /);
  return names ? [[...values, Object.fromEntries(names.map((name) => [name, undefined]))]] : [];
}

async function examplesOf(callable: Callable): Promise<Example[]> {
  if (isError(callable)) return [{ callable, values: ['text', { cause: 1, file: 'a', line: 1 }] }];
  const accepted: unknown[][] = [];
  for (const values of PLAUSIBLE) {
    say(`${callable.name}, with plausible arguments ${PLAUSIBLE.indexOf(values)}`);
    if (await failureOf(callable, values)) continue;
    const usesLast = await failureOf(callable, [...values.slice(0, -1), Symbol()]);
    if (usesLast) accepted.push(values);
  }
  // There are many gates, and all are checked alike.
  const isGate = callable.methodOf === Circuit && accepted.length > 2;
  const [first = [], ...others] = isGate ? [accepted[0], accepted.at(-1)!] : accepted;
  const lists = [first, ...others, ...(await withAllOptions(callable, first))];
  return lists.map((values) => ({ callable, values }));
}

function isError({ name }: Callable): boolean {
  return /^new \w*Error$/.test(name);
}

function isHuge(value: unknown): boolean {
  try {
    return typeof value === 'object' && (value as unknown[]).length > 1e6;
  } catch {
    return false;
  }
}

const examples: Example[] = [];
for (const callable of callablesOf(qsim)) examples.push(...(await examplesOf(callable)));
assert(
  examples.some(({ callable }) => callable.name === 'Circuit#cx'),
  'inherited methods count',
);

await fuzz(examples, { ...request, wrongValues, isFickle: false }, async (wrong) => {
  const { callable } = wrong.example;
  // As Error itself does, it would spend minutes turning a huge array into text.
  if (isError(callable) && wrong.values.some(isHuge)) return;
  await call(callable, wrong.values, wrong.makeWrongThis).catch((error: unknown) => {
    if (error instanceof QsimError || error instanceof CallersError) return;
    // There the language itself refuses, as it does for its own classes.
    if (isError(callable) || (wrong.makeWrongThis && error instanceof TypeError)) return;
    throw error;
  });
});
await otherState.dispose();
say('done');
