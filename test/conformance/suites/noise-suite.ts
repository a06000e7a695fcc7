import { describe, expect, it } from 'vitest';
import { Circuit } from '../../../src/circuit/circuit.js';
import type { NoiseModel } from '../../../src/circuit/noise/model.js';
import { unpack } from '../../../src/run/run.js';
import { simulate } from '../../support/internals.js';
import { CHANNEL_KINDS, noisyCase } from '../../support/noisy-circuits.js';
import { range } from '../../support/random.js';
import { DensityReference } from '../../support/reference-noise.js';
import { shotsApart, sigmas } from '../../support/statistics.js';
import { describeTarget, select, takingTurn, type Target } from '../../support/targets.js';
import { scaled, seedFor } from '../settings.js';

const SHOTS = 20_000;
const PLAIN: Target = { options: { backend: 'cpu', precision: 'f64', shards: 1, mpi: 'off' } };

interface Task {
  readonly circuit: Circuit;
  readonly noise: NoiseModel;
  readonly shots: number;
  readonly seed: number;
}

async function countsOn(target: Target, { circuit, ...task }: Task, copyBytes?: number) {
  const options = { ...select(target, circuit.qubits), ...task, method: 'trajectories' as const };
  const { counts = {} } = await unpack(await simulate(circuit, options, { copyBytes }));
  return counts;
}

function expectDistribution(
  counts: Record<string, number>,
  shots: number,
  distribution: Record<string, number>,
  label: string,
): void {
  expect(Object.values(counts).reduce((sum, count) => sum + count)).toBe(shots);
  for (const key of Object.keys({ ...counts, ...distribution })) {
    expect(sigmas(counts[key] ?? 0, shots, distribution[key] ?? 0), `${key} ${label}`).toBeLessThan(
      5,
    );
  }
}

/** Checks noisy counts against density matrices, and that a seed's counts ignore the layout. */
export function noiseSuite(name: string, targets: readonly Target[], mostQubits: number): void {
  describe.each(CHANNEL_KINDS.map((kind, turn) => ({ kind, turn })))(
    '$kind noise',
    ({ kind, turn }) => {
      it('has the counts of the density matrix, whatever the target', async () => {
        for (const run of range(scaled(3))) {
          const seed = seedFor(`${name} noise ${kind} ${run}`) >>> 0;
          const width = 1 + (run % 3);
          const { steps, measurements, ...built } = noisyCase(
            kind,
            width,
            (run + turn) % 3 === 0,
            seed,
          );
          const distribution = new DensityReference(3).run(steps).run(measurements).distribution(4);
          // Wide gates have many histories, each of which takes time.
          const task = { ...built, seed, shots: SHOTS / [1, 10, 40][width - 1] };
          const plain = await countsOn(PLAIN, task);
          expectDistribution(plain, task.shots, distribution, `seed ${seed}`);

          // The targets take turns, so that each gets several channels.
          for (const target of takingTurn(targets, turn + 3 * run, 8)) {
            const label = `${describeTarget(target)} seed ${seed}`;
            const counts = await countsOn(target, task);
            expectDistribution(counts, task.shots, distribution, label);
            if (target.options.precision === 'f64') expect(counts, label).toEqual(plain);
            if (width > 1) continue;
            // In single precision, rounding may decide a draw.
            expect(shotsApart(await countsOn(target, task, 0), counts), label).toBeLessThanOrEqual(
              target.options.precision === 'f32' ? 2 : 0,
            );
          }
        }
      });
    },
  );

  it('has the expectation values of the density matrix, within their standard errors', async () => {
    const labels = ['IIZ', 'XYI', 'YZX'];
    const observable = labels.map((label) => [[label, 1] as const]);
    for (const [turn, target] of targets.entries()) {
      const seed = seedFor(`${name} noisy expectation ${turn}`) >>> 0;
      const kind = CHANNEL_KINDS[turn % CHANNEL_KINDS.length];
      const { circuit, noise, steps } = noisyCase(kind, 1, turn % 3 === 0, seed);
      const reference = new DensityReference(3).run(steps);
      const options = {
        ...select(target, 3),
        noise,
        observable,
        seed,
        shots: SHOTS,
        method: 'trajectories' as const,
      };
      const result = await simulate(circuit, options);
      const [means, errors] = [result.expectation, result.standardError] as number[][];
      labels.forEach((label, at) => {
        const error = Math.abs(means[at] - reference.expectation(label));
        expect(error, `${describeTarget(target)} seed ${seed}`).toBeLessThan(5 * errors[at] + 1e-5);
        expect(errors[at]).toBeLessThan(1.01 / Math.sqrt(SHOTS));
      });
    }
  });

  it('has the same noisy counts on a state of many tiles', async () => {
    const qubits = Math.min(mostQubits, 16);
    const circuit = new Circuit(qubits);
    for (const qubit of range(qubits)) circuit.ry(0.3 + qubit, qubit);
    for (const qubit of range(qubits - 1)) circuit.cx(qubit, qubit + 1).rx(0.7, qubit);
    const noise: NoiseModel = {
      version: 1,
      gates: [
        { after: ['cx'], channel: 'depolarizing', p: 0.02 },
        { after: ['ry', 'rx'], channel: 'thermal-relaxation', t1: 50, t2: 70, time: 1 },
      ],
      readout: [{ zeroToOne: 0.02, oneToZero: 0.05 }],
    };
    const task = { circuit, noise, shots: 12, seed: seedFor(`${name} wide noise`) >>> 0 };
    const plain = await countsOn(PLAIN, task);
    for (const target of targets) {
      const apart = shotsApart(await countsOn(target, task), plain);
      expect(apart, describeTarget(target)).toBeLessThanOrEqual(
        target.options.precision === 'f32' ? 1 : 0,
      );
    }
  });
}
