// What the server must do on any placement.

import { afterAll, beforeAll, expect, it } from 'vitest';
import { Circuit, run, type NoiseModel, type PlacementOptions } from '../../src/index.js';
import { range } from '../support/random.js';
import { distance } from '../support/reference.js';
import type { Client, JobResult } from '../support/serve-client.js';

const ladder = (qubits: number) =>
  range(qubits).flatMap((qubit) => [
    ['ry', [qubit], [1 + qubit]],
    ['x', [(qubit + 1) % qubits], [], [qubit]],
  ]);
const NOISE: NoiseModel = {
  version: 1,
  gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.3 }],
};
/** It would take days. */
export const ENDLESS = {
  circuit: { qubits: 14, instructions: range(30).flatMap(() => ladder(14)) },
  noise: NOISE,
  shots: 2e9,
};
/** <Z1> is cos 2t. */
export const PAIR = {
  qubits: 4,
  parameters: ['t'],
  instructions: [
    ['ry', [0], [['*', 2, 't']]],
    ['x', [1], [], [0]],
  ],
};

function countsOf({ counts: { keys, shots } }: JobResult): Record<string, number> {
  const length = keys.length / shots.length;
  const keyAt = (at: number) => String.fromCharCode(...keys.slice(at * length, (at + 1) * length));
  return Object.fromEntries(shots.map((own, at) => [keyAt(at), own]));
}

export function testServer(start: () => Client, placement: PlacementOptions): void {
  let client: Client;
  const resultOf = async (job: object, numbers?: number[]) => {
    const { results, error } = await client.ask({ id: 1, jobs: [job], placement }, numbers);
    expect(error).toBeUndefined();
    expect(results![0].backend).toBe(placement.backend);
    return results![0];
  };
  beforeAll(async () => {
    client = start();
    expect((await client.next()).protocol).toBe(1);
  });
  afterAll(async () => expect(await client.close(), client.stderr).toBe(0));

  it('gives the values and gradients of a table, with every byte intact', async () => {
    const everyByte = range(256).map(
      (byte) => new Float64Array(Uint8Array.of(byte, 10, 13, 10, byte, 4, 240, 63).buffer)[0],
    );
    const values = range(40).flatMap((turn) => everyByte.map((value) => value * 2 ** -(turn % 4)));
    const job = {
      circuit: PAIR,
      values: { f64: [0, values.length] },
      observable: 'Z1',
      gradient: true,
    };
    const { expectation, gradient } = await resultOf(job, values);
    expect(
      distance(
        expectation,
        values.map((t) => Math.cos(2 * t)),
      ),
    ).toBeLessThan(1e-11);
    expect(
      distance(
        gradient,
        values.map((t) => -2 * Math.sin(2 * t)),
      ),
    ).toBeLessThan(1e-11);
  });

  it.each(['trajectories', 'density-matrix'] as const)(
    "gives the library's counts by %s",
    async (method) => {
      const circuit = new Circuit(4).addRegister('c', 3);
      for (const qubit of range(4)) circuit.ry(1 + qubit, qubit).cx(qubit, (qubit + 1) % 4);
      circuit
        .measure(0, 0)
        .ifEquals(0, 1, (then) => then.h(1, { openControls: [3] }))
        .measure(1, 1)
        .measure(2, 2);
      const instructions = [
        ...ladder(4),
        ['measure', [0], 0],
        ['if', [], ['bits', 0, 1], [['h', [1], [], [-4]]]],
        ['measure', [1], 1],
        ['measure', [2], 2],
      ];
      const options = { noise: NOISE, shots: 200, seed: 5, method };
      const result = await resultOf({ circuit: { qubits: 4, bits: 3, instructions }, ...options });
      expect(countsOf(result)).toEqual((await run(circuit, { ...options, backend: 'cpu' })).counts);
    },
  );

  it('gives the state of each history', async () => {
    const instructions = [
      ['initialize', [0, 3], [0.6, 0, 0, 0, 0, 0, 0, 0.8]],
      ['measure', [0], 0],
      ['if', [], ['bits', 0, 1], []],
      ['snapshot', [], 'after', { state: true }],
    ];
    const { snapshots } = await resultOf({
      circuit: { qubits: 4, bits: 1, instructions },
      shots: 100,
      seed: 1,
      eachHistory: true,
    });
    const [{ after }] = snapshots as {
      after: { bits: string; shots: number; state: number[] }[];
    }[];
    expect(after.map(({ bits }) => bits).sort()).toEqual(['0', '1']);
    expect(after[0].shots + after[1].shots).toBe(100);
    for (const { bits, state } of after)
      expect(
        distance(
          state,
          range(32).map((at) => +(at === (bits === '1' ? 19 : 0))),
        ),
      ).toBeLessThan(1e-12);
  });

  it('reports progress, cancels the request in hand and one that waits, and goes on', async () => {
    client.send({ id: 'first', jobs: [ENDLESS], placement, progress: true });
    client.send({ id: 'second', jobs: [ENDLESS], placement });
    expect((await client.next()).progress!.fraction).toBeLessThan(1);
    client.send({ cancel: 'second' });
    client.send({ cancel: 'first' });
    const ends = [];
    while (ends.length < 2) {
      const { id, error } = await client.next();
      if (error) ends.push([id, error.code]);
    }
    expect(ends).toEqual([
      ['first', 'QSIM_CANCELLED'],
      ['second', 'QSIM_CANCELLED'],
    ]);
    expect((await resultOf({ circuit: PAIR, values: [0], observable: 'Z1' })).expectation).toEqual([
      1,
    ]);
  });

  it('goes on after a mistake, and after a state that does not fit', async () => {
    const codeOf = async (job: object) =>
      (await client.ask({ id: 2, jobs: [job], placement })).error?.code;
    expect(await codeOf({ circuit: PAIR, values: [0], shots: -1 })).toBe('QSIM_BAD_ARGUMENT');
    expect(await codeOf({ circuit: { qubits: 48, instructions: ladder(48) } })).toBe(
      'QSIM_OUT_OF_MEMORY',
    );
    expect(await codeOf({ circuit: PAIR, values: [0] })).toBeUndefined();
  });
}
