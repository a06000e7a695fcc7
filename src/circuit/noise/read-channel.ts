// Checks the channel of a rule, and builds it.

import { ArgumentError, LimitError } from '../../errors.js';
import { copyData } from '../../options.js';
import { describeValue, plural } from '../../wording.js';
import type { ChannelInstruction } from '../instruction.js';
import { sizeOf, type Matrix } from '../matrix.js';
import { readMatrix, rowsOf, toRows } from '../user-matrix.js';
import type { Channel } from './channel.js';
import { Fields } from './fields.js';
import { completenessError, krausChannel, relaxation } from './kraus.js';
import { depolarizing, pauliMixture, phaseDamping } from './mixtures.js';
import type { NoiseChannel } from './model.js';
import type { TransferMatrix } from './transfer-matrix.js';

/** One random number chooses among the 4^n Pauli strings. */
export const MAX_PAULI_QUBITS = 20;
/** Each K†K has up to 4^n Pauli strings to measure. */
export const MAX_KRAUS_QUBITS = 4;
/** How far probabilities may be from adding up to 1, and the sum of K†K from the identity. */
export const TOLERANCE = 1e-8;

/**
 * A rule's channel, for an instruction on this many qubits that lasts so many seconds. Only a
 * depolarizing one depends on the first, and only a relaxation without a `time` on the second.
 */
export type ChannelFor = (qubits: number, seconds?: number) => Channel;

interface ChannelKind {
  readonly fields: readonly string[];
  readonly read: (rule: Fields) => Channel | ChannelFor;
}

const KINDS: Readonly<Record<NoiseChannel['channel'], ChannelKind>> = {
  depolarizing: { fields: ['p'], read: readDepolarizing },
  pauli: { fields: ['probabilities'], read: readPauli },
  'amplitude-damping': { fields: ['p', 'excitedPopulation'], read: readAmplitudeDamping },
  'phase-damping': { fields: ['p'], read: (rule) => phaseDamping(rule.probability('p')) },
  'thermal-relaxation': { fields: ['t1', 't2', 'time', 'excitedPopulation'], read: readThermal },
  kraus: { fields: ['operators'], read: readKraus },
};

/** `otherFields` are those that the rule may have beside its channel's. */
export function readChannel(rule: Fields, otherFields: readonly string[]): ChannelFor {
  const kind = Object.entries(KINDS).find(([name]) => name === rule.get('channel'))?.[1];
  if (kind === undefined) throw rule.mistake('channel', `one of ${Object.keys(KINDS).join(', ')}`);
  rule.allowOnly([...otherFields, 'channel', ...kind.fields]);
  const channel = kind.read(rule);
  return typeof channel === 'function' ? channel : () => channel;
}

/** Whether a rule's channel takes the length of a delay. */
export function isByLength(rule: Fields): boolean {
  return rule.get('channel') === 'thermal-relaxation' && rule.get('time') === undefined;
}

/** A channel on all of `qubits`, or on each if it is for one. `what` acts on them, for the error. */
export function spread(
  channel: Channel,
  qubits: readonly number[],
  path: string,
  what: string,
): ChannelInstruction[] {
  if (channel.qubits === qubits.length) return [{ kind: 'channel', channel, qubits }];
  if (channel.qubits === 1) {
    return qubits.map((qubit) => ({ kind: 'channel', channel, qubits: [qubit] }));
  }
  throw new ArgumentError(
    `${path} is a channel on ${channel.qubits} qubits, but ${what} acts on ` +
      `${plural(qubits.length, 'qubit')}. Give ${what} a rule of its own.`,
  );
}

/** The instructions for a caller's rule at one point of a circuit. Each keeps the rule, as JSON. */
export function placeChannel(given: unknown, qubits: readonly number[]): ChannelInstruction[] {
  const fields = new Fields(given, 'channel: rule');
  if (isByLength(fields)) throw fields.mistake('time', 'a time from 0 up');
  const channel = readChannel(fields, [])(qubits.length);
  const rule = Object.fromEntries(
    fields.names.map((name) => [
      name,
      name === 'operators' ? readOperators(fields).map(toRows) : copyData(fields.get(name)),
    ]),
  ) as NoiseChannel;
  return spread(channel, qubits, fields.path, 'this call').map((each) => ({ ...each, rule }));
}

