import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { Circuit } from '../../../src/circuit/circuit.js';
import type { NoiseModel } from '../../../src/circuit/noise/model.js';
import { parseQasm } from '../../../src/qasm/parse.js';
import type { RunOptions } from '../../../src/run/read-request.js';
import { run } from '../../../src/run/run.js';
import { TakenOver, batchRun, batchTable } from '../../support/batches.js';
import { buildCircuit } from '../../support/build-circuit.js';
import { FAMILIES, partlyAsleep, rotationLayer } from '../../support/circuit-families.js';
import { classicalPrograms } from '../../support/classical-programs.js';
import { buildDynamicCircuit, dynamicSteps } from '../../support/dynamic-circuits.js';
import { CHANNEL_KINDS, noisyCase } from '../../support/noisy-circuits.js';
import { randomState, range, seededRandom } from '../../support/random.js';
import { distance, evolve, step, zeroState } from '../../support/reference.js';
import { shotsApart } from '../../support/statistics.js';
import { describeTarget, select, takingTurn, type Target } from '../../support/targets.js';
import { cases, circuitOf, differencesOf } from '../../support/variational-cases.js';
import { scaled, seedFor } from '../settings.js';
import { expectTable, tableOf, tableOptionsOf, withSavedState } from '../tables.js';

const ONE_AT_A_TIME = { backend: 'cpu', precision: 'f64', shards: 1, mpi: 'off' } as const;
const NOISE: NoiseModel = {
  version: 1,
  gates: [
    { after: ['cx', 'cz'], channel: 'depolarizing', p: 0.02 },
    { after: ['h', 'ry'], channel: 'pauli', probabilities: { X: 0.01, Y: 0.02 } },
  ],
  readout: [{ zeroToOne: 0.02, oneToZero: 0.05 }],
};

const isSingle = (target: Target) => target.options.precision === 'f32';

/**
 * The other suites check the general method against references. A batch must draw the same shots, and
 * find the same means. In single precision, a shot that goes another way takes its later outcomes along.
 */
async function expectSameShots(
  circuit: Circuit,
  given: RunOptions,
  targets: readonly Target[],
  what = '',
): Promise<void> {
  const options = { ...given, method: 'trajectories' as const };
  const plain = await run(circuit, { ...options, ...ONE_AT_A_TIME });
  for (const target of targets) {
    const label = `${describeTarget(target)} ${what}`;
    const found = await batchRun(circuit, { ...options, ...select(target, circuit.qubits) });
    const shots = options.shots!;
    expect(shotsApart(found.counts!, plain.counts!), label).toBeLessThanOrEqual(
      isSingle(target) ? 2 + 0.002 * shots : 0,
    );
    if (!isSingle(target)) expect(found.outputs, label).toEqual(plain.outputs);
    // Single precision takes a very rare outcome for rounding noise, and may so find no branching.
    if (!isSingle(target)) expect('standardError' in found, label).toBe('standardError' in plain);
    const [own, other] = [found, plain].map(({ expectation = [], standardError }) =>
      [expectation, standardError ?? [expectation].flat().fill(0)].flat(),
    );
    expect(own.length, label).toBe(other.length);
    expect(distance(own, other), label).toBeLessThan(isSingle(target) ? 0.01 + 4 / shots : 1e-9);
  }
}

