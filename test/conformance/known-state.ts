// A dense, entangled state of any width whose amplitudes and samples can be checked one by one.

import { expect } from 'vitest';
import { place } from '../../src/devices/place.js';
import type { PlacementOptions } from '../../src/placement/options.js';
import { readScattered } from '../../src/statevec/access.js';
import { sampleIndices } from '../../src/statevec/observe/sample.js';
import { ShardedState } from '../../src/statevec/sharded-state.js';
import { oneShot } from '../circuit/one-shot.js';
import { buildCircuit } from '../support/build-circuit.js';
import { range, seededRandom } from '../support/random.js';
import { amplitudeByPaths, bitOf, multiply, sourcesOf } from '../support/reference-paths.js';
import { operatorOf, step, type Step } from '../support/reference.js';
import { sigmas } from '../support/statistics.js';

const SHOTS = 4000;

/** A circuit in three parts, for at least 10 qubits. */
export function knownCircuit(qubits: number) {
  const random = seededRandom(qubits);
  const rotate = (qubit: number) =>
    step('u', [qubit], 1.2 + 0.7 * random(), 6 * random(), random());
  const far = (qubit: number, distance: number) => (qubit + distance) % qubits;
  const half = Math.floor(qubits / 2);
  return {
    /** Makes a product state with no small amplitude. */
    spread: range(qubits).map(rotate),
    /** Permutes it, with phases. Every qubit is a Toffoli's target, so none can stay global. */
    entangle: range(qubits).flatMap((qubit) => [
      step('ccx', [far(qubit, half), far(qubit, qubits - 1), qubit]),
      step('cp', [qubit, far(qubit, half + 1)], 6 * random()),
      step('cx', [qubit, far(qubit, 3)]),
    ]),
    /** Makes amplitudes interfere, across the highest and the lowest bits. */
    mix: [qubits - 1, 0, qubits - 2, 1, half, qubits - 3].flatMap((qubit) => [
      rotate(qubit),
      step('cz', [qubit, far(qubit, half)]),
    ]),
  };
}

/** The amplitudes of the state that the whole of `knownCircuit` makes. */
export function knownAmplitudes(qubits: number) {
  const { spread, entangle, mix } = knownCircuit(qubits);
  const rotations = spread.map(operatorOf);
  const operators = [...entangle, ...mix].map(operatorOf);
  const productState = (index: number) =>
    rotations.reduce((value, { rows }, qubit) => multiply(value, rows[bitOf(index, qubit)][0]), {
      re: 1,
      im: 0,
    });
  return (index: number) => amplitudeByPaths(productState, operators, index);
}

/** Runs `knownCircuit`, checks its samples and amplitudes, and returns the samples. */
export async function expectKnownState(
  qubits: number,
  options: PlacementOptions & { shards: number },
): Promise<Float64Array> {
  const { spread, entangle, mix } = knownCircuit(qubits);
  const gatesOf = (steps: Step[]) => oneShot(buildCircuit(qubits, steps)).gates;
  const sharded = await ShardedState.allocate(qubits, (await place(qubits, options)).placement);
  try {
    expect(sharded.shards).toHaveLength(options.shards);
    await sharded.apply(gatesOf([...spread, ...entangle]));
    expect(sharded.stats.exchanges > 0).toBe(options.shards > 1);
    const samples = await sampleIndices(sharded, SHOTS, 11);
    expectSamples(qubits, samples);

    await sharded.apply(gatesOf(mix));
    const indices = indicesToRead(qubits);
    expectAmplitudes(qubits, indices, await readScattered(sharded, indices));
    return samples;
  } finally {
    await sharded.dispose();
  }
}

/** With the permutation undone, each bit of a sample is a coin of known bias. */
function expectSamples(qubits: number, samples: Float64Array): void {
  const { spread, entangle } = knownCircuit(qubits);
  const operators = entangle.map(operatorOf);
  const origins = samples.map((sample) =>
    operators.reduceRight((index, operator) => sourcesOf(operator, index)[0].index, sample),
  );
  expect(samples.filter((index) => index >= 2 ** (qubits - 1)).length).toBeGreaterThan(SHOTS / 4);
  spread.map(operatorOf).forEach(({ rows }, qubit) => {
    const ones = origins.filter((index) => bitOf(index, qubit) === 1).length;
    const probability = rows[1][0].re ** 2 + rows[1][0].im ** 2;
    expect(sigmas(ones, SHOTS, probability), `qubit ${qubit}`).toBeLessThan(5);
  });
}

/** Both sides of every power of two and of every quarter of the state, and others at random. */
function indicesToRead(qubits: number): number[] {
  const random = seededRandom(1);
  const size = 2 ** qubits;
  const edges = [...range(qubits).map((bit) => 2 ** bit), 0.75 * size];
  return [
    ...edges.flatMap((edge) => [edge - 1, edge]),
    size - 1,
    ...range(200).map(() => range(qubits).reduce((index) => 2 * index + Math.round(random()), 0)),
  ];
}

function expectAmplitudes(qubits: number, indices: number[], values: Float64Array): void {
  const amplitudeAt = knownAmplitudes(qubits);
  const typical = 2 ** (-qubits / 2);
  indices.forEach((index, position) => {
    const { re, im } = amplitudeAt(index);
    const error = Math.hypot(values[2 * position] - re, values[2 * position + 1] - im);
    expect(error, `amplitude ${index}`).toBeLessThan(1e-4 * Math.max(Math.hypot(re, im), typical));
  });
}
