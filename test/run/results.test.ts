// What results mean where a circuit, a state or a sweep is out of the ordinary.

import { describe, expect, it } from 'vitest';
import { Circuit, StateVector, parseQasm, run, sweep, toQasm } from '../../src/index.js';
import { sigmas } from '../support/statistics.js';

const near = (value: number) => expect.closeTo(value, 12) as number;

it('gives each point of a sweep a seed of its own, with which run repeats it', async () => {
  const circuit = new Circuit(3).ry('t', 0).h(1).h(2);
  const points = Array.from({ length: 5 }, () => ({ t: 1 }));
  const results = await sweep(circuit, points, { seed: 7 });
  expect(new Set(results.map(({ counts }) => JSON.stringify(counts))).size).toBe(5);
  expect(results[0].seed).toBe(7);
  for (const { seed, counts } of results) {
    expect((await run(circuit, { seed, params: { t: 1 } })).counts).toEqual(counts);
  }
});

describe('whether a measurement is final', () => {
  const start = 'input bool flag; qubit[3] q; bit[2] c; bit d; h q[0]; c[0] = measure q[0];';
  // c[1] is 0 in every shot, so no shot runs what it guards.
  it.each<[string, number]>([
    ['', 1],
    ['if (c[1] && c[0]) x q[2];', 0],
    ['if (c[0] && c[1]) x q[2];', 0],
    ['if (!c[1] || c[0]) x q[2];', 0],
    ['if (c[1]) { if (c[0]) x q[2]; }', 0],
    ['if (c[1]) z q[0];', 0],
    ['while (c[1]) { reset q[0]; }', 0],
    ['d = c[0];', 1],
    ['d = c[0]; if (c[1] && d) x q[2];', 0],
    ['c[0] = 0; if (c[0]) x q[2];', 1],
    ['if (flag && c[0]) x q[2];', 1],
    ['if (c[0] && flag) x q[2];', 1],
    ['if (c[1]) end; h q[1]; c[1] = measure q[1];', 1],
    ['while (c[1]) { if (d) break; d = c[0]; }', 0],
    ['delay[1us] q[0];', 1],
  ])('is a property of the circuit: %s', async (rest, x) => {
    const params = { flag: false };
    const open = await run(parseQasm(start + rest), { observable: 'X0', params });
    const given = await run(parseQasm(start + rest, { params }), { observable: 'X0' });
    expect([open.expectation, given.expectation]).toEqual([near(x), near(x)]);
  });

  it('may differ between two uses of one circuit', async () => {
    const part = new Circuit(1).h(0).measure(0, 0);
    const twice = new Circuit(2)
      .append(part)
      .append(part, [1])
      .ifEquals(1, 1, (then) => then.z(0));
    const { expectation } = await run(twice, { observable: ['X0', 'X1'] });
    expect(expectation).toEqual([near(0), near(1)]);
  });
});

describe('outputs', () => {
  const outputsOf = async (circuit: Circuit) => (await run(circuit, { shots: 10 })).outputs;
  const one = 'qubit q; x q;';
  it.each<[string, Record<string, string> | undefined]>([
    ['output int n; int other; n = 2 + int(measure_it(q)); other = n;', { n: '3' }],
    ['int n = int(measure_it(q)); int fixed = 4; bool b = measure q;', { n: '1', b: 'true' }],
    ['int n; if (measure_it(q)) n = -5;', { n: '-5' }],
    ['output bit c; int n = int(measure_it(q));', undefined],
    ['output float[64] f; f = 0.5; output angle[2] a; a = pi;', { f: '0.5', a: `${Math.PI}` }],
    ['output array[int, 2, 2] m; m[1, 0] = int(measure_it(q));', { m: '{{0, 0}, {1, 0}}' }],
    [
      'output complex w; w = 1 - 2im; output duration d; d = 1us + 2dt;',
      { w: '1-2im', d: '1000ns+2dt' },
    ],
    ['if (measure_it(q)) end; output int late = 3;', { late: '0' }],
  ])('of %s', async (body, values) => {
    const circuit = parseQasm(
      `def measure_it(qubit a) -> bit { return measure a; } ${one} ${body}`,
    );
    const expected =
      values &&
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { [value]: 10 }]));
    expect(await outputsOf(circuit)).toEqual(expected);
    expect(await outputsOf(parseQasm(toQasm(circuit)))).toEqual(expected);
    await using state = await StateVector.create({ qubits: 1 });
    expect((await state.apply(circuit)).outputs).toEqual(values);
  });

  it('leave out what depends on an input alone', async () => {
    const circuit = parseQasm('input int k; qubit q; int n; if (k > 0) n = 1;');
    expect((await run(circuit, { params: { k: 1 } })).outputs).toBeUndefined();
  });

  it('leave a final measurement final, and share its readout error with the bits', async () => {
    const circuit = parseQasm('qubit q; bit c; h q; c = measure q; output bool b = c;');
    const noise = { version: 1, readout: [{ zeroToOne: 0.5, oneToZero: 0 }] } as const;
    const options = { noise, amplitudes: [1], shots: 8000, seed: 1 };
    const { counts, outputs, amplitudes } = await run(circuit, options);
    expect(amplitudes).toEqual([[1, near(Math.SQRT1_2), near(0)]]);
    expect(outputs).toEqual({ b: { false: counts![0], true: counts![1] } });
    expect(sigmas(counts![1], 8000, 0.75)).toBeLessThan(5);
  });

  it('outlast a circuit that is appended', async () => {
    const reading = (name: string) => parseQasm(`qubit q; x q; output bool ${name} = measure q;`);
    const outputs = await outputsOf(reading('a').append(reading('b')));
    expect(outputs).toEqual({ a: { true: 10 }, b: { false: 10 } });
  });
});

