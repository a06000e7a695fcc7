// The planner as a whole: the work that it saves, and the stages that it yields.

import { expect, test } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { range } from '../../src/plan/bits.js';
import { Layout } from '../../src/plan/layout.js';
import { Planner, type PlanOptions } from '../../src/plan/planner.js';
import { ScheduleCache } from '../../src/plan/schedule/cache.js';
import { GPU, awake, gatesOf, layer } from './planning.js';

function plan(circuit: Circuit, layout = awake(circuit.qubits), options: PlanOptions = {}) {
  const planner = new Planner(layout, GPU, 'switch');
  const stages = Array.from(planner.gates(gatesOf(circuit), options), ({ swap, passes }) => ({
    swap,
    // A program's memory is used again for the next.
    passes: Array.from(passes, (pass) =>
      pass.kind === 'pass'
        ? {
            ...pass,
            program: { words: [...pass.program.words], numbers: [...pass.program.numbers] },
          }
        : pass,
    ),
  }));
  return { stages, passes: stages.flatMap(({ passes }) => passes), layout: planner.layout };
}

const mixed = (angle: number) =>
  range(40).reduce(
    (c, i) => c.cx((7 * i) % 30, (7 * i + 11) % 30).rx(angle + i, i % 30),
    layer(30),
  );

test('X, SWAP and diagonal gates need no pass and no exchange, even on global qubits', () => {
  const circuit = new Circuit(20).x(19).swap(0, 18).cz(0, 19).rzz(0.3, 4, 19).t(18);
  expect(plan(circuit, awake(20, 2)).stages).toEqual([{ swap: undefined, passes: [] }]);
});

test('a CX ladder round a Z rotation needs no pass', () => {
  const ladder = range(7).reduce((circuit, q) => circuit.cx(q, q + 1), new Circuit(20));
  expect(plan(ladder.compose(new Circuit(20).rz(0.4, 7)).compose(ladder.inverse())).passes).toEqual(
    [],
  );
});

test('a pass moves nine new qubits, and touches only what is awake', () => {
  const { passes } = plan(layer(31), new Layout(31, 0));
  expect(passes.filter(({ written }) => written === 2 ** 31)).toEqual(passes.slice(-1));
  expect(plan(layer(31)).passes).toHaveLength(3);
});

test('all the global bits of 45 qubits go in one exchange, never with the lowest bits', () => {
  const { stages } = plan(layer(45), awake(45, 9));
  expect(stages.map(({ swap }) => swap?.pairs.length)).toEqual([undefined, 9]);
  expect(Math.min(...stages[1].swap!.pairs.flat())).toBeGreaterThanOrEqual(GPU.lowBits);
});

test('progress rises to 1', () => {
  const shares = plan(mixed(0.5)).passes.map(({ progress }) => progress);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect([shares[0] < 1, shares.at(-1)]).toEqual([true, 1]);
});

test('the layout that a plan starts from is left as it was', () => {
  const layout = awake(30, 2);
  expect(plan(mixed(0.5).x(3).swap(1, 2).t(4), layout).layout).not.toEqual(layout);
  expect(layout).toEqual(awake(30, 2));
});

test('a cached schedule gives the plan that a fresh one does, for other angles too', () => {
  const schedules = new ScheduleCache();
  for (const [angle, globalBits] of [
    [0.5, 2],
    [0.7, 2],
    [0.7, 1],
  ]) {
    const layout = awake(30, globalBits);
    expect(plan(mixed(angle), layout, { schedules })).toEqual(plan(mixed(angle), layout));
  }
});
