// The pragmas that act on qubits.

import { MAX_GATE_TARGETS } from '../../circuit/gates.js';
import type { Instruction } from '../../circuit/instruction.js';
import type { NoiseChannel } from '../../circuit/noise/model.js';
import { placeChannel } from '../../circuit/noise/read-channel.js';
import { readSnapshot, type ReadingOptions } from '../../circuit/readings/read-readings.js';
import { readUnitary } from '../../circuit/user-matrix.js';
import { ArgumentError } from '../../errors.js';
import { plural } from '../../wording.js';
import { findRepeat } from '../repeats.js';
import { nameOf, type Pragma, type Syntax } from '../syntax/tree.js';
import type { Context } from './context.js';
import { partsOf } from './values/complex.js';
import { notKnown } from './values/compute.js';
import { evaluate } from './values/expressions.js';
import { resolveQubits } from './values/references.js';
import { forEachChoice } from './values/storage.js';
import { constantOf } from './values/value.js';

/** The memory that a channel or a matrix takes beside its entries, in plain gates. */
const PRAGMA_WEIGHT = 8;

const pauli = (probabilities: Record<string, number>): NoiseChannel => ({
  channel: 'pauli',
  probabilities,
});

/** Braket's channels. Its depolarizing `p` is the chance of an error other than the identity. */
const BRAKET_NOISE: ReadonlyMap<
  string,
  [qubits: number, rule: (...values: number[]) => NoiseChannel]
> = new Map(
  Object.entries({
    bit_flip: [1, (X) => pauli({ X })],
    phase_flip: [1, (Z) => pauli({ Z })],
    pauli_channel: [1, (X, Y, Z) => pauli({ X, Y, Z })],
    depolarizing: [1, (p) => ({ channel: 'depolarizing', p: (4 * p) / 3 })],
    two_qubit_depolarizing: [2, (p) => ({ channel: 'depolarizing', p: (16 * p) / 15 })],
    two_qubit_dephasing: [2, (p) => pauli({ IZ: p / 3, ZI: p / 3, ZZ: p / 3 })],
    amplitude_damping: [1, (p) => ({ channel: 'amplitude-damping', p })],
    generalized_amplitude_damping: [
      1,
      (p, ground) => ({ channel: 'amplitude-damping', p, excitedPopulation: 1 - ground }),
    ],
    phase_damping: [1, (p) => ({ channel: 'phase-damping', p })],
  }),
);

export function runPragma(context: Context, pragma: Pragma): void {
  const { operands, offset, matrices } = pragma;
  context.refuseInGate(offset, 'a pragma');
  const isAll =
    operands.length > 0 && nameOf(operands[0]) === 'all' && !context.frame.scope.find('all');
  const references = isAll ? [] : operands.map((operand) => resolveQubits(context, operand));
  forEachChoice(context, references, (chosen) => {
    const qubits = isAll
      ? Array.from({ length: context.registers.qubits }, (_, qubit) => qubit)
      : chosen.flatMap((each) => each.qubits);
    if (findRepeat(qubits) !== undefined) {
      return context.fault(offset, 'a qubit is given to this pragma twice; its qubits must differ');
    }
    try {
      const weight = PRAGMA_WEIGHT + matrices.flat(2).length;
      for (const step of instructionsOf(context, pragma, qubits)) context.builder.add(step, weight);
    } catch (error) {
      if (!(error instanceof ArgumentError || error instanceof SyntaxError)) throw error;
      throw context.sources.error(
        offset,
        error.name === 'SyntaxError'
          ? `this pragma needs JSON, with its names in double quotes: ${error.message}`
          : error.message.replace(/^channel: rule\.?/, 'the channel: '),
      );
    }
  });
}

function instructionsOf(context: Context, pragma: Pragma, qubits: number[]): Instruction[] {
  const { name, rule, values } = pragma;
  if (name === 'snapshot' && rule !== undefined) return [snapshotOf(context, rule)];
  if (rule !== undefined) return placeChannel(JSON.parse(rule), qubits);
  const matrices = pragma.matrices.map((rows) =>
    rows.map((row) => row.map((entry) => complexOf(context, entry))),
  );
  // In Braket's matrices the first qubit is the most significant.
  const targets = qubits.toReversed();
  if (name === 'kraus') return placeChannel({ channel: 'kraus', operators: matrices }, targets);
  if (name === 'unitary') {
    if (matrices.length !== 1 || targets.length > MAX_GATE_TARGETS) {
      throw new ArgumentError(`unitary takes one matrix, on up to ${MAX_GATE_TARGETS} qubits`);
    }
    const matrix = readUnitary(matrices[0], targets.length);
    return [{ kind: 'gate', name, params: [], targets, controls: [], matrix }];
  }
  const [width, ruleOf] = BRAKET_NOISE.get(name) ?? [];
  if (!width || !ruleOf) {
    throw new ArgumentError(`${name} is none of ${[...BRAKET_NOISE.keys(), 'kraus'].join(', ')}`);
  }
  const numbers = values.map((value) => complexOf(context, value));
  const areProbabilities = numbers.every(([re, im]) => re >= 0 && re <= 1 && im === 0);
  if (
    numbers.length !== ruleOf.length ||
    !areProbabilities ||
    (width > 1 && qubits.length !== width)
  ) {
    throw new ArgumentError(
      `${name} takes ${plural(ruleOf.length, 'number')} from 0 to 1, and ${plural(width, 'qubit')}`,
    );
  }
  const channel = ruleOf(...numbers.map(([re]) => re));
  return width === 1
    ? qubits.flatMap((qubit) => placeChannel(channel, [qubit]))
    : placeChannel(channel, qubits);
}

/** From a label, which is one word or a JSON string, and perhaps outputs as JSON. */
function snapshotOf(context: Context, line: string): Instruction {
  const [, label, outputs] =
    /^\s*("(?:[^"\\]|\\.)*"|[^\s"{;]+)\s*(\{.*\})?\s*;?\s*(?:\/\/.*)?$/.exec(line.trim()) ?? [];
  if (label === undefined) {
    throw new ArgumentError(
      'a snapshot takes one word or a text in quotes as its label, and then outputs such as {"entropy": [0, 1]} or none',
    );
  }
  const given = outputs === undefined ? undefined : (JSON.parse(outputs) as ReadingOptions);
  return readSnapshot(label[0] === '"' ? JSON.parse(label) : label, given, {
    qubits: context.registers.qubits,
  });
}

function complexOf(context: Context, entry: Syntax): number[] {
  return partsOf(context, evaluate(context, entry), entry.offset).map((part) => {
    const value = constantOf(part);
    if (value !== undefined) return Number(value);
    throw notKnown(context, [part.expression], entry.offset, 'a number in a pragma');
  });
}
