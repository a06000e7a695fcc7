import { getEventListeners } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import {
  ArgumentError,
  Circuit,
  LimitError,
  ProgramError,
  parseQasm,
  run,
  runAll,
  sweep,
  sweepTable,
} from '../../src/index.js';
import type { NoiseModel, Progress } from '../../src/index.js';
import { Trajectories } from '../../src/methods/trajectories/trajectories.js';
import { loadAddon } from '../../src/platform/addon.js';
import { range } from '../support/random.js';
import { distance } from '../support/reference.js';

const NOISE: NoiseModel = {
  version: 1,
  gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.05 }],
};
const HEAD = 'OPENQASM 3; include "stdgates.inc";';

/** <Z0> is cos a, and <Z1> is cos a cos b. */
const pair = () => new Circuit(2).ry('a', 0).ry('b', 1).cx(0, 1);

function layers(qubits: number, count: number): Circuit {
  const circuit = new Circuit(qubits);
  for (const layer of range(count)) {
    for (const qubit of range(qubits)) circuit.rx('a', qubit).ry(layer + 1, qubit);
    for (const qubit of range(qubits - 1)) circuit.cx(qubit, qubit + 1);
  }
  return circuit;
}

const line = (count: number) => ({
  names: ['a'],
  values: new Float64Array(count).map((_, at) => at / count),
});
const watchGeneralMethod = () => vi.spyOn(Trajectories.prototype, 'answer');

