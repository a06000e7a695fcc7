// The phases before scheduling: lowering, cancelling and fusing.

import { describe, expect, test } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { toPairSteps } from '../../src/plan/bind/pair-steps.js';
import { range } from '../../src/plan/bits.js';
import { Layout } from '../../src/plan/layout.js';
import { cancelControlledNots } from '../../src/plan/lower/cancel.js';
import { deferLocals } from '../../src/plan/lower/defer-locals.js';
import { fusePairs } from '../../src/plan/lower/fuse.js';
import { lower } from '../../src/plan/lower/lower.js';
import { GPU, awake, gatesOf, layer, listed, operationsOf } from './planning.js';

describe('lowering', () => {
  test('puts X and SWAP into the layout', () => {
    const { operations, layout } = lower(gatesOf(new Circuit(3).x(0).swap(0, 2)), awake(3));
    expect([operations, layout.flipped, layout.wireOf]).toEqual([[], 1, [2, 1, 0]]);
  });

  test('decides controls on sleeping qubits', () => {
    const circuit = new Circuit(4).x(0).cx(0, 1).ccx(0, 1, 2).ch(3, 0);
    const { operations, layout } = lower(gatesOf(circuit), new Layout(4, 0));
    expect([operations, layout.flipped]).toEqual([[], 0b111]);
  });

  test('multiplies the gates on one qubit together', () => {
    expect(listed(operationsOf(new Circuit(2).h(0).t(1).rx(1, 0).s(1).sx(0)))).toEqual([
      'Rotation 0',
      'Diagonal',
    ]);
  });

  test('finds the CX in a CZ between Hadamards', () => {
    expect(listed(operationsOf(new Circuit(2).h(1).cz(0, 1).h(1)))).toEqual(['Not 1']);
  });

  test('finds the SWAP in three CX gates, straight after a fourth like the first', () => {
    const circuit = new Circuit(2).cx(0, 1).cx(0, 1).cx(1, 0).cx(0, 1);
    const { operations, layout } = lower(gatesOf(circuit), awake(2));
    expect([operations.map(({ targets }) => targets), layout.wireOf]).toEqual([[[1]], [1, 0]]);
  });

  test('finds the SWAP in three CZ gates, unless one of their angles is off', () => {
    const cx = (circuit: Circuit, a: number, b: number) => circuit.h(b).cz(a, b).h(b);
    const swap = (flaw: number) =>
      lower(
        gatesOf(cx(cx(cx(new Circuit(2), 0, 1).rx(flaw, 0), 1, 0).ry(flaw, 0), 0, 1)),
        awake(2),
      );
    expect([swap(0).operations.filter(({ moves }) => moves), swap(0).layout.wireOf]).toEqual([
      [],
      [1, 0],
    ]);
    expect(swap(1e-12).layout.wireOf).toEqual([0, 1]);
  });

  test('keeps a Kraus operator as a matrix, though it is diagonal', () => {
    const matrix = Float64Array.of(1, 0, 0, 0, 0, 0, 0.5, 0);
    const { operations } = lower([{ kind: 'kraus', targets: [1], matrix }], awake(2));
    expect([listed(operations), operations[0].matrix]).toEqual([['Matrix 1'], matrix]);
  });
});

describe('cancelling', () => {
  const cancelled = (circuit: Circuit) =>
    cancelControlledNots(operationsOf(circuit), circuit.qubits);

  test('moves a phase between two equal CX gates onto the parity', () => {
    const operations = cancelled(
      new Circuit(2)
        .cx(0, 1)
        .p(Math.PI / 2, 1)
        .cx(0, 1),
    );
    expect(operations.map(({ terms }) => terms)).toEqual([[{ wires: 0b11, turns: 0.25 }]]);
  });

  test('leaves them if the control moves in between', () => {
    expect(listed(cancelled(new Circuit(2).cx(0, 1).rx(1, 0).cx(0, 1)))).toEqual([
      'Not 1',
      'Rotation 0',
      'Not 1',
    ]);
  });
});

describe('fusing', () => {
  const fused = (length: number, costs = GPU.costs) => {
    const run = range(length).reduce(
      (c, i) =>
        c
          .ry(1 + i, 0)
          .rx(2 + i, 1)
          .cx(0, 1),
      new Circuit(2),
    );
    return listed(fusePairs(operationsOf(run), 2, costs));
  };

  test('makes one matrix of a long run on a pair, and leaves a short one', () => {
    expect(fused(3)).toEqual(['Matrix 0 1']);
    expect(fused(1)).toEqual(['Rotation 0', 'Rotation 1', 'Not 1']);
  });

  test("goes by the target's costs", () => {
    expect(fused(3, { ...GPU.costs, pairMatrix: 100 })).toHaveLength(9);
  });
});

test('fusing leaves each edge of a Trotter step a gate that keeps the parity', () => {
  const edge = (circuit: Circuit, at: number) => {
    const [a, b] = [at % 4, (at + 1) % 4];
    return circuit.rxx(0.1, a, b).rzz(0.2, a, b).ryy(0.3, a, b).h(a).h(a);
  };
  const fused = fusePairs(operationsOf(range(12).reduce(edge, layer(4))), 4, GPU.costs);
  const pairs = fused.filter(({ targets }) => targets.length === 2);
  expect(pairs.map(({ matrix }) => toPairSteps(matrix, 1, 1)?.keepsParity)).toEqual(
    range(12).map(() => true),
  );
  expect(fused.length - pairs.length).toBeLessThanOrEqual(8);
});

describe('deferring', () => {
  const general = (circuit: Circuit, a: number, b: number) =>
    range(3).reduce(
      (all, i) =>
        all
          .u(1 + a, i, 2, a)
          .u(2 + i, b, 1, b)
          .cx(a, b),
      circuit,
    );
  /** The number of steps that each two-qubit gate takes. */
  const stepsOf = (circuit: Circuit) =>
    deferLocals(fusePairs(operationsOf(circuit), 3, GPU.costs), 3)
      .filter(({ targets }) => targets.length === 2)
      .map(({ matrix }) => {
        const { numbers } = toPairSteps(matrix, 1, 1)!;
        return range(6).filter((step) => numbers[4 * step + 2] !== 0).length;
      });

  test('leaves four steps where a matrix comes next on both wires', () => {
    expect(stepsOf(general(general(general(new Circuit(3), 0, 1), 1, 2), 2, 0))).toEqual([4, 6, 6]);
  });

  test('stops at a control', () => {
    const first = general(new Circuit(3), 0, 1).ccx(0, 1, 2);
    expect(stepsOf(general(general(first, 1, 2), 2, 0))).toEqual([6, 6, 6]);
  });
});
