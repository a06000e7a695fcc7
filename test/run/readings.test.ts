import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  Circuit,
  StateVector,
  draw,
  parseQasm,
  run,
  sweep,
  toQasm,
  type NoiseModel,
} from '../../src/index.js';
import { entropyOf } from '../../src/statevec/observe/reduced-state.js';
import { anySeed } from '../support/circuit-families.js';
import { simulate } from '../support/internals.js';
import { someQubits } from '../support/noisy-programs.js';
import { randomState, range, seededRandom } from '../support/random.js';
import * as reference from '../support/reference-reduced.js';
import { distance } from '../support/reference.js';

const METHODS = ['trajectories', 'density-matrix'] as const;
const ghz = (qubits: number) =>
  range(qubits - 1).reduce(
    (circuit, qubit) => circuit.cx(qubit, qubit + 1),
    new Circuit(qubits).h(0),
  );
const stateOf = async (circuit: Circuit) =>
  (await run(circuit, { amplitudes: range(2 ** circuit.qubits) })).amplitudes!.flatMap(
    ([, re, im]) => [re, im],
  );

describe('entropy', () => {
  it('is that of the eigenvalues, whatever the rank', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(5), fc.nat(5), anySeed, async (kept, others, seed) => {
        const matrix = reference.reducedOf(randomState(kept + others, seed), range(kept));
        expect(await entropyOf(matrix.slice(), async () => {})).toBeCloseTo(
          reference.entropyOf(matrix),
          10,
        );
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('adds up over ten entangled pairs, whichever basis their halves are in', async () => {
    const circuit = new Circuit(20);
    for (const qubit of range(10)) circuit.ry(0.3 * (qubit + 1), qubit).cx(qubit, qubit + 10);
    for (const qubit of range(20))
      circuit.u(qubit, 1, 2, qubit % 10).cx(qubit % 10, (qubit + 3) % 10);
    const shares = range(10).flatMap((qubit) =>
      [Math.cos, Math.sin].map((part) => part(0.15 * (qubit + 1)) ** 2),
    );
    expect((await run(circuit, { entropy: range(10) })).entropy).toBeCloseTo(
      shares.reduce((sum, share) => sum - share * Math.log2(share), 0),
      8,
    );
  });

  it("takes a pure state's smaller side, and refuses a larger one at once", async () => {
    expect((await run(ghz(16), { entropy: range(14) })).entropy).toBeCloseTo(1, 10);
    const wide = ghz(40);
    for (const qubit of range(20)) wide.cx(39 - qubit, qubit);
    await expect(run(wide, { entropy: range(20) })).rejects.toThrow(
      /20 qubits on the smaller side of the cut, and the limit is 11/,
    );
    await expect(run(wide, { densityMatrix: range(11) })).rejects.toThrow(/the limit is 10/);
  });

  it('is a method of StateVector, with the density matrix', async () => {
    const amplitudes = randomState(6, 1).map((part) => 2 * part);
    await using state = await StateVector.fromArray(amplitudes, { shards: 4 });
    expect(
      distance(
        (await state.densityMatrix([5, 0])).flat(2),
        reference.reducedOf(amplitudes, [5, 0]),
      ),
    ).toBeLessThan(1e-12);
    expect(await state.entropy([0, 2, 3, 5])).toBeCloseTo(
      reference.entropyOf(reference.reducedOf(randomState(6, 1), [1, 4])),
      10,
    );
    expect(
      (await state.apply(new Circuit(6).snapshot('now', { probabilities: [0] }))).snapshots!.now[0]
        .probabilities,
    ).toEqual([...(await state.probabilities([0]))]);
  });
});

describe('snapshots', () => {
  const LOOP = `include "stdgates.inc"; qubit[2] q; bit c = 0;
    for int turn in [1:3] {
      if (!c) { ry(1) q[1]; h q[0]; c = measure q[0];
        pragma qsim snapshot turn
      }
    }`;

  it.each(METHODS)('are means over the histories that get there, with %s', async (method) => {
    const { snapshots } = await run(parseQasm(LOOP), {
      method,
      observable: ['Z1', 'X0'],
      entropy: [0],
      shots: 10_000,
      seed: 1,
    });
    const found = snapshots!.turn.flatMap(({ share, expectation, entropy }) =>
      [share, expectation!, entropy!].flat(),
    );
    const expected = range(3).flatMap((turn) => [0.5 ** turn, Math.cos(turn + 1), 0, 1]);
    expect(distance(found, expected)).toBeLessThan(method === 'trajectories' ? 0.03 : 1e-12);
  });

  it('follow a circuit onto other qubits, into OpenQASM and back', async () => {
    const outputs = {
      amplitudes: [1],
      observable: ['X0 Z1', '2 Z0'],
      probabilities: [1],
      densityMatrix: [0],
      entropy: [0],
    };
    const part = new Circuit(2)
      .ry(1, 0)
      .snapshot('__proto__', outputs)
      .h(1)
      .snapshot('two "words" {}', { observable: 'X1' });
    const { snapshots } = await run(part);
    const moved = await run(parseQasm(toQasm(new Circuit(3).append(part, [2, 0]))));
    expect(
      JSON.stringify(moved.snapshots, (_, value: unknown) =>
        typeof value === 'number' ? +value.toFixed(9) : value,
      ),
    ).toBe(
      JSON.stringify(snapshots, (_, value: unknown) =>
        typeof value === 'number' ? +value.toFixed(9) : value,
      ).replace('[[1,', '[[4,'),
    );
    expect(Object.keys(snapshots!)).toEqual(['__proto__', 'two "words" {}']);
    expect(draw(part)).toContain('snapshot __proto__');
  });

  it('say so if they have nothing to read, or cannot read it', async () => {
    const notices: string[] = [];
    await simulate(new Circuit(1).snapshot('empty'), {}, { notify: (own) => notices.push(...own) });
    expect(notices).toEqual([expect.stringContaining('a snapshot has nothing to read')]);
    await expect(
      run(
        new Circuit(1)
          .h(0)
          .measure(0, 0)
          .snapshot('late', { amplitudes: [0] }),
      ),
    ).rejects.toThrow(/the shots branch before it/);
    expect(() => parseQasm('qubit q;\npragma qsim snapshot two words')).toThrow(
      /2:1.*one word or a text in quotes/s,
    );
    expect(() => new Circuit(1).snapshot('x', { shots: 1 } as never)).toThrow(/no option shots/);
  });
});

it.each(METHODS)(
  'lists each shot in a random order that the seed fixes, with %s',
  async (method) => {
    const options = { method, memory: true, shots: 4000, seed: 5 };
    const { memory = [], counts } = await run(ghz(2).measureAll(), options);
    expect(
      Object.fromEntries(
        ['00', '11'].map((key) => [key, memory.filter((each) => each === key).length]),
      ),
    ).toEqual(counts);
    const changes = memory.filter((key, at) => at > 0 && key !== memory[at - 1]).length;
    expect(Math.abs(changes - 2000)).toBeLessThan(5 * Math.sqrt(1000));
    expect((await run(ghz(2).measureAll(), { ...options, shards: 2 })).memory).toEqual(memory);
    await expect(run(ghz(2), { ...options, shots: 1e8 })).rejects.toThrow(
      /at most 10,000,000 shots/,
    );
  },
);

describe('an estimate', () => {
  const circuit = new Circuit(2).ry('t', 0).rx(0.5, 1).cx(0, 1).measureAll();
  const observable = ['Z0 Z1 + 2 Z0 - X0 X1 + 3', 'Y1 Z0 + X0'];

  it('scatters round the exact value by its standard error, and repeats with its seed', async () => {
    const exact = (await run(circuit, { observable, params: { t: 1 } })).expectation!;
    const results = await sweep(
      circuit,
      range(300).map(() => ({ t: 1 })),
      { observable, estimate: true, shots: 500, seed: 1 },
    );
    for (const at of range(2)) {
      const scores = results.map(
        ({ expectation, standardError }) => (expectation![at] - exact[at]) / standardError![at],
      );
      expect(Math.abs(scores.reduce((sum, score) => sum + score) / 300)).toBeLessThan(0.25);
      expect(scores.reduce((sum, score) => sum + score ** 2, 0) / 300).toSatisfy(
        (mean: number) => mean > 0.7 && mean < 1.35,
      );
    }
    const { seed, expectation, counts } = results[7];
    expect(counts).toBeUndefined();
    expect(
      await run(circuit, {
        observable,
        estimate: true,
        shots: 500,
        seed,
        params: { t: 1 },
        shards: 2,
      }),
    ).toMatchObject({ expectation, shots: 500 });
  });

  it('includes readout errors, and leaves a gradient exact', async () => {
    const noise: NoiseModel = { version: 1, readout: [{ zeroToOne: 0.1, oneToZero: 0.1 }] };
    const found = await run(new Circuit(1).ry('t', 0), {
      noise,
      observable: 'X0',
      estimate: true,
      shots: 1e5,
      seed: 1,
      gradient: true,
      params: { t: 1 },
    });
    expect(Math.abs(found.expectation! - 0.8 * Math.sin(1))).toBeLessThan(5 * found.standardError!);
    expect(found.gradient!.t).toBeCloseTo(Math.cos(1), 12);
  });
});

describe('a vector', () => {
  const spread = (value: number, qubits: readonly number[]) =>
    qubits.reduce((sum, qubit, at) => sum + (((value >> at) & 1) << qubit), 0);

  it('is prepared by initialize, with its phase, and multiplied in by diagonal', async () => {
    await fc.assert(
      fc.asyncProperty(someQubits(8, 8), anySeed, fc.boolean(), async (qubits, seed, isSparse) => {
        const random = seededRandom(seed);
        const drawn = randomState(qubits.length, seed).map((part, at) =>
          isSparse && at > 1 && (at >> 4) % 3 !== 2 ? 0 : part,
        );
        const amplitudes = drawn.map((part) => part / Math.hypot(...drawn));
        const angles = range(2 ** qubits.length).map(() => 7 * random());
        const circuit = new Circuit(8)
          .x(qubits[0])
          .initialize(amplitudes, qubits)
          .diagonal(
            angles.map((angle) => [Math.cos(angle), Math.sin(angle)]),
            qubits,
          );
        const expected = new Float64Array(2 << 8);
        angles.forEach((angle, value) => {
          const [re, im] = amplitudes.subarray(2 * value);
          expected.set(
            [
              re * Math.cos(angle) - im * Math.sin(angle),
              re * Math.sin(angle) + im * Math.cos(angle),
            ],
            2 * spread(value, qubits),
          );
        });
        expect(distance(await stateOf(circuit), expected)).toBeLessThan(1e-12);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it('replaces whatever its qubits held, and is one instruction to a noise model', async () => {
    const noise: NoiseModel = {
      version: 1,
      gates: [
        { after: ['initialize'], channel: 'pauli', probabilities: { X: 0.25 } },
        { after: ['reset', 'unitary'], channel: 'depolarizing', p: 1 },
      ],
    };
    const { probabilities } = await run(ghz(2).initialize([0, 1], [0]), {
      noise,
      probabilities: [0, 1],
    });
    expect(distance(probabilities!, [0.125, 0.375, 0.125, 0.375])).toBeLessThan(1e-12);
  });

  it('is checked', () => {
    expect(() => new Circuit(1).initialize([1, 1], [0])).toThrow(/the norm 1.41/);
    expect(() => new Circuit(2).initialize([1, 0], [0, 1])).toThrow(
      /an array of 4 numbers for 2 qubits, not 2/,
    );
    expect(() => new Circuit(1).diagonal([1, NaN], [0])).toThrow(/entry 1 is NaN/);
    expect(() => new Circuit(1).diagonal([1, 0.5], [0])).toThrow(/the magnitude 0.5/);
    expect(() => new Circuit(30).initialize([], range(30))).toThrow(/the limit is 20/);
  });
});

it("leaves a run's own outputs as they are when a snapshot follows its final measurements", async () => {
  const options = { observable: 'X0 X1', shots: 500, seed: 3 };
  const plain = await run(ghz(2).measureAll(), options);
  const watched = await run(ghz(2).measureAll().snapshot('end'), options);
  expect(watched.expectation).toBeCloseTo(1, 12);
  expect(watched.counts).toEqual(plain.counts);
  expect(watched.snapshots!.end[0].expectation).toBeCloseTo(0, 12);
});

it('gives a diagonal its controls, and refuses them for what is no gate', async () => {
  const start = () => new Circuit(3).h(0).h(1).h(2);
  const options = { controls: [1], openControls: [2] };
  const diagonal = await stateOf(start().diagonal([1, -1], [0], options));
  expect(distance(diagonal, await stateOf(start().z(0, options)))).toBeLessThan(1e-12);
  const untyped = start() as unknown as Record<string, (...given: unknown[]) => unknown>;
  const calls = {
    initialize: [[0, 1], [0]],
    channel: [{ channel: 'depolarizing', p: 0.1 }, [0]],
    delay: [1, [0]],
    measure: [0, 0],
    reset: [0],
  };
  for (const [name, given] of Object.entries(calls))
    expect(() => untyped[name](...given, options)).toThrow('only a gate can have controls');
});
