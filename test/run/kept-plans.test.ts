import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import type { Gate } from '../../src/circuit/gates.js';
import type { ComputedGate } from '../../src/circuit/instruction.js';
import { Circuit, run, type RunOptions, type RunResult } from '../../src/index.js';
import { Batch } from '../../src/methods/batch/batch.js';
import { LIBRARY_CONTEXT } from '../../src/methods/context.js';
import { buildCircuit } from '../support/build-circuit.js';
import { ordinaryAngle } from '../support/circuit-families.js';
import { cases, circuitOf } from '../support/variational-cases.js';

afterEach(() => vi.restoreAllMocks());

const timeless = (result: RunResult) => ({ ...result, timings: undefined });

/** Runs them in turn, and expects each to give, bit for bit, what it gives where no plan is kept. */
async function expectAsIfFirst(runs: readonly (readonly [Circuit, RunOptions])[]): Promise<number> {
  const alone = [];
  for (const [circuit, options] of runs) {
    LIBRARY_CONTEXT.plans.clear();
    alone.push(timeless(await run(circuit, options)));
  }
  LIBRARY_CONTEXT.plans.clear();
  const planned = vi.spyOn(Batch.prototype, 'answer');
  for (const [at, [circuit, options]] of runs.entries())
    expect(timeless(await run(circuit, options))).toEqual(alone[at]);
  const { length } = planned.mock.calls;
  planned.mockRestore();
  return length;
}

it('gives a circuit with other angles, outputs or seeds what planning it would', async () => {
  const angle = fc.oneof(ordinaryAngle, fc.constantFrom(0, Math.PI / 2, -Math.PI / 2, Math.PI));
  const variants = fc.array(fc.array(angle, { minLength: 5, maxLength: 5 }), { minLength: 5 });
  let [total, planned] = [0, 0];
  await fc.assert(
    fc.asyncProperty(cases(3, 7), variants, async (test, all) => {
      const circuits = all.map((angles) =>
        buildCircuit(
          test.qubits,
          test.steps.map((step, place) =>
            step.gate === 'unitary'
              ? step
              : { ...step, angles: step.angles.map((_, at) => angles[(place + at) % 5]) },
          ),
        ),
      );
      const outputs: RunOptions[] = [
        { observable: test.observables[0] },
        { observable: test.observables[1] },
        { shots: 50 },
        { amplitudes: [0, 3], probabilities: test.someQubits, precision: 'f32' },
      ];
      const runs = outputs.flatMap((options) =>
        circuits.map((circuit, seed) => [circuit, { ...options, seed }] as const),
      );
      const open = circuitOf(test);
      for (const params of [...test.points, ...test.points])
        runs.push([open, { observable: test.observables[0], gradient: true, params, seed: 1 }]);
      total += runs.length;
      planned += await expectAsIfFirst(runs);
    }),
    { seed: 3, numRuns: 40 },
  );
  expect(planned).toBeLessThan(0.8 * total);
});

it('stops planning circuits that differ only in their angles', async () => {
  const runs = [0.3, 0.7, 0, 1.1].map(
    (angle) =>
      [new Circuit(2).u(angle, 1, 2, 0).crx(2 * angle, 0, 1), { observable: 'Z1' }] as const,
  );
  expect(await expectAsIfFirst(runs)).toBe(2);
});

it('minds the quarter turns round a ladder', async () => {
  const ladder = (before: number, after: number) =>
    new Circuit(2).h(1).rx(before, 0).cx(0, 1).rz(0.4, 1).cx(0, 1).rx(after, 0);
  const quarter = Math.PI / 2;
  const circuits = [
    ladder(quarter, -quarter),
    ladder(quarter, -quarter),
    ladder(0.3, 0.5),
    ladder(quarter, quarter),
  ];
  await expectAsIfFirst(circuits.map((circuit) => [circuit, { amplitudes: [0, 1, 2, 3] }]));
});

it('tells apart the places of a part that was appended twice', async () => {
  const part = new Circuit(1).ry(0.3, 0);
  const twice = new Circuit(1).append(part).append(part);
  const circuits = [twice, twice, new Circuit(1).ry(0.1, 0).ry(0.9, 0)];
  await expectAsIfFirst(circuits.map((circuit) => [circuit, { observable: 'Z0' }]));
});

it('reports a bad value as planning does', async () => {
  const circuit = new Circuit(1).rx('log(a)', 0);
  for (const a of [1, 2, 3]) await run(circuit, { observable: 'Z0', params: { a } });
  await expect(run(circuit, { observable: 'Z0', params: { a: -1 } })).rejects.toThrow(
    /where a is -1/,
  );
});

it('notices a change to the very objects of a circuit', async () => {
  const circuit = new Circuit(2)
    .ry('2 * a', 0)
    .ry(0.5, 0)
    .unitary(
      [
        [0, 1],
        [1, 0],
      ],
      [1],
    );
  const energy = async () =>
    (await run(circuit, { observable: 'Z0 + 2 Z1', params: { a: 0.25 } })).expectation;
  const [open, fixed, matrix] = circuit.instructions as [ComputedGate, Gate, Gate];
  const changes: [() => unknown, number][] = [
    [() => {}, Math.cos(1) - 2],
    [() => Object.assign(fixed.params, [1]), Math.cos(1.5) - 2],
    [() => Object.assign(open.params[0], { operator: '+' }), Math.cos(3.25) - 2],
    [() => matrix.matrix!.set([1, 0, 0, 0, 0, 0, 1, 0]), Math.cos(3.25) + 2],
  ];
  for (const [change, value] of changes) {
    change();
    for (let turn = 0; turn < 3; turn++) expect(await energy()).toBeCloseTo(value, 14);
  }
});