it.each(['f32', 'f64'] as const)(
  'lists no rounding noise as likely outcomes in %s',
  async (precision) => {
    const there = new Circuit(4);
    for (let layer = 0; layer < 12; layer++)
      there.u(layer, 1, 2, layer % 4).ch(layer % 4, (layer + 1) % 4);
    const circuit = there.compose(there.inverse()).ry(2e-4, 1);
    const { mostLikely } = await run(circuit, { mostLikely: 16, precision });
    expect(mostLikely!.map(([bits]) => bits)).toEqual(['0000', '0010']);
  },
);

it('normalises no exact output of a state that was given', async () => {
  await using state = await StateVector.fromArray([3, 0, 0, 4]);
  expect(await state.expectation(['Z0', 'Y0', '2'])).toEqual([near(-7), near(24), near(50)]);
  expect([...(await state.probabilities([0]))]).toEqual([near(9), near(16)]);
  expect(await state.mostLikely(2)).toEqual([
    ['1', near(16)],
    ['0', near(9)],
  ]);
  expect(await state.innerProduct(state)).toEqual({ re: near(25), im: near(0) });
  await using empty = await StateVector.fromArray([0, 0, 0, 0]);
  expect([await empty.expectation('Z0 + 1'), await empty.mostLikely(1)]).toEqual([0, []]);
});

describe('an observable', () => {
  const ones = new Circuit(2).x(0).x(1);
  it.each([
    ['0.5 Z0\n0.25 Z1\n-2 Z0 Z1\n1', -1.75],
    ['Z0 +\nZ1', -2],
    ['Z0\n* Z1', 1],
    ['2 [Z0\nZ1]', 2],
    ['Z0 - 0.5', -1.5],
  ])('%j is read', async (observable, value) => {
    expect((await run(ones, { observable })).expectation).toEqual(near(value));
  });

  it.each([
    ['Z0\nZ1', /line 2, column 1 could begin a term/],
    ['0.5\r\nZ1', /line 2/],
    ['Z0 -0.5\nZ1 -0.3\n', /line 1, column 4 comes after its Paulis/],
    ['Z0 Z1\t0.5', /comes after its Paulis/],
    ["[('X', 1)]", /has 1 letter, and there are 2 qubits[^]*"IX"/],
    ["[('IIX', 1)]", /qubit 2 is out of range/],
  ])('%j is refused', async (observable, message) => {
    await expect(run(ones, { observable })).rejects.toThrow(message);
  });

  it('may be as wide as the chip of a program with physical qubits', async () => {
    const observable = [[['ZIIXIX', 1]], [['XIIXIX', 1]]] as const;
    const { expectation } = await run(parseQasm('h $0; cx $0, $2;'), { observable });
    expect(expectation).toEqual([near(1), 0]);
  });
});

it('takes an array input as an array, or by its elements', async () => {
  const circuit = parseQasm('input array[float[64], 2] w; qubit q; ry(w[0] + 2 * w[1]) q;');
  const options = { observable: 'X0', gradient: true };
  const { gradient } = await run(circuit, { ...options, params: { w: [0.25, 0.5] } });
  expect(gradient).toEqual({ 'w[0]': near(Math.cos(1.25)), 'w[1]': near(2 * Math.cos(1.25)) });
  const again = await run(parseQasm(toQasm(circuit)), {
    ...options,
    params: { 'w[0]': 0.25, 'w[1]': 0.5 },
  });
  expect(again.gradient).toEqual(gradient);
});

it('holds a register for each of 100,000 measurements', async () => {
  const circuit = new Circuit(1).x(0);
  for (let bit = 0; bit < 100_000; bit++) circuit.addRegister(`c${bit}`, 1).measure(0, bit);
  expect((await run(circuit, { shots: 3 })).counts).toEqual({
    [Array(100_000).fill(1).join(' ')]: 3,
  });
});
