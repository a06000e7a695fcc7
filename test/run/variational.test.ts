import { describe, expect, it } from 'vitest';
import { dataOf } from '../../src/circuit/circuit.js';
import { Circuit, StateVector, parseQasm, run, sweep, type RunOptions } from '../../src/index.js';
import { withProbes } from '../../src/methods/adjoint/generators.js';
import { undoLayers } from '../../src/methods/adjoint/layers.js';
import { trace } from '../../src/methods/adjoint/trace.js';
import { range } from '../support/random.js';
import { finiteDifference } from '../support/reference-observables.js';
import { withState } from '../support/with-state.js';

const near = (value: number, digits = 12) => expect.closeTo(value, digits) as number;
const program = (body: string) => parseQasm(`include "stdgates.inc"; qubit[2] q; ${body}`);

describe('the readings of a run', () => {
  it('count qubits that are not stored as 0', async () => {
    const circuit = new Circuit(60).ry('t', 57).cx(57, 3).measureAll();
    const result = await run(circuit, {
      params: { t: 1 },
      observable: ['2 + Z57 Z40 + Z57 + X40 Z3', [['XX', [3, 57], 1]], 'Z0'],
      gradient: true,
      probabilities: [10, 57],
      mostLikely: 5,
    });
    const [zero, one] = [Math.cos(0.5) ** 2, Math.sin(0.5) ** 2].map((value) => near(value));
    expect(result).toMatchObject({
      expectation: [near(2 + 2 * Math.cos(1)), near(Math.sin(1)), 1],
      gradient: [{ t: near(-2 * Math.sin(1)) }, { t: near(Math.cos(1)) }, { t: 0 }],
      probabilities: [zero, 0, one, 0],
      mostLikely: [
        ['0'.repeat(60), zero],
        [(2n ** 57n + 8n).toString(2).padStart(60, '0'), one],
      ],
    });
    expect(result).not.toHaveProperty('counts');
    expect((await run(circuit, { params: { t: 1 }, probabilities: [9] })).probabilities).toEqual([
      near(1),
      0,
    ]);
  });

  it.each<[RunOptions, string]>([
    [{ gradient: true }, 'give `observable`'],
    [{ observable: 'Z0', gradient: 1 as never }, 'gradient must be true, false or a list'],
    [{ observable: 'Z0', gradient: true, save: 'state' }, 'cannot save its state'],
    [{ observable: 'Z2' }, 'observable: qubit 2 is out of range'],
    [{ probabilities: [0, 0] }, 'qubit 0 is given twice'],
    [{ probabilities: [] }, 'at least one qubit'],
    [{ mostLikely: 0 }, 'at least 1'],
    [{ mostLikely: 1e6 }, 'the limit of 65536'],
  ])('are refused for %j', async (options, problem) => {
    await expect(run(new Circuit(2).h(0), options)).rejects.toThrow(problem);
  });
});

