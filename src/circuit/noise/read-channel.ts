// Checks the channel of a rule, and builds it.

import { ArgumentError, LimitError } from '../../errors.js';
import { describeValue, plural } from '../../wording.js';
import { readMatrix, rowsOf } from '../user-matrix.js';
import type { Channel } from './channel.js';
import { Fields } from './fields.js';
import { completenessError, krausChannel, relaxation } from './kraus.js';
import { depolarizing, pauliMixture, phaseDamping } from './mixtures.js';
import type { NoiseChannel } from './model.js';

/** One random number chooses among the 4^n Pauli strings. */
const MAX_PAULI_QUBITS = 20;
/** Each K†K has up to 4^n Pauli strings to measure. */
const MAX_KRAUS_QUBITS = 4;
/** How far probabilities may be from adding up to 1, and the sum of K†K from the identity. */
const TOLERANCE = 1e-8;

/** A rule's channel, for a gate on this many qubits. Only a depolarizing one depends on that. */
export type ChannelFor = (qubits: number) => Channel;

interface Kind {
  readonly fields: readonly string[];
  readonly read: (rule: Fields) => Channel | ChannelFor;
}

const KINDS: Readonly<Record<NoiseChannel['channel'], Kind>> = {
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

function readThermal(rule: Fields): Channel {
  const t1 = rule.number('t1', 'a time above 0', (value) => value > 0);
  const wanted = `a time above 0 and at most twice t1, ${2 * t1}`;
  const t2 = rule.number('t2', wanted, (value) => value > 0 && value <= 2 * t1);
  const time = rule.number('time', 'a time from 0 up', (value) => value >= 0 && value < Infinity);
  const excited = rule.probability('excitedPopulation', 0);
  return relaxation(-Math.expm1(-time / t1), excited, Math.exp(-time / t2));
}

function readKraus(rule: Fields): Channel {
  const given = rule.list('operators', 'an array of matrices');
  const rows = rowsOf(given[0]);
  const qubits = Array.isArray(rows) ? Math.max(1, Math.ceil(Math.log2(rows.length))) : 1;
  checkWidth(rule, qubits, MAX_KRAUS_QUBITS);
  const path = `${rule.path}.operators`;
  const operators = given.map((matrix, at) => readMatrix(`${path}[${at}]`, matrix, qubits));
  const error = completenessError(operators, qubits);
  if (error <= TOLERANCE) return krausChannel(operators, qubits);
  throw new ArgumentError(
    `${path} are not a channel: the sum of K†K is ${error.toPrecision(2)} from the identity, and ` +
      `${TOLERANCE} is allowed. Check the entries, and give them in full precision.`,
  );
}

function checkWidth({ path }: Fields, qubits: number, most: number): void {
  if (qubits <= most) return;
  throw new LimitError(`${path} is a channel on ${qubits} qubits; the limit is ${most}.`);
}