function readDepolarizing(rule: Fields): ChannelFor {
  const read = (qubits: number) => {
    const strings = 4 ** qubits;
    const wanted = `from 0 to ${strings}/${strings - 1} on ${plural(qubits, 'qubit')}`;
    return rule.number('p', wanted, (p) => p >= 0 && p <= strings / (strings - 1));
  };
  read(1);
  const byWidth: Channel[] = [];
  return (qubits) => {
    checkWidth(rule, qubits, MAX_PAULI_QUBITS);
    return (byWidth[qubits] ??= depolarizing(read(qubits), qubits));
  };
}

function readPauli(rule: Fields): Channel {
  const terms = new Fields(rule.get('probabilities'), `${rule.path}.probabilities`);
  const labels = terms.names.sort();
  const qubits = labels.at(0)?.length;
  const bad = labels.find((label) => label.length !== qubits || !/^[IXYZ]+$/.test(label));
  if (qubits === undefined || bad !== undefined) {
    throw new ArgumentError(
      `${terms.path} needs labels of one length made of I, X, Y and Z, as in { "XI": 0.01, ` +
        `"ZZ": 0.02 }, and has ${bad === undefined ? 'none' : describeValue(bad)}.`,
    );
  }
  checkWidth(rule, qubits, MAX_PAULI_QUBITS);
  const identity = 'I'.repeat(qubits);
  const total = labels.reduce((sum, label) => sum + terms.probability(label), 0);
  if (total > 1 + TOLERANCE || (labels.includes(identity) && total < 1 - TOLERANCE)) {
    throw new ArgumentError(
      `${terms.path} add up to ${total}; make that 1, or less with ${identity} left out.`,
    );
  }
  const errors = labels.filter((label) => label !== identity);
  return pauliMixture(
    qubits,
    errors.map((label) => [label, terms.probability(label)]),
  );
}

function readAmplitudeDamping(rule: Fields): Channel {
  const p = rule.probability('p');
  return relaxation(p, rule.probability('excitedPopulation', 0), Math.sqrt(1 - p));
}

function readThermal(rule: Fields): Channel | ChannelFor {
  const t1 = rule.number('t1', 'a time above 0', (value) => value > 0);
  const wanted = `a time above 0 and at most twice t1, ${2 * t1}`;
  const t2 = rule.number('t2', wanted, (value) => value > 0 && value <= 2 * t1);
  const excited = rule.probability('excitedPopulation', 0);
  const after = (time: number) =>
    relaxation(-Math.expm1(-time / t1), excited, Math.exp(-time / t2));
  if (isByLength(rule)) return (_, seconds) => after(seconds!);
  return after(rule.number('time', 'a time from 0 up', (value) => value >= 0 && value < Infinity));
}

/** The Lindblad generator of a checked `thermal-relaxation`. */
export function generatorOf(rule: Fields): TransferMatrix {
  const [decay, dephasing] = ['t1', 't2'].map((name) => 1 / (rule.get(name) as number));
  const drift = decay * (1 - 2 * rule.probability('excitedPopulation', 0));
  return [0, 0, 0, 0, 0, -dephasing, 0, 0, 0, 0, -dephasing, 0, drift, 0, 0, -decay];
}

function readOperators(rule: Fields): Matrix[] {
  const given = rule.list('operators', 'an array of matrices');
  const rows = rowsOf(given[0]);
  const qubits = Array.isArray(rows) ? Math.max(1, Math.ceil(Math.log2(rows.length))) : 1;
  checkWidth(rule, qubits, MAX_KRAUS_QUBITS);
  return given.map((matrix, at) => readMatrix(`${rule.path}.operators[${at}]`, matrix, qubits));
}

function readKraus(rule: Fields): Channel {
  const operators = readOperators(rule);
  const qubits = Math.log2(sizeOf(operators[0]));
  const path = `${rule.path}.operators`;
  const error = completenessError(operators);
  if (error <= TOLERANCE) return krausChannel(operators, qubits);
  throw new ArgumentError(
    `${path} are not a channel: the sum of K†K is ${error.toPrecision(2)} from the identity, and ` +
      `${TOLERANCE} is allowed. Check the entries, and give them in full precision.`,
  );
}

export function checkWidth({ path }: Fields, qubits: number, most: number): void {
  if (qubits <= most) return;
  throw new LimitError(`${path} is a channel on ${qubits} qubits; the limit is ${most}.`);
}
