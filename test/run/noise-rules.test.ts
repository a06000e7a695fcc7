// Which rules of a noise model fit which instructions. Each channel here is a certain flip, so the
// one key of the counts shows where it acted.

import { describe, expect, it, vi } from 'vitest';
import { isStandardName } from '../../src/circuit/noise/gate-names.js';
import {
  Circuit,
  parseQasm,
  run,
  sweep,
  toQasm,
  type NoiseModel,
  type RunOptions,
} from '../../src/index.js';
import { BRAKET, FALLBACKS, INCLUDES, PRIMITIVES } from '../../src/qasm/gates/library.js';
import { sigmas } from '../support/statistics.js';

type Rule = NonNullable<NoiseModel['gates']>[number];

const flip = (label: string, after: string | string[], ...qubits: number[][]): Rule => ({
  channel: 'pauli',
  probabilities: { [label]: 1 },
  after: [after].flat(),
  ...(qubits.length > 0 && { qubits }),
});
const relaxation: Rule = { after: ['delay'], channel: 'thermal-relaxation', t1: 1e-4, t2: 1e-4 };

async function runWith(program: string, gates: Rule[], more: RunOptions & { dt?: number } = {}) {
  const notes: string[] = [];
  vi.spyOn(process, 'emitWarning').mockImplementation((text) => void notes.push(String(text)));
  const { dt, ...options } = more;
  const noise = { version: 1, gates, dt } as const;
  return { ...(await run(parseQasm(program), { noise, seed: 1, ...options })), notes };
}

describe('a rule', () => {
  it.each<[string, string, Rule[], string]>([
    ['u fits U', 'U(0, 0, 0) q[0];', [flip('X', 'u')], '001'],
    ['U fits u3', 'u3(0, 0, 0) q[0];', [flip('X', 'U')], '001'],
    ['u1 fits phase', 'phase(1) q[1];', [flip('X', 'u1')], '010'],
    ['cnot fits cx', 'cx q[0], q[1];', [flip('IX', 'cnot')], '001'],
    ['cx fits CX', 'CX q[0], q[1];', [flip('IX', 'cx')], '001'],
    ['CNOT fits cx', 'cx q[0], q[1];', [flip('IX', 'CNOT')], '001'],
    ['SX fits sx', 'sx q[0]; sxdg q[0];', [flip('X', 'SX')], '001'],
    ['ZZ is not zz', 'zz(1) q[0], q[1];', [flip('IX', 'ZZ')], '000'],
    ["Z is not z where it is the program's own", 'gate Z a { } z q[0];', [flip('X', 'Z')], '000'],
    ["sx is not a program's own v", 'gate v a { z a; } v q[0];', [flip('X', 'sx')], '000'],
    [
      'fits a defined gate in another case',
      'gate Mine a { z a; } Mine q[2];',
      [flip('X', 'mine')],
      '100',
    ],
    ['fits a gate with an empty body', 'gate wait a { } wait q[1];', [flip('X', 'wait')], '010'],
    [
      'fits a gate that ends in a delay',
      'gate g a { z a; delay[1ns] a; } g q[1];',
      [flip('X', 'g')],
      '010',
    ],
    [
      "fits Qiskit's numbered copy",
      'gate rzx_1 a, b { } rzx_1 q[0], q[1];',
      [flip('XI', 'rzx')],
      '010',
    ],
    ['yields to the very spelling', 'U(0, 0, 0) q[0];', [flip('X', 'u'), flip('Z', 'U')], '000'],
    ['acts once under two names', 'cx q[0], q[1];', [flip('IX', ['cx', 'cnot'])], '001'],
    [
      'does not add up with a third spelling',
      'U(0, 0, 0) q[0];',
      [flip('X', 'u'), flip('X', 'u3')],
      '001',
    ],
    ['keeps its order on a symmetric gate', 'cz q[1], q[0];', [flip('IX', 'cz', [0, 1])], '001'],
    ['fits symmetric controls', 'ccx q[1], q[0], q[2];', [flip('IIX', 'ccx', [0, 1, 2])], '001'],
    ['misses the other order of cx', 'cx q[1], q[0];', [flip('IX', 'cx', [0, 1])], '000'],
    [
      'yields to the very order',
      'cz q[1], q[0];',
      [flip('IX', 'cz', [0, 1]), flip('IX', 'cz', [1, 0])],
      '010',
    ],
    ['acts once for both orders', 'cz q[1], q[0];', [flip('IX', 'cz', [0, 1], [1, 0])], '010'],
    ['acts on each qubit of a delay', 'delay[1dt] q[0], q[2];', [flip('X', 'delay')], '101'],
    ['acts on its own qubits of a delay', 'delay[1us];', [flip('X', 'delay', [1])], '010'],
  ])('%s', async (_, body, rules, key) => {
    expect((await runWith(`qubit[3] q; ${body}`, rules)).counts).toEqual({ [key]: 1024 });
  });

  it('gets a note, with the nearest name, only if nothing has its name', async () => {
    const rules = [flip('X', ['x', 'ecr', 'mcry', 'unused', 'CNOT']), flip('X', ['cxx', 'mien'])];
    const { notes } = await runWith('qubit q; gate unused a { } gate mine a { } x q;', rules);
    expect(notes).toEqual([
      expect.stringMatching(/"cxx".*the nearest is \w*xx?$/),
      expect.stringMatching(/"mien".*the nearest is mine$/),
    ]);
  });

  it('may name any gate that the reader knows', () => {
    const libraries = [BRAKET, FALLBACKS[3], PRIMITIVES[3], ...INCLUDES.values()];
    const gates = libraries.flatMap((library) => [...library.values()]);
    const acting = gates.filter((gate) => gate.kind !== 'built-in' || gate.parts.length > 0);
    expect(acting.map(({ name }) => name).filter((name) => !isStandardName(name))).toEqual([]);
  });
});

