import { describe, expect, test } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import type { Gate } from '../../src/circuit/gate.js';
import { count, range } from '../../src/plan/bits.js';
import { Layout } from '../../src/plan/layout.js';
import { Kind } from '../../src/plan/operation.js';
import { planGates } from '../../src/plan/plan.js';
import { gpuTarget } from '../../src/plan/target.js';

const GPU = gpuTarget({
  minTileBits: 13,
  maxTileBits: 13,
  registerBits: 5,
  laneBits: 0,
  bankBits: 4,
});

function plan(circuit: Circuit, { globalBits = 0, awake = true } = {}) {
  const layout = new Layout(circuit.qubits, globalBits);
  if (awake) layout.asleep -= layout.qubitWires;
  const steps = [...planGates(circuit.instructions as Gate[], layout, GPU)];
  const passes = steps.filter((step) => step.kind === 'pass');
  const inRegisters = passes
    .flatMap((pass) => pass.rounds.flatMap((round) => round.operations))
    .filter((op) => op.kind !== Kind.Diagonal)
    .map((op) => op.kind);
  return { steps, passes, inRegisters, swaps: steps.filter((step) => step.kind === 'swap') };
}

function layer(qubits: number): Circuit {
  return range(qubits).reduce((circuit, q) => circuit.ry(1 + q, q), new Circuit(qubits));
}

describe('the planner', () => {
  test('needs no pass for X, SWAP and diagonal gates, even on global qubits', () => {
    const circuit = new Circuit(20).x(19).swap(0, 18).cz(0, 19).rzz(0.3, 4, 19).t(18);
    expect(plan(circuit, { globalBits: 2 }).steps.map((step) => step.kind)).toEqual(['wait']);
  });

  test('needs no pass for classical logic on sleeping qubits', () => {
    expect(plan(new Circuit(20).x(0).cx(0, 1).ccx(0, 1, 2), { awake: false }).steps).toEqual([]);
  });

  test('turns a CX ladder round a Z rotation into a waiting phase', () => {
    const ladder = range(7).reduce((circuit, q) => circuit.cx(q, q + 1), new Circuit(20));
    expect(
      plan(ladder.compose(new Circuit(20).rz(0.4, 7)).compose(ladder.inverse())).passes,
    ).toEqual([]);
  });

  test('fuses a long run on one pair, and leaves a short one', () => {
    const run = (length: number) =>
      range(length).reduce(
        (c, i) =>
          c
            .ry(1 + i, 5)
            .rx(2 + i, 6)
            .cx(5, 6),
        new Circuit(20),
      );
    expect(plan(run(3)).inRegisters).toEqual([Kind.Matrix]);
    expect(plan(run(1)).inRegisters).toEqual([Kind.Rotation, Kind.Rotation, Kind.Not]);
  });

  test('moves nine new qubits a pass, and touches only what is awake', () => {
    const { passes } = plan(layer(31), { awake: false });
    expect(passes.map((pass) => count(pass.outer)).at(-1)).toBe(18);
    expect(passes.filter((pass) => count(pass.outer) === 18)).toHaveLength(1);
    expect(plan(layer(31)).passes).toHaveLength(3);
  });

  test('swaps all the global bits of 45 qubits in one exchange, never with the lowest bits', () => {
    const { swaps } = plan(layer(45), { globalBits: 9 });
    expect(swaps.map((swap) => swap.pairs.length)).toEqual([9]);
    expect(Math.min(...swaps[0].pairs.flat())).toBeGreaterThanOrEqual(GPU.lowBits);
  });

  test('is deterministic', () => {
    const circuit = range(40).reduce(
      (c, i) => c.cx((7 * i) % 30, (7 * i + 11) % 30).rx(i, i % 30),
      layer(30),
    );
    expect(plan(circuit, { globalBits: 2 }).steps).toEqual(plan(circuit, { globalBits: 2 }).steps);
  });
});
