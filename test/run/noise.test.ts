import { describe, expect, it } from 'vitest';
import { Circuit, parseQasm, run, sweep, type NoiseModel } from '../../src/index.js';
import { unpack } from '../../src/run/run.js';
import { simulate } from '../support/internals.js';
import { sigmas } from '../support/statistics.js';

const qasm = (body: string) => parseQasm(`OPENQASM 3; include "stdgates.inc"; qubit[3] q; ${body}`);

/** A model whose errors are certain, so that the counts show where it acted. */
function flipAfter(after: string[], label = 'X', qubits?: number[][]): NoiseModel {
  const probabilities = { [label]: 1 };
  return { version: 1, gates: [{ after, qubits, channel: 'pauli', probabilities }] };
}

async function runQuietly(circuit: Circuit, noise: NoiseModel, shots = 10) {
  const notices: string[] = [];
  const notify = (lines: readonly string[]) => notices.push(...lines);
  const result = await simulate(circuit, { noise, shots, seed: 1 }, { notify });
  return { ...result, counts: (await unpack(result)).counts!, notices };
}

describe('a rule names a gate as it was written', () => {
  const pair = 'gate pair a, b { id a; cz a, b; }';
  it.each<[string, NoiseModel, string]>([
    ['cx q[0], q[1];', flipAfter(['x']), '000'],
    ['cx q[0], q[1];', flipAfter(['cx']), '011'],
    ['cx q[2], q[1];', flipAfter(['cx'], 'IX'), '100'],
    [
      'cx q[0], q[1]; cx q[2], q[1];',
      flipAfter(['cx'], 'IX', [
        [2, 1],
        [1, 0],
      ]),
      '100',
    ],
    ['ctrl @ x q[0], q[2];', flipAfter(['cx']), '101'],
    ['ccx q[0], q[1], q[2];', flipAfter(['ccx'], 'XII'), '100'],
    ['u3(0, 0, 0) q[0]; U(0, 0, 0) q[1];', flipAfter(['u3']), '011'],
    ['u1(1) q[0]; p(1) q[1];', flipAfter(['p']), '011'],
    ['cu(0, 0, 0, 1) q[1], q[0];', flipAfter(['cu'], 'IX'), '010'],
    ['z q;', flipAfter(['z'], 'X', [[0], [2]]), '101'],
    ['x q[1]; reset q;', flipAfter(['reset'], 'X', [[2]]), '100'],
    [`${pair} pair q[2], q[0];`, flipAfter(['id']), '100'],
    [`${pair} pair q[2], q[0];`, flipAfter(['cz']), '101'],
    [`${pair} pair q[2], q[0];`, flipAfter(['pair', 'id', 'cz']), '101'],
    [
      `${pair} gate all a, b, c { z a; pair b, c; } all q[0], q[1], q[2];`,
      flipAfter(['pair']),
      '110',
    ],
    ['gate wide a, b { z a; } wide q[0], q[2];', flipAfter(['wide']), '101'],
    ['bit b = measure q[0]; if (!b) u1(1) q[1]; b = measure q[1];', flipAfter(['u1']), '1'],
  ])('%s', async (body, noise, key) => {
    expect((await runQuietly(qasm(body), noise)).counts).toEqual({ [key]: 10 });
  });

  it('through parameters, appending and inverting', async () => {
    const own = qasm('input float t; gate own(x) a { z a; rz(x) a; } own(t) q[0];');
    const keyOf = async (circuit: Circuit, after: string[]) =>
      Object.keys((await run(circuit, { params: { t: 1 }, noise: flipAfter(after) })).counts!);
    expect(await keyOf(new Circuit(3).append(own, [2, 1, 0]), ['own'])).toEqual(['100']);
    expect(await keyOf(own.inverse(), ['own', 'z', 'rz'])).toEqual(['000']);
  });

  it("in Circuit's methods", async () => {
    const circuit = new Circuit(4).mcx([0, 1, 2], 3).cu(0, 0, 0, 1, 0, 1);
    expect((await runQuietly(circuit, flipAfter(['mcx']))).counts).toEqual({ 1111: 10 });
    expect((await runQuietly(circuit, flipAfter(['cu'], 'XI'))).counts).toEqual({ '0010': 10 });
  });

  it('and a model that fits nothing gets a notice', async () => {
    const { notices } = await runQuietly(qasm('h q[0]; CX q[0], q[1];'), flipAfter(['cz']));
    expect(notices).toEqual([expect.stringMatching(/no noise rule fits.*are CX, h$/)]);
    expect((await runQuietly(qasm('h q[0];'), flipAfter(['cx', 'h']))).notices).toEqual([]);
  });
});

