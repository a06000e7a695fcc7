import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Circuit } from '../../../src/circuit/circuit.js';
import type { StateReadings } from '../../../src/methods/results.js';
import type { RunOptions } from '../../../src/run/read-request.js';
import { run, unpack } from '../../../src/run/run.js';
import { buildCircuit } from '../../support/build-circuit.js';
import { everyGate, partlyAsleep, rotationLayer } from '../../support/circuit-families.js';
import { simulate } from '../../support/internals.js';
import {
  PROGRAM_BITS,
  buildNoisyProgram,
  labels,
  noisyProgram,
  someQubits,
  withAngles,
} from '../../support/noisy-programs.js';
import { randomState, range } from '../../support/random.js';
import { DensityReference, type NoisyStep } from '../../support/reference-noise.js';
import { finiteDifference } from '../../support/reference-observables.js';
import { diagonalOf, entropyOf, reducedOf } from '../../support/reference-reduced.js';
import { distance, evolve, zeroState } from '../../support/reference.js';
import { sigmas } from '../../support/statistics.js';
import { describeTarget, select, takingTurn, type Target } from '../../support/targets.js';
import { scaled, seedFor } from '../settings.js';
import { withSavedState } from '../tables.js';

const PLAIN = { backend: 'cpu', precision: 'f64', shards: 1, mpi: 'off' } as const;
const toleranceOf = (target: Target) => (target.options.precision === 'f32' ? 3e-4 : 1e-10);

interface Asked {
  readonly strings: readonly string[];
  readonly kept: readonly number[];
}

const askedOf = (qubits: number) =>
  fc.record({
    strings: fc.tuple(labels(qubits), labels(qubits, 'IZ')),
    kept: someQubits(qubits, 4),
  });

function optionsOf({ strings, kept }: Asked) {
  const observable = strings.map((label) => [[label, 1] as const]);
  return { observable, densityMatrix: kept, entropy: kept.toReversed() };
}

/** All the numbers of some readings, and what the reference has for them. */
function compared(
  found: StateReadings,
  reference: DensityReference,
  { strings, kept }: Asked,
): [number[], number[]] {
  const matrix = reference.reduced(kept);
  return [
    [found.expectation!, found.densityMatrix!, found.entropy!, found.probabilities ?? []].flat(3),
    [
      ...strings.map((label) => reference.expectation(label)),
      ...matrix,
      entropyOf(matrix),
      ...(found.probabilities ? diagonalOf(matrix) : []),
    ],
  ];
}