/** Checks the kernel that runs whole circuits on one core or one GPU block. */
export function batchSuite(name: string, targets: readonly Target[]): void {
  // The largest takes several tiles on every device, in either precision.
  const sizes = [1, 2, 3, 5, 8, 11, 16];
  const settings = (title: string, runs: number) => ({
    seed: seedFor(`${name} batch ${title}`),
    numRuns: scaled(runs),
  });

  describe('a batch', () => {
    it.each(Object.entries({ ...FAMILIES, 'qubits that stay 0': partlyAsleep }))(
      'has the amplitudes of %s',
      async (title, family) => {
        for (const [turn, qubits] of sizes.entries()) {
          const start = fc.oneof(
            fc.constant([]),
            rotationLayer(range(qubits)),
            rotationLayer(range(qubits)),
          );
          for (const parts of fc.sample(
            fc.tuple(start, family(range(qubits))),
            settings(`${title} ${qubits}`, 1),
          )) {
            const steps = [
              step('gphase', [], 't' as never),
              ...parts.flat().slice(0, qubits > 12 ? 70 : undefined),
            ];
            const expected = evolve(zeroState(qubits), steps.slice(1));
            for (const target of takingTurn(targets, turn, 2)) {
              const options = { ...select(target, qubits), states: true };
              const { states } = await batchTable(buildCircuit(qubits, steps), options, {
                names: ['t'],
                values: [0],
              });
              expect(
                distance(states, expected),
                describeTarget(target) + JSON.stringify(steps),
              ).toBeLessThan(isSingle(target) ? 1e-4 : 1e-11);
            }
          }
        }
      },
    );

    it.each([
      { fewest: 1, most: 5, runs: 8 },
      { fewest: 6, most: 10, runs: 4 },
      { fewest: 15, most: 15, runs: 1 },
    ])(
      'has every output and gradient on $fewest to $most qubits',
      async ({ fewest, most, runs }) => {
        for (const [turn, drawn] of fc
          .sample(cases(fewest, most), settings(`outputs ${fewest}`, runs))
          .entries()) {
          const test =
            most > 12
              ? { ...drawn, steps: drawn.steps.slice(0, 50), points: drawn.points.slice(0, 1) }
              : drawn;
          const start = turn % 2 === 0 ? randomState(test.qubits, turn) : undefined;
          const check = async (load?: string) => {
            const gradient = test.points.flatMap((point) => differencesOf(test, point, start));
            for (const target of takingTurn(targets, turn >> 1, 2)) {
              const options = { ...select(target, test.qubits), load };
              expectTable(
                await batchTable(
                  circuitOf(test),
                  { ...options, ...tableOptionsOf(test) },
                  tableOf(test),
                ),
                test,
                start,
                target,
              );
              const each = await batchTable(
                circuitOf(test),
                { ...options, observable: test.observables, gradient: ['a', 'b', 'c'] },
                tableOf(test),
              );
              expect(
                distance(each.gradient, gradient),
                describeTarget(target) + JSON.stringify(test),
              ).toBeLessThan(isSingle(target) ? 2e-3 : 1e-6);
            }
          };
          await (start ? withSavedState(start, check) : check());
        }
      },
    );

    it.each([
      { qubits: 2, shots: 4000, runs: 12 },
      { qubits: 6, shots: 4000, runs: 12 },
      { qubits: 16, shots: 50, runs: 2 },
    ])('draws the shots of dynamic circuits on $qubits qubits', async ({ qubits, shots, runs }) => {
      for (const [seed, steps] of fc
        .sample(dynamicSteps(qubits, qubits > 12 ? 2 : 4), settings(`dynamic ${qubits}`, runs))
        .entries()) {
        const options = { shots, seed, observable: ['Z0 + X1', 'Y0 Z1 + 2'] };
        await expectSameShots(
          buildDynamicCircuit(qubits, steps),
          options,
          takingTurn(targets, seed, 2),
          JSON.stringify(steps),
        );
      }
    });

    it.each(CHANNEL_KINDS.map((kind, turn) => ({ kind, turn })))(
      'draws the shots of $kind noise',
      async ({ kind, turn }) => {
        for (const run of range(scaled(3))) {
          const seed = seedFor(`${name} batch noise ${kind} ${run}`) >>> 0;
          const { circuit, noise } = noisyCase(kind, 1 + (run % 3), (run + turn) % 2 === 0, seed);
          const options = {
            noise,
            seed,
            shots: run % 3 === 0 ? 3000 : 200,
            observable: 'Y0 X1 - Z2',
          };
          await expectSameShots(
            circuit,
            options,
            takingTurn(targets, run + turn, 2),
            `seed ${seed}`,
          );
        }
      },
    );

    it.each([11, 16])('draws the noisy shots of layers on %i qubits', async (qubits) => {
      const circuit = new Circuit(qubits);
      for (const layer of range(2)) {
        for (const qubit of range(qubits)) circuit.ry(0.3 + qubit, qubit).rx(layer, qubit);
        for (const qubit of range(qubits - 1))
          circuit
            .rz(0.7, qubit + 1)
            .cx(qubit, qubit + 1)
            .p(0.2, qubit + 1);
      }
      const relaxation = {
        after: ['ry', 'cx'],
        channel: 'thermal-relaxation',
        t1: 40,
        t2: 60,
        time: 1,
      } as const;
      const noise = { ...NOISE, gates: [...NOISE.gates!, relaxation] };
      const options = {
        noise,
        shots: 12,
        seed: seedFor(name) >>> 0,
        observable: 'X3 + Y9 Z10 + Z0',
      };
      await expectSameShots(circuit, options, targets);
    });

    it('draws the shots of Clifford circuits', async () => {
      for (const seed of range(scaled(12))) {
        const circuit = cliffordCircuit(
          6 + (seed % 4),
          seededRandom(seedFor(`${name} Clifford ${seed}`)),
        );
        const options = {
          seed,
          shots: seed % 2 === 0 ? 100 : 3000,
          noise: seed % 2 === 0 ? NOISE : undefined,
        };
        await expectSameShots(circuit, options, takingTurn(targets, seed >> 1, 2), `seed ${seed}`);
      }
    });

    it('works out classical expressions, conditions and loops', async () => {
      const programs = fc.sample(classicalPrograms, {
        ...settings('classical', 30),
        numRuns: Math.max(scaled(30), 12),
      });
      // Random divisions draw warnings about their remainders.
      vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
      let batched = 0;
      for (const [seed, text] of programs.entries()) {
        const options = {
          seed,
          shots: 60,
          params: { given: seed - 9, theta: 0.3 * seed },
          noise: seed % 3 === 0 ? NOISE : undefined,
        };
        try {
          await expectSameShots(parseQasm(text), options, takingTurn(targets, seed >> 1, 4), text);
          batched++;
        } catch (error) {
          if (!(error instanceof TakenOver)) throw error;
        }
      }
      expect(batched).toBeGreaterThan(0.5 * programs.length);
    });
  });
}

function cliffordCircuit(qubits: number, random: () => number): Circuit {
  const below = (limit: number) => Math.floor(random() * limit);
  const circuit = new Circuit(qubits).addRegister('c', 2);
  const addGate = () => {
    const a = below(qubits);
    const b = (a + 1 + below(qubits - 1)) % qubits;
    const quarter = (below(8) * Math.PI) / 2;
    circuit[(['h', 'h', 's', 'sdg', 'sx', 'x', 'y'] as const)[below(7)]](a);
    circuit[(['rx', 'ry', 'rz', 'p'] as const)[below(4)]](quarter, b);
    if (below(5) === 0) circuit.rzx(quarter, a, b).y(a, { openControls: [b] });
    else
      circuit[(['cx', 'cx', 'cy', 'cz', 'swap', 'iswap', 'ecr', 'dcx'] as const)[below(8)]](a, b);
  };
  for (const bit of [0, 1, 0]) {
    range(8).forEach(addGate);
    circuit.measure(below(qubits), bit).ifEquals(bit, 1, addGate).reset(below(qubits));
  }
  return circuit.measureAll();
}