describe('a gradient', () => {
  async function expectDifferences(circuit: Circuit, observable: string, fixed = {}) {
    const params = { ...fixed, a: 0.4, b: 0.7 };
    const { gradient } = await run(circuit, { params, observable, gradient: true });
    const expected: Record<string, number> = {};
    for (const name of ['a', 'b'] as const) {
      const points = [1e-6, -1e-6].map((shift) => ({ [name]: params[name] + shift }));
      const [up, down] = await sweep(circuit, points, { params, observable });
      const slope = finiteDifference((shift) => Number((shift > 0 ? up : down).expectation));
      expect(Math.abs(slope)).toBeGreaterThan(1e-3);
      expected[name] = near(slope, 6);
    }
    expect(gradient).toEqual(expected);
  }

  it.each([
    'rx(sin(a) * cos(b) + tan(a / b), q)',
    'rx(arcsin(a) - arccos(b) * arctan(a), q)',
    'rx(exp(a) * log(b) + sqrt(a) + a ** b + (-b) ** 2, q)',
    'float x = a; for int k in [1:40] { x += sin(x) * b / (5 * k); } rx(x, q)',
    'float x = a; int k = 0; while (k < n) { x *= b + x; k += 1; } if (a < b) rx(x, q)',
    'gate g(t) r { rx(t) r; ry(2 * t) r; } angle c = -a; g(c) q[0]; ctrl @ inv @ g(b) q[0], q[1]',
    'reset q; pow(2) @ rx(a) q[0]; ctrl @ U(b, a, b) q[0], q[1]; bit[2] c = measure q',
  ])('follows %s', async (body) => {
    const inputs = 'input float a; input float b; input int n;';
    const circuit = program(`${inputs} ${body.replace(', q)', ') q')};`);
    await expectDifferences(circuit, 'Z0 + Y1 + X0 Z1', { n: 3 });
  });

  it('passes through long Pauli rotations, and through more probes than one stop takes', async () => {
    const circuit = new Circuit(8).evolve('a', 'X0 Y1 Z2 X3 X4 Y5 X6 Y7 + Y0 Z7 + Z0 Z3 Z5');
    for (const turn of range(300)) circuit.r('a / 100', `b + ${turn / 50}`, 0);
    await expectDifferences(circuit.pauliRotation('b', 'Y0 X3 Z4'), 'Z0 + X0 + Y3');
  });

  it('passes through a shallow circuit that is wide enough to shrink', async () => {
    const circuit = new Circuit(17);
    for (let layer = 0; layer < 2; layer++) {
      for (const qubit of range(17)) circuit.ry(`a * sin(${qubit})`, qubit).rz('b', qubit);
      for (const qubit of range(16)) circuit.cx(qubit, qubit + 1);
    }
    const bonds = range(16).map((qubit) => `X${qubit} Y${qubit + 1} + Z${qubit}`);
    await expectDifferences(circuit, bonds.join(' + '));
  });

  it('counts rotations with too many controls to multiply out', async () => {
    const circuit = new Circuit(9);
    for (const qubit of range(9)) circuit.ry(qubit === 1 ? 0.5 : 2.6, qubit);
    const options = { controls: [2, 3, 4, 5, 6, 7, 8], openControls: [1] };
    circuit.u('a', 'b', 'a * b', 0, options).gphase('b', options).rx('a', 1).h(8);
    await expectDifferences(circuit, 'X0 + Y0 Z8 + X1');
  });

  it('stops once for each layer of an ansatz', () => {
    const [layered, alternating] = [new Circuit(6), new Circuit(6)];
    for (let layer = 0; layer < 4; layer++) {
      for (const qubit of range(6)) layered.u('t', 't', 't', qubit).rx('t', qubit);
      for (const qubit of range(5)) layered.cx(qubit, qubit + 1);
      for (const qubit of range(6)) alternating.rzz('t', qubit, (qubit + 1) % 6);
      for (const qubit of range(6)) alternating.rx('t', qubit);
    }
    const stops = (circuit: Circuit) =>
      [
        ...undoLayers(
          { items: withProbes(trace(dataOf(circuit), new Map([['t', 1]]), ['t']), 6), finished: 0 },
          6,
        ),
      ].length;
    expect(stops(layered)).toBeLessThanOrEqual(4);
    expect(stops(alternating)).toBeLessThanOrEqual(6);
  });

  it.each([
    ['input float a; h q; bit c = measure q[0]; rx(a) q;', 'mid-circuit measurement of qubit 0'],
    ['input float a; rx(sqrt(a)) q;', 'an angle of rx has no derivative by a at 0'],
    ['input angle[16] a; rx(a) q;', 'which the program rounds'],
  ])('is refused for %s', async (body, problem) => {
    const options = {
      params: { a: 0 },
      observable: 'X0',
      gradient: true,
      method: 'trajectories' as const,
    };
    await expect(run(program(body), options)).rejects.toThrow(problem);
  });
});

describe('a sweep', () => {
  const points: Record<string, number>[] = [{ a: 0.3 }, { a: 0 }, { a: 2, b: 1 }, { a: Math.PI }];

  it.each<[string, RunOptions]>([
    ['bit[2] c; c[0] = measure q[0]; if (c[0]) h q[1]; c[1] = measure q[1];', {}],
    ['if (a > 1) h q[0];', { shots: 50, amplitudes: [1], observable: 'X0 Z1', gradient: true }],
  ])('gives what a run gives at each point: %s', async (end, asked) => {
    const circuit = program(`input float a; input float b; ry(a) q[0]; crx(b) q[0], q[1]; ${end}`);
    const options = { ...asked, seed: 3, params: { b: 0.5 } };
    const results = await sweep(circuit, points, options);
    for (const [at, point] of points.entries()) {
      const alone = await run(circuit, {
        ...options,
        seed: results[at].seed,
        params: { b: 0.5, ...point },
      });
      expect(results[at]).toEqual({ ...alone, timings: results[at].timings });
    }
  });

  it('names a bad point, and fails in turn at a bad angle', async () => {
    const circuit = new Circuit(1).rx('1 / a', 0);
    expect(await sweep(circuit, [])).toEqual([]);
    await expect(sweep(circuit, [{ a: 1 }, { a: 2 }], { save: 'x' })).rejects.toThrow('many final');
    await expect(sweep(circuit, {} as never)).rejects.toThrow('needs an array of points');
    await expect(sweep(circuit, [{ a: 1 }, {}])).rejects.toThrow('point 2 of the sweep');
    await expect(sweep(circuit, [{ a: NaN }])).rejects.toThrow('must be a finite number');
    await expect(sweep(circuit, points.slice(0, 2))).rejects.toThrow('rx is Infinity');
  });
});

it('takes an inner product only with a live state of the same size', async () => {
  await withState(StateVector.create({ qubits: 2 }), async (state) => {
    await state.apply(new Circuit(2).x(1));
    expect(await state.innerProduct(state)).toEqual({ re: 1, im: 0 });
    expect(await state.mostLikely(3)).toEqual([['10', 1]]);
    expect(await state.expectation(['Z0', 'Z1'])).toEqual([1, -1]);
    await expect(state.innerProduct(null as never)).rejects.toThrow('another StateVector of 2');
    const other = await StateVector.create({ qubits: 2 });
    await other.dispose();
    await expect(state.innerProduct(other)).rejects.toThrow('disposed');
  });
});
