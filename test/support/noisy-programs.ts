// Random circuits of any width with channels, measurements, resets and conditions in them.

import fc, { type Arbitrary } from 'fast-check';
import { Circuit } from '../../src/circuit/circuit.js';
import { buildCircuit } from './build-circuit.js';
import { anySeed, everyGate, rotationLayer } from './circuit-families.js';
import { CHANNEL_KINDS, randomChannel } from './noisy-circuits.js';
import { range, seededRandom } from './random.js';
import type { NoisyStep } from './reference-noise.js';

export const PROGRAM_BITS = 2;

export function someQubits(qubits: number, most: number): Arbitrary<number[]> {
  return fc.shuffledSubarray(range(qubits), { minLength: 1, maxLength: Math.min(most, qubits) });
}

/** A label whose letters are mostly those of `letters`. */
export function labels(qubits: number, letters = 'IIXYZ'): Arbitrary<string> {
  return fc.string({
    unit: fc.noBias(fc.constantFrom(...letters)),
    minLength: qubits,
    maxLength: qubits,
  });
}

export function channels(qubits: number): Arbitrary<NoisyStep> {
  return fc
    .tuple(fc.noBias(fc.constantFrom(...CHANNEL_KINDS)), someQubits(qubits, 3), anySeed)
    .map(([kind, own, seed]) => {
      const { noise, isSingle } = randomChannel(kind, own.length, seededRandom(seed));
      return { noise, qubits: isSingle ? own.slice(0, 1) : own };
    });
}

/** So many parts, each with a few gates and channels, and in `stops` of them a measurement or a reset. */
export function noisyProgram(qubits: number, parts: number, stops: number): Arbitrary<NoisyStep[]> {
  const [qubit, bit] = [fc.noBias(fc.nat(qubits - 1)), fc.nat(PROGRAM_BITS - 1)];
  const gates = (most: number) => everyGate(range(qubits)).map((all) => all.slice(0, most));
  const noisy = (most: number) =>
    fc.tuple(gates(most), channels(qubits)).map((steps) => steps.flat());
  const measurement = fc.record({ measure: qubit, bit, wrong: fc.constant([0, 0] as const) });
  const conditional = fc.record({ bit, ifOne: noisy(2), ifZero: gates(1) });
  const stop = fc.oneof(
    fc.tuple(measurement, conditional),
    fc.tuple(measurement),
    fc.tuple(fc.record({ reset: qubit })),
  );
  const body = range(parts).flatMap((at): Arbitrary<NoisyStep[]>[] =>
    at < stops ? [noisy(4), stop] : [noisy(4)],
  );
  // The last layer makes every measurement a mid-circuit one.
  return fc
    .tuple(rotationLayer(range(qubits)), ...body, rotationLayer(range(qubits)))
    .map((steps) => steps.flat());
}

export function buildNoisyProgram(qubits: number, steps: readonly NoisyStep[]): Circuit {
  const circuit = new Circuit(qubits).addRegister('c', PROGRAM_BITS + qubits);
  const add = (list: readonly NoisyStep[] = []): void => {
    for (const step of list) {
      if ('gate' in step) circuit.append(buildCircuit(qubits, [step]));
      else if ('noise' in step) circuit.channel(step.noise, step.qubits);
      else if ('reset' in step) circuit.reset(step.reset);
      else if ('measure' in step) circuit.measure(step.measure, step.bit);
      else
        circuit.ifEquals(
          step.bit,
          1,
          () => add(step.ifOne),
          () => add(step.ifZero),
        );
    }
  };
  add(steps);
  return circuit;
}

/** The steps with `change` applied to each angle of their gates, in order. */
export function withAngles(
  steps: readonly NoisyStep[],
  change: (angle: number) => number | string,
): NoisyStep[] {
  return steps.map((step) => {
    if ('ifOne' in step)
      return {
        ...step,
        ifOne: withAngles(step.ifOne, change),
        ifZero: withAngles(step.ifZero ?? [], change),
      };
    return 'angles' in step
      ? { ...step, angles: step.angles.map((angle) => change(angle % 8) as number) }
      : step;
  });
}
