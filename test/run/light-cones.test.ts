import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  Circuit,
  run,
  sweepTable,
  type NoiseModel,
  type ObservableLike,
  type RunResult,
} from '../../src/index.js';
import {
  PROGRAM_BITS,
  buildNoisyProgram,
  labels,
  noisyProgram,
  someQubits,
} from '../support/noisy-programs.js';
import { range } from '../support/random.js';
import { DensityReference, type NoisyStep } from '../support/reference-noise.js';
import { diagonalOf } from '../support/reference-reduced.js';
import { distance, step } from '../support/reference.js';
import { sigmas } from '../support/statistics.js';

const NOISE: NoiseModel = {
  version: 1,
  gates: [
    // It commutes with the gates, so all the edges of a ring are alike.
    { after: ['rzz', 'cx'], channel: 'pauli', probabilities: { ZZ: 0.03, IZ: 0.02, ZI: 0.02 } },
    { after: ['rx'], channel: 'amplitude-damping', p: 0.1 },
  ],
};
const storedOf = ({ shards }: { shards: { bytes: number }[] }) => Math.log2(shards[0].bytes / 16);

/** QAOA on a ring. */
function ring(qubits: number, layers: number): Circuit {
  const circuit = new Circuit(qubits);
  for (const qubit of range(qubits)) circuit.h(qubit);
  for (const layer of range(layers)) {
    for (const qubit of range(qubits)) circuit.rzz(`gamma + ${layer}`, qubit, (qubit + 1) % qubits);
    for (const qubit of range(qubits)) circuit.rx('beta', qubit);
  }
  return circuit;
}

const cutOf = (qubits: number) =>
  range(qubits).map((qubit) => ['ZZ', [qubit, (qubit + 1) % qubits], 1] as const);