describe('sweepTable', () => {
  const table = { names: ['b', 'a'], values: [0.1, 0.2, 0.3, 0.4] };
  const { cos, sin } = Math;

  it('has the point, the observable and the name as its axes', async () => {
    const found = await sweepTable(pair(), table, { observable: ['Z0', 'Z1'], gradient: true });
    const points = [
      [0.2, 0.1],
      [0.4, 0.3],
    ];
    expect(
      distance(
        found.expectation!,
        points.flatMap(([a, b]) => [cos(a), cos(a) * cos(b)]),
      ),
    ).toBeLessThan(1e-14);
    const slopes = points.flatMap(([a, b]) => [0, -sin(a), -cos(a) * sin(b), -sin(a) * cos(b)]);
    expect(distance(found.gradient!, slopes)).toBeLessThan(1e-14);
    expect(found).toMatchObject({ points: 2, qubits: 2, gradientNames: ['b', 'a'] });
    expect(Object.keys(found)).not.toContain('standardError');
  });

  it('takes other parameters from params, and differentiates by any that are named', async () => {
    const options = { observable: 'Z1', params: { b: 0.5 } };
    const column = { names: ['a'], values: Float32Array.of(0.25) };
    expect(
      (await sweepTable(pair(), column, { ...options, gradient: true })).gradientNames,
    ).toEqual(['a']);
    const { gradient } = await sweepTable(pair(), column, { ...options, gradient: ['b'] });
    expect(distance(gradient!, [-cos(0.25) * sin(0.5)])).toBeLessThan(1e-14);
  });

  it('gives the counts, means and seeds of sweep, which run repeats', async () => {
    const options = { noise: NOISE, shots: 300, seed: 5, observable: 'Z1' };
    const found = await sweepTable(pair(), table, options);
    const listed = await sweep(
      pair(),
      [
        { a: 0.2, b: 0.1 },
        { a: 0.4, b: 0.3 },
      ],
      options,
    );
    expect(found.counts).toEqual(listed.map(({ counts }) => counts));
    expect([...found.seeds!]).toEqual(listed.map(({ seed }) => seed));
    expect([...found.standardError!]).toEqual(listed.map(({ standardError }) => standardError));
    const again = await run(pair(), {
      ...options,
      params: { a: 0.4, b: 0.3 },
      seed: found.seeds![1],
    });
    expect(again.counts).toEqual(found.counts![1]);
  });

  it('gives the states of qubits that are not stored too', async () => {
    const { states } = await sweepTable(
      new Circuit(3).ry('a', 1),
      { names: ['a'], values: [1] },
      { states: true },
    );
    expect(distance(states!, [cos(0.5), 0, 0, 0, sin(0.5), ...range(11).fill(0)])).toBeLessThan(
      1e-15,
    );
  });

  it.each([3, 2 ** 20])('reads %i values when it is called', async (count) => {
    const { names, values } = line(count);
    const result = sweepTable(new Circuit(1).ry('a', 0), { names, values }, { observable: 'Z0' });
    values.fill(9);
    expect(distance((await result).expectation!, line(count).values.map(cos))).toBeLessThan(1e-11);
  });

  it('gives empty arrays for no points', async () => {
    const found = await sweepTable(pair(), { names: ['a', 'b'], values: [] }, { observable: 'Z0' });
    expect([found.points, found.expectation?.length]).toEqual([0, 0]);
  });

  it.each([
    [
      { ...table, values: Float64Array.of(0, 0, 0, NaN) },
      {},
      'point 2 of the sweep: the parameter a must be a finite number, not NaN',
    ],
    [
      { ...table, values: [0, 0, '1', 0] },
      {},
      'point 2 of the sweep: the parameter b must be a finite number, not "1"',
    ],
    [{ ...table, values: [0, 0, 0] }, {}, 'not whole rows for 2 names'],
    [{ ...table, values: [[0, 0]] }, {}, 'a flat array of numbers'],
    [{ names: ['a'], values: [0] }, {}, 'the parameter b has no value'],
    [{ names: ['a', 'a'], values: [0, 0] }, {}, 'names has a twice'],
    [{ names: ['a', 'c'], values: [0, 0] }, {}, 'there is no parameter "c"'],
    [[{ a: 0, b: 0 }], {}, 'sweepTable needs a table'],
    [table, { params: { a: 1 } }, 'a is in both the table and `params`'],
    [table, { observable: 'Z0', weights: [1, 1] }, 'give `gradient` too'],
    [
      table,
      { observable: 'Z0', gradient: true, weights: [1] },
      'give 2, for 2 points of 1 observable',
    ],
    [
      table,
      { observable: 'Z0', gradient: true, weights: [1, Infinity] },
      'point 2 of the sweep: the weight of observable 1',
    ],
    [table, { observable: 'Z0', gradient: ['c'] }, 'there is no parameter "c"'],
    [table, { states: true, noise: NOISE }, 'states need one final state'],
  ])('refuses %j with %j', async (given, options, message) => {
    const result = sweepTable(pair(), given as never, options);
    await expect(result).rejects.toThrow(ArgumentError);
    await expect(result).rejects.toThrow(message);
  });

  it('refuses states that no array can hold, and leaves its own options to itself', async () => {
    await expect(sweepTable(new Circuit(40).rx('a', 0), line(2), { states: true })).rejects.toThrow(
      LimitError,
    );
    await expect(run(new Circuit(1), { states: true } as never)).rejects.toThrow(
      'only sweepTable takes `states`',
    );
  });
});

describe('runAll', () => {
  const circuits = [
    pair(),
    new Circuit(3).h(0).cx(0, 2).measureAll(),
    layers(5, 2),
    new Circuit(26).x(25).h(0),
  ];

  it('gives what run gives for each circuit and its own seed', async () => {
    const options = { shots: 200, noise: NOISE, observable: 'Z0' };
    const results = await runAll(circuits, { ...options, seed: 3, params: { a: 1, b: 2 } });
    expect(new Set(results.map(({ seed }) => seed)).size).toBe(circuits.length);
    for (const [at, params] of [{ a: 1, b: 2 }, {}, { a: 1 }, {}].entries()) {
      const alone = await run(circuits[at], {
        ...options,
        params: params as never,
        seed: results[at].seed,
        shards: 1,
      });
      expect(results[at].counts).toEqual(alone.counts);
      expect(results[at].expectation).toBeCloseTo(alone.expectation!, 12);
    }
    expect(await runAll([])).toEqual([]);
  });

  it('names the circuit that is at fault', async () => {
    await expect(runAll(circuits, { params: { a: 1, b: 2 }, observable: 'Z2' })).rejects.toThrow(
      'circuit 1: observable: qubit 2',
    );
    const bad = new Circuit(1).rx('sqrt(a)', 0);
    await expect(runAll([circuits[2], bad], { params: { a: -1 } })).rejects.toThrow(
      'circuit 2: an angle of rx is NaN where a is -1',
    );
    await expect(runAll([circuits[1], 'x' as never])).rejects.toThrow(
      'circuit 2: runAll needs a Circuit',
    );
    await expect(runAll([circuits[1]], { params: { a: 1 } })).rejects.toThrow(
      'none of the circuits has a parameter "a"',
    );
  });
});