describe('a readout error', () => {
  const noise: NoiseModel = { version: 1, readout: [{ zeroToOne: 0.1, oneToZero: 0.3 }] };
  const read = 'def read(qubit a) -> bit { return measure a; }';
  const twice = { 11: 0.49, 10: 0.21, '01': 0.21, '00': 0.09 };
  it.each<[string, string, Record<string, number>]>([
    ['leaves the qubit', 'bit[2] c; x q[0]; c[0] = measure q[0]; c[1] = measure q[0];', twice],
    ['is copied', `${read} bit[2] c; c[0] = read(q[0]); c[1] = c[0];`, { 11: 0.1, '00': 0.9 }],
    ['is overwritten', 'bit[2] c; c[0] = measure q[0]; c[0] = 1;', { '01': 1 }],
    ['steers', `${read} bit c; x q[0]; if (read(q[0])) c = 1;`, { 1: 0.7, 0: 0.3 }],
    ['ends a loop', 'bit c; while (!c) c = measure q[0];', { 1: 1 }],
  ])('%s', async (_, body, distribution) => {
    const { counts } = await runQuietly(qasm(body), noise, 5000);
    for (const key of Object.keys({ ...counts, ...distribution })) {
      expect(sigmas(counts[key] ?? 0, 5000, distribution[key] ?? 0), key).toBeLessThan(5);
    }
  });

  it('acts where nothing is measured, and one after another', async () => {
    const always = { zeroToOne: 1, oneToZero: 1 };
    const readout = [always, { ...always, qubits: [1] }];
    const { counts } = await runQuietly(new Circuit(3).x(0), { version: 1, readout });
    expect(counts).toEqual({ 100: 10 });
  });
});

it('simulates each history once, however many shots have it', async () => {
  const circuit = new Circuit(2).h(0).cx(0, 1).ry(1, 0).measureAll();
  const noise: NoiseModel = {
    version: 1,
    gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.5 }],
    readout: [{ zeroToOne: 0.1, oneToZero: 0.1 }],
  };
  expect((await runQuietly(circuit, noise, 100_000)).stats.passes).toBeLessThanOrEqual(17);
});

it('keeps the norm through long damping in f32', async () => {
  const circuit = new Circuit(1).x(0);
  for (let turn = 0; turn < 300; turn++) circuit.id(0);
  const noise: NoiseModel = {
    version: 1,
    gates: [{ after: ['id'], channel: 'amplitude-damping', p: 0.01 }],
  };
  const { counts = {} } = await run(circuit, { noise, shots: 400, seed: 1, precision: 'f32' });
  expect(sigmas(counts[1] ?? 0, 400, 0.99 ** 300)).toBeLessThan(5);
});

it('has no amplitudes, unless the noise is nil', async () => {
  const withNoise = (p: number) =>
    run(new Circuit(1).x(0), {
      amplitudes: [1],
      noise: { version: 1, gates: [{ after: ['x'], channel: 'depolarizing', p }] },
    });
  await expect(withNoise(1e-9)).rejects.toThrow(/branch at the noise on qubit 0/);
  expect((await withNoise(0)).amplitudes?.[0][1]).toBeCloseTo(1, 12);
});

