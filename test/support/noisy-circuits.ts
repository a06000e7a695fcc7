// Random noisy circuits, each as a circuit with a model and as steps for the reference.

import { Circuit } from '../../src/circuit/circuit.js';
import type { GateNoise, NoiseModel } from '../../src/circuit/noise/model.js';
import { buildCircuit } from './build-circuit.js';
import { randomUnitary, range, seededRandom, type Rows } from './random.js';
import type { GateName } from './reference-gates.js';
import type { NoisyStep, ReferenceChannel } from './reference-noise.js';
import { step, type Step } from './reference.js';

export const CHANNEL_KINDS = [
  'depolarizing',
  'pauli',
  'amplitude-damping',
  'phase-damping',
  'thermal-relaxation',
  'kraus',
  'weak kraus',
  'unitary kraus',
] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

export interface NoisyCase {
  readonly circuit: Circuit;
  readonly noise: NoiseModel;
  /** Up to the final measurements. */
  readonly steps: readonly NoisyStep[];
  readonly measurements: readonly NoisyStep[];
}

/** The gates that get noise, on one, two and three qubits. */
const NOISY_GATES: readonly GateName[] = ['x', 'cx', 'ccx'];

/**
 * Three qubits with a channel on `width` of them, or on each of them if it takes only one. A
 * dynamic case also has a measurement that controls a gate, a reset, and readout errors.
 */
export function noisyCase(
  kind: ChannelKind,
  width: number,
  isDynamic: boolean,
  seed: number,
): NoisyCase {
  const random = seededRandom(seed);
  const shuffled = () =>
    range(3)
      .map((qubit) => [random(), qubit])
      .sort(([a], [b]) => a - b)
      .map(([, qubit]) => qubit);
  const { noise, isSingle } = randomChannel(kind, width, random);
  const gate = NOISY_GATES[width - 1];
  const withNoise = (plain: Step): NoisyStep[] => {
    if (plain.gate !== gate) return [plain];
    const places = isSingle ? plain.qubits.map((qubit) => [qubit]) : [plain.qubits];
    return [plain, ...places.map((qubits) => ({ noise, qubits }))];
  };
  const wrong = range(3).map((): [number, number] =>
    isDynamic ? [0.2 * random(), 0.3 * random()] : [0, 0],
  );

  const circuit = new Circuit(3).addRegister('c', 4);
  const steps: NoisyStep[] = [];
  const add = (...plain: Step[]) => {
    circuit.append(buildCircuit(3, plain));
    steps.push(...plain.flatMap(withNoise));
  };
  const turn = (qubit: number) => step('u', [qubit], 3 * random(), 6 * random(), 6 * random());
  for (let layer = 0; layer < 2; layer++) {
    // One qubit is still asleep at the first channel.
    add(
      ...shuffled()
        .slice(1 - layer)
        .map(turn),
    );
    add(...NOISY_GATES.map((name, at) => step(name, shuffled().slice(0, at + 1))));
    if (!isDynamic || layer > 0) continue;
    const [measured, other] = shuffled();
    const body = step(gate, shuffled().slice(0, width));
    circuit
      .measure(measured, 3)
      .ifEquals(3, 1, buildCircuit(3, [body]))
      .reset(other);
    steps.push(
      { measure: measured, bit: 3, wrong: wrong[measured] },
      { bit: 3, ifOne: withNoise(body) },
      { reset: other },
    );
  }
  add(...range(3).map(turn));
  for (const qubit of range(3)) circuit.measure(qubit, qubit);

  const rule: GateNoise = { ...noise, after: [gate] };
  const readout = wrong.map(([zeroToOne, oneToZero], at) => ({
    zeroToOne,
    oneToZero,
    qubits: [at],
  }));
  return {
    circuit,
    noise: { version: 1, gates: [rule], readout },
    steps,
    measurements: range(3).map((qubit) => ({ measure: qubit, bit: qubit, wrong: wrong[qubit] })),
  };
}

export function randomChannel(
  kind: ChannelKind,
  width: number,
  random: () => number,
): { noise: ReferenceChannel; isSingle?: boolean } {
  const p = 0.1 + 0.3 * random();
  const excitedPopulation = random() < 0.3 ? 0 : random();
  const unitary = (qubits: number) => randomUnitary('dense', qubits, random() * 2 ** 31);
  const scaled = (share: number, rows: Rows) =>
    rows.map((row) => row.map(({ re, im }) => ({ re: re * share ** 0.5, im: im * share ** 0.5 })));
  // The first columns of a unitary matrix, cut in two, are the operators of a channel.
  const size = 2 ** width;
  const columns = unitary(width + 1).map((row) => row.slice(0, size));
  const halves = [columns.slice(0, size), columns.slice(size)];
  switch (kind) {
    case 'depolarizing':
      return { noise: { channel: kind, p } };
    case 'pauli': {
      const terms = [
        ['XZY', p / 2],
        ['IYX', p / 3],
        ['ZIZ', p],
      ] as const;
      const probabilities = Object.fromEntries(
        terms.map(([label, share]) => [label.slice(-width), share]),
      );
      return { noise: { channel: kind, probabilities } };
    }
    case 'amplitude-damping':
      return { noise: { channel: kind, p, excitedPopulation }, isSingle: true };
    case 'phase-damping':
      return { noise: { channel: kind, p: 2 * p }, isSingle: true };
    case 'thermal-relaxation':
      return {
        noise: { channel: kind, t1: 50, t2: 10 + 90 * random(), time: 40 * p, excitedPopulation },
        isSingle: true,
      };
    case 'kraus':
      return { noise: { channel: 'kraus', operators: halves } };
    case 'weak kraus': {
      const operators = [...halves.map((half) => scaled(p, half)), scaled(1 - p, unitary(width))];
      return { noise: { channel: 'kraus', operators } };
    }
    case 'unitary kraus':
      return {
        noise: {
          channel: 'kraus',
          operators: [p, 1 - p].map((share) => scaled(share, unitary(width))),
        },
      };
  }
}