describe('a relaxation without a time', () => {
  const shots = 20_000;
  it.each([
    'qubit q; x q; delay[100us] q;',
    'qubit q; x q; delay[50000dt] q;',
    'qubit q; x q; duration d = 20us + 15000dt; delay[2 * d] q;',
    'qubit q; x q; duration d = 25us; for int i in [1:2] { delay[d] q; d += 50us; }',
    'OPENQASM 2; include "qelib1.inc"; opaque delay_1234567890(t) a; qreg q[1]; x q; delay(2e4) q; delay_1234567890(3e4) q;',
    'OPENQASM 2; include "hqslib1.inc"; qreg q[1]; x q; sleep(1e-4) q;',
  ])('takes the length of the delay: %s', async (program) => {
    for (const text of [program, toQasm(parseQasm(program))]) {
      const { counts } = await runWith(text, [relaxation], { dt: 2e-9, shots });
      expect(sigmas(counts![1], shots, Math.exp(-1))).toBeLessThan(5);
    }
  });

  it('follows a parameter', async () => {
    const circuit = new Circuit(1).x(0).delay('t * 1e-6', [0]);
    const noise = { version: 1, gates: [relaxation] } as const;
    const results = await sweep(circuit, [{ t: 0 }, { t: 50 }], { noise, shots, seed: 2 });
    expect(results[0].counts).toEqual({ 1: shots });
    expect(sigmas(results[1].counts![1], shots, Math.exp(-0.5))).toBeLessThan(5);
  });

  it.each([
    ['delay[5dt] q;', /1:16: error: this delay is in dt/],
    ['stretch s; delay[s] q;', /only a device knows/],
    ['delay[tdt] q;', /only a device knows/],
    ['delay[-1us] q;', /of -0.000001 s/],
  ])('refuses %s, which runs without it', async (body, message) => {
    await expect(runWith(`qubit q; ${body}`, [relaxation])).rejects.toThrow(message);
    expect((await run(parseQasm(`qubit q; ${body}`))).counts).toEqual({ 0: 1024 });
  });

  it('is refused for a gate', async () => {
    const rule = { ...relaxation, after: ['delay', 'x'] };
    await expect(runWith('qubit q;', [rule])).rejects.toThrow('noise.gates[0].time must be');
  });

  it("stores none of a chip's idle qubits, and leaves a final measurement final", async () => {
    const idle = Array.from({ length: 126 }, (_, at) => `delay[9us] $${at + 1};`).join('');
    const program = `bit c; h $0; c = measure $0; delay[1s] $0; ${idle}`;
    const { expectation, shards } = await runWith(program, [relaxation], { observable: 'X0' });
    expect(expectation).toBeCloseTo(1, 12);
    expect(shards[0].bytes).toBe(32);
    const flipped = await runWith(program, [flip('X', 'delay')], { observable: 'Z7' });
    expect(flipped.expectation).toBeCloseTo(-1, 12);
  });
});

describe('under readout errors alone', () => {
  const readout = [{ zeroToOne: 0.1, oneToZero: 0.3, qubits: [0, 2] }];
  const noise = { version: 1, readout } as const;

  it('probabilities include them, for stored qubits and others', async () => {
    const { probabilities } = await run(new Circuit(3).x(0).x(1), {
      noise,
      probabilities: [2, 1, 0],
    });
    const expected = [0, 0, 0.27, 0.03, 0, 0, 0.63, 0.07];
    expect(probabilities).toEqual(expected.map((value) => expect.closeTo(value, 12) as number));
  });

  it('mostLikely is refused', async () => {
    await expect(run(new Circuit(3), { noise, mostLikely: 1 })).rejects.toThrow(
      /readout error of qubit 0/,
    );
  });

  it('each of 127 qubits is misread at its own rate', async () => {
    const shots = 20_000;
    const wide = { version: 1, readout: [{ zeroToOne: 0.02, oneToZero: 0.2 }] } as const;
    const { counts } = await run(new Circuit(127).x(0).x(64), { noise: wide, shots, seed: 3 });
    for (let qubit = 0; qubit < 127; qubit++) {
      const ones = Object.entries(counts!).reduce(
        (sum, [key, n]) => sum + n * +key[126 - qubit],
        0,
      );
      expect(sigmas(ones, shots, qubit % 64 === 0 ? 0.8 : 0.02)).toBeLessThan(5);
    }
  });
});

it('refuses a rule for a delay on a pair, which could never fit', async () => {
  const rule = { after: ['delay'], channel: 'phase-damping', p: 0.1, qubits: [[0, 1]] } as const;
  const result = run(new Circuit(2).delay(1, [0, 1]), { noise: { version: 1, gates: [rule] } });
  await expect(result).rejects.toThrow('[[0], [1]]');
});

it.each(['braket nosie bit_flip(0.1) q', 'Braket noise bit_flip(0.1) q', 'qsim chanel q {}'])(
  'warns of pragma %s',
  (text) => {
    const warnings: string[] = [];
    parseQasm(`OPENQASM 3; qubit q;\n#pragma ${text}\n`, {
      onWarning: (line) => warnings.push(line),
    });
    expect(warnings).toEqual([expect.stringContaining('this pragma is ignored')]);
  },
);