describe('a batch', () => {
  it('is what run and sweep take for small circuits, with no change to the caller', async () => {
    const general = watchGeneralMethod();
    await run(layers(6, 3), { params: { a: 1 }, noise: NOISE });
    await sweep(layers(12, 3), [{ a: 1 }, { a: 2 }], { observable: 'Z0', gradient: true });
    await run(parseQasm(`${HEAD} qubit q; bit c; while (!c) { h q; c = measure q; }`));
    expect(general).not.toHaveBeenCalled();
    await run(layers(6, 3), { params: { a: 1 }, shards: 1 });
    expect(general).toHaveBeenCalledOnce();
  });

  it('keeps its program for new params, and notices any change to the circuit', async () => {
    const compile = vi.spyOn(loadAddon().batch, 'compile');
    const circuit = new Circuit(1).ry('a', 0).ry(0.125, 0);
    const valueAt = async (a: number) =>
      (await run(circuit, { params: { a }, observable: 'Z0' })).expectation;
    for (const a of range(3)) expect(await valueAt(a)).toBeCloseTo(Math.cos(a + 0.125), 14);
    expect(compile).toHaveBeenCalledOnce();
    circuit.ry(1, 0);
    expect(await valueAt(1)).toBeCloseTo(Math.cos(2.125), 14);
    Object.assign(circuit.instructions[1], { params: [0.5] });
    expect(await valueAt(1)).toBeCloseTo(Math.cos(2.5), 14);
  });

  it('names the first point and the parameter at which an angle has no value', async () => {
    const values = range(50_000).map((at) => (at === 40_000 || at === 45_000 ? -2 : 1));
    await expect(
      sweepTable(new Circuit(1).rx('log(a)', 0), { names: ['a'], values }, { observable: 'Z0' }),
    ).rejects.toThrow('point 40001 of the sweep: an angle of rx is NaN where a is -2');
    const divides = sweep(parseQasm(`${HEAD} input int n; qubit q; rx(6 / n) q;`), [
      { n: 1 },
      { n: 0 },
    ]);
    await expect(divides).rejects.toThrow(ProgramError);
    await expect(divides).rejects.toThrow(/division by zero[^]*point 2 of the sweep/);
  });

  it('leaves integers past 2^53 to the general method, from the first point that has one', async () => {
    const circuit = parseQasm(
      `${HEAD} input int n; output int k; qubit q; x q; int m = measure q; k = (m << n) + 1;`,
    );
    const results = await sweep(circuit, [{ n: 3 }, { n: 60 }, { n: 4 }], { shots: 2 });
    expect(results.map(({ outputs }) => outputs)).toEqual(
      [9, 2n ** 60n + 1n, 17].map((k) => ({ k: { [String(k)]: 2 } })),
    );
  });

  it('follows conditions and delays that depend on the point', async () => {
    const general = watchGeneralMethod();
    const circuit = parseQasm(
      `${HEAD} input bool flip; input float a; qubit q; if (flip) x q; ry(a) q;`,
    );
    const { gradient } = await sweepTable(
      circuit,
      { names: ['flip', 'a'], values: [0, 1, 1, 1, 0, 2] },
      { observable: 'Z0', gradient: true },
    );
    expect(distance(gradient!, [-Math.sin(1), Math.sin(1), -Math.sin(2)])).toBeLessThan(1e-14);
    const noise: NoiseModel = {
      version: 1,
      gates: [{ after: ['delay'], channel: 'thermal-relaxation', t1: 1, t2: 1 }],
    };
    const decay = await sweepTable(
      new Circuit(1).x(0).delay('t', [0]),
      { names: ['t'], values: [0.5, 2] },
      { noise, shots: 1e5, seed: 1, method: 'trajectories' },
    );
    decay.counts!.forEach((counts, at) =>
      expect(counts[1] / 1e5).toBeCloseTo(Math.exp(-[0.5, 2][at]), 2),
    );
    expect(general).not.toHaveBeenCalled();
  });

  it.each([undefined, 1])(
    'counts a channel without a choice in a gradient, with shards: %s',
    async (shards) => {
      const [c, s] = [Math.cos(0.3), Math.sin(0.3)];
      const noise: NoiseModel = {
        version: 1,
        gates: [
          {
            after: ['ry'],
            channel: 'kraus',
            operators: [
              [
                [c, -s],
                [s, c],
              ],
            ],
          },
        ],
      };
      const { gradient } = await run(new Circuit(1).ry('t', 0), {
        noise,
        shards,
        params: { t: 0.4 },
        observable: 'Z0',
        gradient: true,
      });
      expect(gradient!.t).toBeCloseTo(-Math.sin(1), 12);
    },
  );

  it.each([
    [
      'few errors',
      { noise: { ...NOISE, gates: [{ ...NOISE.gates![0], p: 1e-4 }] }, shots: 200_000 },
    ],
    ['many errors', { noise: NOISE, shots: 5000 }],
    [
      'more shots than are drawn at once',
      { noise: { version: 1, readout: [{ zeroToOne: 0.01, oneToZero: 0.02 }] }, shots: 2_200_000 },
    ],
  ] as const)('has the same counts however it is cut up, with %s', async (_, asked) => {
    const options = {
      ...(asked as object),
      seed: 7,
      params: { a: 1 },
      method: 'trajectories' as const,
    };
    const [circuit, counts] = [layers(5, 3), [] as unknown[]];
    for (const placement of [{ threads: 1 }, { threads: 7 }, { shards: 2 }])
      counts.push((await run(circuit, { ...options, ...placement })).counts);
    expect(counts.slice(1)).toEqual([counts[0], counts[0]]);
  });

  it('shows progress in steps, and stops on the way', async () => {
    let now = performance.now();
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
    const [circuit, options] = [layers(10, 10), { observable: 'Z0', threads: 1 }];
    const told: number[] = [];
    await sweepTable(circuit, line(8000), {
      ...options,
      onProgress: ({ fraction }) => told.push(fraction),
    });
    expect(told).toEqual(told.toSorted((a, b) => a - b));
    expect(told.indexOf(1)).toBe(told.length - 1);
    expect(Math.max(...told.map((fraction, at) => fraction - (told[at - 1] ?? 0)))).toBeLessThan(
      0.3,
    );

    const controller = new AbortController();
    const onProgress = vi.fn<(progress: Progress) => void>(() => controller.abort('enough'));
    await expect(
      sweepTable(circuit, line(1e6), { ...options, signal: controller.signal, onProgress }),
    ).rejects.toBe('enough');
    expect(onProgress).toHaveBeenCalledOnce();
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  });

  it('lets timers run during a loop of small runs', async () => {
    const signal = AbortSignal.timeout(1);
    await expect(async () => {
      for (let turn = 0; turn < 200_000; turn++)
        await run(pair(), { params: { a: 1, b: 2 }, shots: 1, signal });
    }).rejects.toThrow('timeout');
  });
});

it('draws as one state does where a gate with a parameter follows a measurement', async () => {
  const noise: NoiseModel = {
    version: 1,
    gates: [{ after: ['rx'], channel: 'depolarizing', p: 0.2 }],
  };
  const circuit = new Circuit(3).h(1).measure(1, 0).rx('a', 0).cx(2, 1).measure(0, 1).measure(1, 2);
  const options = {
    noise,
    method: 'trajectories',
    shots: 1000,
    seed: 1,
    params: { a: 0.7 },
  } as const;
  expect((await run(circuit, options)).counts).toEqual(
    (await run(circuit, { ...options, shards: 1 })).counts,
  );
});
