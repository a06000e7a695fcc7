// Scheduling, binding and exchanges, on operations that have been lowered.

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { Binder } from '../../src/plan/bind/bind.js';
import { and, maskOf, range, without } from '../../src/plan/bits.js';
import { planExchange } from '../../src/plan/exchange/moves.js';
import { exchangedAmplitudes, transfersOf } from '../../src/plan/exchange/transfers.js';
import { Layout } from '../../src/plan/layout.js';
import type { Operation } from '../../src/plan/operation.js';
import { schedule } from '../../src/plan/schedule/schedule.js';
import { splitIntoStages } from '../../src/plan/schedule/stages.js';
import { NETWORKS } from '../../src/sharding.js';
import { GPU, avx2Core, awake, layer, operationsOf } from './planning.js';

const QUBITS = 20;
const circuits = fc
  .array(fc.tuple(fc.shuffledSubarray(range(QUBITS), { minLength: 3, maxLength: 3 }), fc.nat(3)), {
    minLength: 40,
    maxLength: 120,
  })
  .map((gates) =>
    gates.reduce(
      (circuit, [[a, b, c], kind]) =>
        [
          () => circuit.ry(1, a),
          () => circuit.cx(a, b),
          () => circuit.ccx(a, b, c),
          () => circuit.cp(1, a, b),
        ][kind](),
      new Circuit(QUBITS),
    ),
  );

const commute = (a: Operation, b: Operation) =>
  and(a.moves, b.moves + b.reads) === 0 && and(b.moves, a.reads) === 0;

describe('scheduling', () => {
  test.each([GPU, avx2Core(QUBITS)])(
    'runs each operation once, in registers, and reorders only what commutes',
    (target) => {
      const property = fc.property(circuits, fc.nat(3), (circuit, globalBits) => {
        const operations = operationsOf(circuit);
        const order: Operation[] = [];
        for (const step of schedule(operations, awake(QUBITS, globalBits), target)) {
          if (step.kind === 'wait') order.push(...step.operations);
          if (step.kind !== 'pass') continue;
          expect(Math.max(...step.store)).toBeLessThan(QUBITS - globalBits);
          for (const round of step.rounds) {
            order.push(...round.folded, ...round.operations);
            const registers = maskOf(round.wires.slice(-target.registerBits));
            expect(round.operations.filter(({ moves }) => without(moves, registers) !== 0)).toEqual(
              [],
            );
          }
        }
        const places = operations.map((op) => order.indexOf(op));
        expect(places.toSorted((a, b) => a - b)).toEqual(range(order.length));
        const crossed = operations.filter((a, i) =>
          operations.some((b, j) => j > i && places[j] < places[i] && !commute(a, b)),
        );
        expect(crossed).toEqual([]);
      });
      fc.assert(property, { seed: 1, numRuns: 25 });
    },
  );

  test('makes global the wires that are only read', () => {
    const circuit = range(18).reduce((c, q) => c.crx(1, q % 2, q + 2), new Circuit(20));
    const stages = splitIntoStages(operationsOf(circuit), new Layout(20, 2), GPU);
    expect(stages.map(({ local }) => local)).toEqual([2 ** 20 - 4]);
  });

  test('leaves CX gates to the transposes between rounds', () => {
    const chain = range(12)
      .reduce((c, q) => c.cx(q, q + 1), layer(13))
      .compose(layer(13));
    const [pass] = [...schedule(operationsOf(chain), awake(13), GPU)].filter(
      (step) => step.kind === 'pass',
    );
    expect(pass.rounds.flatMap(({ folded }) => folded).length).toBeGreaterThan(0);
  });
});

describe('binding', () => {
  function bind(circuit: Circuit) {
    const operations = operationsOf(circuit);
    const binder = new Binder(awake(circuit.qubits), operations, GPU.registerBits);
    for (const step of schedule(operations, awake(circuit.qubits), GPU)) {
      if (step.kind === 'wait') binder.bindWaiting(step.operations);
      if (step.kind === 'pass') binder.bindPass(step);
    }
    return binder;
  }

  test('leaves the cosines of rotations in the scale', () => {
    expect(bind(new Circuit(13).ry(1, 0).ry(2, 1)).scale).toBeCloseTo(
      Math.cos(0.5) * Math.cos(1),
      14,
    );
  });

  test('lets phases wait, and cancel exactly', () => {
    expect(bind(new Circuit(13).cp(1, 0, 1)).phases.at(0b11)).toBeCloseTo(1 / (2 * Math.PI), 14);
    expect(bind(new Circuit(13).rzz(1, 0, 1).rzz(-1, 0, 1)).phases.size).toBe(0);
  });
});

describe('an exchange', () => {
  const local = 2 ** 20 - 1 - 0b11;

  test('moves nothing for wires that sleep', () => {
    const { done, value } = planExchange(local, new Layout(20, 2)).next();
    expect([done, (value as Layout).localWires]).toEqual([true, local]);
  });

  test('of k bits sends all but one part in 2^k, to one partner at a time behind a switch', () => {
    const [swap] = [...planExchange(local, awake(20, 2))].filter((step) => step.kind === 'swap');
    const [switched, meshed] = NETWORKS.map((network) => transfersOf(swap, awake(20, 2), network));
    expect([switched.length, meshed.length]).toEqual([3, 1]);
    expect([switched, meshed].map(exchangedAmplitudes)).toEqual([3 * 2 ** 18, 3 * 2 ** 18]);
  });
});