it('changes no output of a few qubits, whatever the gates, the noise and the measurements', async () => {
  const qubits = 4;
  // Gates that commute with some outputs, and not with others, come last.
  const pair = fc.shuffledSubarray(range(qubits), { minLength: 2, maxLength: 2 });
  const last = fc
    .tuple(fc.constantFrom('cz', 'cx', 'rzz', 'crx', 'ch', 'swap' as const), pair)
    .map(([name, own]) => step(name, own, ...(name.includes('r') ? [0.7] : [])));
  const program = fc
    .tuple(
      noisyProgram(qubits, 2, 1),
      fc.array(last, { maxLength: 3 }),
      noisyProgram(qubits, 2, 2),
      fc.boolean(),
    )
    .map(([first, commuting, second, isShort]): NoisyStep[] => {
      const middle = isShort ? [] : second.slice(qubits, -qubits);
      // A reset or a gate on a measured qubit keeps its measurement a mid-circuit one.
      const keep = middle.flatMap((each) => ('measure' in each ? [step('z', [each.measure])] : []));
      return [...first, ...middle, ...keep, ...commuting];
    });
  await fc.assert(
    fc.asyncProperty(
      program,
      labels(qubits, 'IIIIIXZZ'),
      someQubits(qubits, 2),
      async (steps, label, kept) => {
        const [circuit, reference] = [
          buildNoisyProgram(qubits, steps),
          new DensityReference(qubits).run(steps),
        ];
        const exact = { method: 'density-matrix' } as const;
        const found = [
          (await run(circuit, { ...exact, observable: [[label, 1]] })).expectation!,
          (await run(circuit, { ...exact, densityMatrix: kept })).densityMatrix!,
          (await run(circuit, { probabilities: kept })).probabilities!,
        ].flat(3);
        const matrix = reference.reduced(kept);
        expect(
          distance(found, [reference.expectation(label), ...matrix, ...diagonalOf(matrix)]),
        ).toBeLessThan(1e-10);
        const distribution = reference
          .run([{ measure: kept[0], bit: PROGRAM_BITS, wrong: [0, 0] }])
          .distribution(PROGRAM_BITS + qubits);
        const { counts = {} } = await run(circuit.measure(kept[0], PROGRAM_BITS), {
          method: 'trajectories',
          shots: 2000,
          seed: 1,
        });
        for (const key of Object.keys({ ...counts, ...distribution }))
          expect(sigmas(counts[key] ?? 0, 2000, distribution[key] ?? 0)).toBeLessThan(5.5);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

it.each([undefined, NOISE])(
  'stores only the cone of a term, and splits a sum, with its gradient: %#',
  async (noise) => {
    const options = { noise, params: { gamma: 0.4, beta: 0.9 }, gradient: true };
    // An edge of a ring sees two more qubits on each side, so its value does not depend on the length.
    const small = await run(ring(7, 2), { ...options, observable: cutOf(7) });
    const perEdge = ({ expectation, gradient }: RunResult<ObservableLike>, edges: number) =>
      [expectation!, ...Object.values(gradient!)].map((value) => value / edges);
    const one = await run(ring(100, 2), { ...options, observable: 'Z3 Z4' });
    const all = await run(ring(40, 2), { ...options, observable: cutOf(40) });
    expect(Math.min(...perEdge(small, 7).map(Math.abs))).toBeGreaterThan(0.01);
    expect(distance(perEdge(one, 1), perEdge(small, 7))).toBeLessThan(1e-10);
    expect(distance(perEdge(all, 40), perEdge(small, 7))).toBeLessThan(1e-10);
    expect([storedOf(one), storedOf(all)]).toEqual(noise ? [12, 12] : [6, 6]);
  },
);

it('keeps several observables and their weights apart when it splits them', async () => {
  const table = { names: ['gamma', 'beta'], values: [0.4, 0.9, 1.1, 0.2] };
  const observablesOf = (qubits: number) => [cutOf(qubits), `2 X5 + 3`, `Y1 Z2 - X${qubits - 1}`];
  const [small, large] = await Promise.all(
    [8, 64].map((qubits) =>
      sweepTable(ring(qubits, 1), table, { observable: observablesOf(qubits), gradient: true }),
    ),
  );
  const scaled = (values: Float64Array, each: number) =>
    values.map((value, at) => (Math.floor(at / each) % 3 === 0 ? 8 * value : value));
  expect(distance(large.expectation!, scaled(small.expectation!, 1))).toBeLessThan(1e-10);
  expect(distance(large.gradient!, scaled(small.gradient!, 2))).toBeLessThan(1e-10);
  const weights = [1, 2, 3, -1, 0, 0.5];
  const { gradient } = await sweepTable(ring(64, 1), table, {
    observable: observablesOf(64),
    gradient: true,
    weights,
  });
  const weighted = range(4).map((at) =>
    range(3).reduce(
      (sum, k) =>
        sum + weights[3 * (at >> 1) + k] * large.gradient![6 * (at >> 1) + 2 * k + (at & 1)],
      0,
    ),
  );
  expect(distance(gradient!, weighted)).toBeLessThan(1e-10);
});

it("gives the parts of a sum independent shots, so that its standard error is the mean's", async () => {
  const options = { noise: NOISE, params: { gamma: 0.4, beta: 0.9 }, observable: cutOf(30) };
  const exact = (await run(ring(30, 1), { ...options, method: 'density-matrix' })).expectation!;
  const squares = [];
  for (const seed of range(20)) {
    const { expectation, standardError } = await run(ring(30, 1), {
      ...options,
      method: 'trajectories',
      seed,
    });
    squares.push(((expectation! - exact) / standardError!) ** 2);
  }
  expect(squares.reduce((sum, square) => sum + square) / 20).toSatisfy(
    (mean: number) => mean > 0.3 && mean < 2.5,
  );
});

it('still reports a standard error where all the noise is outside the cone', async () => {
  const result = await run(new Circuit(3).ry(1, 0).cx(1, 2), { noise: NOISE, observable: 'Z0' });
  expect(result).toMatchObject({
    expectation: expect.closeTo(Math.cos(1)) as number,
    standardError: 0,
    method: 'state-vector',
  });
});

it('leaves out conditions that run nothing inside it, and the outcomes that only they read', async () => {
  const circuit = new Circuit(60);
  for (let qubit = 0; qubit < 60; qubit += 2)
    circuit
      .ry(1 + qubit, qubit)
      .measure(qubit, qubit)
      .ifEquals(qubit, 1, (then) => then.x(qubit + 1));
  const result = await run(circuit, { observable: 'Z3', probabilities: [3] });
  expect(result.expectation).toBeCloseTo(Math.cos(3), 12);
  expect(result.shards[0].bytes).toBeLessThanOrEqual(256);

  // The first measurement is final, since its bit is written again. The second is not.
  const twice = new Circuit(4)
    .h(0)
    .h(1)
    .measure(0, 0)
    .measure(1, 0)
    .ifEquals(0, 1, (then) => then.x(2));
  expect((await run(twice, { observable: 'X0' })).expectation).toBeCloseTo(1, 12);
  expect((await run(twice, { observable: 'X1' })).expectation).toBeCloseTo(0, 12);
});