describe('an expectation value', () => {
  const coin = new Circuit(2).ry(1, 0).measure(0, 0).cx(0, 1);

  it('is the mean over shots where a measurement parts them', async () => {
    const options = { observable: '2 Z1', shots: 500, seed: 3 };
    const { counts = {}, expectation, standardError } = await run(coin, options);
    expect(expectation).toBeCloseTo((2 * (counts[0] - counts[1])) / 500, 12);
    expect(standardError).toBeCloseTo((4 * Math.sqrt((counts[0] * counts[1]) / 499)) / 500, 12);
  });

  it('takes shots of its own only where they branch', async () => {
    const branching = await run(coin, { observable: 'Z1', seed: 3 });
    expect(branching).toMatchObject({ shots: 1024, seed: 3 });
    expect(branching).not.toHaveProperty('counts');
    const exact = await run(new Circuit(1).h(0), { observable: 'X0', noise: { version: 1 } });
    for (const field of ['shots', 'seed', 'standardError']) expect(exact).not.toHaveProperty(field);
    await expect(run(coin, { observable: 'Z1', shots: 1 })).rejects.toThrow(/at least 2/);
  });

  it('has noise at each point of a sweep, and from trajectories no gradient', async () => {
    const circuit = qasm('input float t; ry(t) q[0];');
    const options = { observable: 'Z0', noise: flipAfter(['ry']), method: 'trajectories' as const };
    const results = await sweep(circuit, [{ t: 1 }, { t: 2 }], options);
    results.forEach(({ expectation, standardError }, at) => {
      expect(expectation).toBeCloseTo(-Math.cos(at + 1), 12);
      expect(standardError).toBe(1 / 1024);
    });
    const running = run(circuit, { ...options, params: { t: 1 }, gradient: true });
    await expect(running).rejects.toThrow(/gradient needs one final state/);
  });
});

const rule = (fields: object) => ({ version: 1, gates: [{ after: ['cx'], ...fields }] });
const mild = { channel: 'depolarizing', p: 0.1 };

it.each<[unknown, RegExp]>([
  [null, /^noise must be an object/],
  [{}, /^noise.version must be 1, and is missing/],
  [{ version: 1, gate: [] }, /no field "gate"; its fields are version, gates, readout/],
  [{ version: 1, gates: {} }, /^noise.gates must be an array/],
  [{ version: 1, readout: [{ zeroToOne: 2, oneToZero: 0 }] }, /readout\[0\].zeroToOne .* not 2/],
  [rule({ channel: 'constructor' }), /channel must be one of depolarizing, pauli/],
  [rule({ ...mild, after: 'cx' }), /after must be an array of gate names/],
  [rule({ ...mild, after: ['measure'] }), /noise.readout/],
  [rule({ ...mild, qubits: [0, 1] }), /qubits\[0\] must be like an item of \[\[0, 1\]/],
  [rule({ ...mild, p: NaN }), /p must be from 0/],
  [rule({ ...mild, p: 1.1 }), /16\/15 on 2 qubits/],
  [rule({ channel: 'pauli', probabilities: { X: 0.1, ZZ: 0.1 } }), /one length.*"ZZ"/],
  [rule({ channel: 'pauli', probabilities: { X: 0.6, Z: 0.6 } }), /add up to 1.2/],
  [rule({ channel: 'pauli', probabilities: { I: 0.5, Z: 0.25 } }), /add up to 0.75/],
  [rule({ channel: 'pauli', probabilities: { XXX: 0.1 } }), /on 3 qubits, but cx acts on 2/],
  [rule({ channel: 'thermal-relaxation', t1: 1, t2: 3, time: 1 }), /at most twice t1/],
  [
    rule({
      channel: 'kraus',
      operators: [
        [
          [1, 0],
          [0, 0.5],
        ],
      ],
    }),
    /not a channel.* 0.75 from/,
  ],
  [
    rule({
      channel: 'kraus',
      operators: [
        [
          [1, 0],
          [0, 1],
        ],
        [[0]],
      ],
    }),
    /operators\[1\]: .* 1 row/,
  ],
])('refuses the model %j', async (noise, message) => {
  const running = run(new Circuit(2).cx(0, 1), { noise: noise as NoiseModel });
  await expect(running).rejects.toThrow(message);
  await expect(running).rejects.toMatchObject({ code: 'QSIM_BAD_ARGUMENT' });
});