/** Checks density matrices, reduced states and snapshots against the reference. */
export function densitySuite(name: string, targets: readonly Target[], mostQubits: number): void {
  const settings = (title: string, runs: number) => ({
    seed: seedFor(`${name} density ${title}`),
    numRuns: scaled(runs),
  });
  const on = (target: Target, circuit: Circuit, options: RunOptions, copyBytes?: number) =>
    simulate(circuit, { ...options, ...select(target, circuit.qubits) }, { copyBytes }).then(
      unpack,
    );

  describe('a density matrix', () => {
    it.each([
      { qubits: 1, parts: 3, runs: 2 },
      { qubits: 2, parts: 4, runs: 3 },
      { qubits: 3, parts: 5, runs: 4 },
      { qubits: 5, parts: 6, runs: 4 },
      // It takes several tiles on every device.
      { qubits: 8, parts: 4, runs: 1 },
    ])('has every output on $qubits qubits', async ({ qubits, parts, runs }) => {
      const drawn = fc.tuple(
        noisyProgram(qubits, 1, 0),
        noisyProgram(qubits, parts, qubits > 5 ? 1 : 3),
        askedOf(qubits),
      );
      for (const [turn, [before, after, asked]] of fc
        .sample(drawn, settings(`outputs ${qubits}`, runs))
        .entries()) {
        const circuit = buildNoisyProgram(qubits, before)
          .snapshot('half')
          .append(buildNoisyProgram(qubits, after));
        const measured = range(Math.min(qubits, 2)).map((qubit) => ({
          measure: qubit,
          bit: PROGRAM_BITS + qubit,
          wrong: [0, 0] as const,
        }));
        for (const { measure, bit } of measured) circuit.measure(measure, bit);
        const options = {
          ...optionsOf(asked),
          probabilities: asked.kept,
          method: 'density-matrix',
          shots: 5000,
          seed: turn,
        } as const;
        const results = [];
        for (const target of takingTurn(targets, turn + qubits, qubits > 5 ? 2 : 4))
          results.push({
            target,
            found: await on(target, circuit, options, turn % 2 === 0 ? 0 : undefined),
          });

        const reference = new DensityReference(qubits).run(before);
        const label = (target: Target) =>
          describeTarget(target) + JSON.stringify([before, after, asked]);
        for (const { target, found } of results)
          expect(
            distance(...compared(found.snapshots!.half[0], reference, asked)),
            label(target),
          ).toBeLessThan(toleranceOf(target));
        reference.run(after);
        for (const { target, found } of results) {
          expect(distance(...compared(found, reference, asked)), label(target)).toBeLessThan(
            toleranceOf(target),
          );
          expect([found.method, found.standardError]).toEqual(['density-matrix', [0, 0]]);
        }
        const distribution = reference.run(measured).distribution(PROGRAM_BITS + qubits);
        const { counts } = await run(circuit, { ...options, ...PLAIN });
        for (const { target, found } of results) {
          for (const key of Object.keys({ ...found.counts, ...distribution }))
            expect(
              sigmas(found.counts![key] ?? 0, options.shots, distribution[key] ?? 0),
              label(target),
            ).toBeLessThan(5);
          if (target.options.precision === 'f64')
            expect(found.counts, label(target)).toEqual(counts);
        }
      }
    });

    it.each([2, 4])('has exact gradients on %i qubits, from any state', async (qubits) => {
      const drawn = fc.tuple(noisyProgram(qubits, 3, 2), labels(qubits), labels(qubits, 'IZ'));
      for (const [turn, [steps, ...strings]] of fc
        .sample(drawn, settings(`gradient ${qubits}`, 2))
        .entries()) {
        const varied = (...formulas: ((angle: number) => number | string)[]): NoisyStep[] => {
          let count = 0;
          return withAngles(steps, (angle) => formulas.at(count++ % 5)?.(angle) ?? angle);
        };
        const circuit = buildNoisyProgram(
          qubits,
          varied(
            (angle) => `${angle} + a`,
            (angle) => `${angle} - a * b`,
          ),
        );
        const start =
          turn % 2 === 0 ? undefined : randomState(qubits, turn).map((part) => 1.2 * part);
        const energy = (a: number, b: number) => {
          const reference = new DensityReference(qubits, start).run(
            varied(
              (angle) => angle + a,
              (angle) => angle - a * b,
            ),
          );
          return reference.expectation(strings[0]) - 2 * reference.expectation(strings[1]);
        };
        const expected = [
          energy(0.4, 0.7),
          finiteDifference((shift) => energy(0.4 + shift, 0.7)),
          finiteDifference((shift) => energy(0.4, 0.7 + shift)),
        ];
        const observable = [
          [strings[0], 1],
          [strings[1], -2],
        ] as const;
        const check = async (load?: string) => {
          for (const target of takingTurn(targets, turn + qubits / 2, 4)) {
            const options = {
              observable,
              gradient: true,
              params: { a: 0.4, b: 0.7 },
              load,
              method: 'density-matrix',
            } as const;
            const { expectation, gradient } = await on(
              target,
              circuit,
              options,
              qubits === 2 ? 0 : undefined,
            );
            const { a, b } = gradient as Record<string, number>;
            expect(
              distance([expectation as number, a, b], expected),
              describeTarget(target) + JSON.stringify([steps, strings]),
            ).toBeLessThan(Math.max(toleranceOf(target), 1e-7));
          }
        };
        await (start ? withSavedState(start, check) : check());
      }
    });
  });

  it('has the reduced states and the entropy of a pure state', async () => {
    for (const [turn, qubits] of [1, 3, 6, 9, 12, Math.min(mostQubits, 15)].entries()) {
      const all = range(qubits);
      const steps = fc.oneof(
        partlyAsleep(all),
        fc.tuple(rotationLayer(all), everyGate(all)).map((parts) => parts.flat()),
      );
      for (const [gates, order] of fc.sample(
        fc.tuple(steps, fc.shuffledSubarray(all, { minLength: qubits })),
        settings(`pure ${qubits}`, 2),
      )) {
        // The larger matrix takes several blocks.
        const [kept, cut] = [order.slice(0, qubits === 9 ? 7 : 1 + turn), order.slice(-4)];
        const state = evolve(zeroState(qubits), gates);
        const expected = [...reducedOf(state, kept), entropyOf(reducedOf(state, cut))];
        const entropy = qubits > 8 ? order.slice(0, -4) : cut;
        for (const target of takingTurn(targets, turn, 2)) {
          const found = await on(target, buildCircuit(qubits, gates), {
            densityMatrix: kept,
            entropy,
          });
          expect(
            distance([found.densityMatrix!, found.entropy!].flat(3), expected),
            describeTarget(target) + JSON.stringify([gates, order]),
          ).toBeLessThan(toleranceOf(target));
        }
      }
    }
  });

  it('has, as means over trajectories, the readings of the density matrix', async () => {
    const shots = 400;
    for (const [turn, [steps, asked]] of fc
      .sample(fc.tuple(noisyProgram(3, 2, 1), askedOf(3)), settings('means', 2))
      .entries()) {
      const circuit = buildNoisyProgram(3, steps).snapshot('end', {
        ...optionsOf(asked),
        probabilities: asked.kept,
      });
      const reference = new DensityReference(3).run(steps);
      for (const target of takingTurn(targets, turn, 8)) {
        const found = await on(
          target,
          circuit,
          { ...optionsOf(asked), method: 'trajectories', shots, seed: turn },
          turn % 2 === 0 ? 0 : undefined,
        );
        const [own, expected] = compared(found.snapshots!.end[0], reference, asked);
        const label = describeTarget(target) + JSON.stringify([steps, asked]);
        own.forEach((value, at) =>
          expect(Math.abs(value - expected[at]), label).toBeLessThan(5 / Math.sqrt(shots)),
        );
        const [atEnd] = compared(found, reference, asked);
        expect(distance(atEnd, own.slice(0, atEnd.length)), label).toBeLessThan(
          toleranceOf(target),
        );
      }
    }
  });
}
