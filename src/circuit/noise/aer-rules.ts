// A noise model of Qiskit Aer, as its `to_dict` gives it, with Aer's meaning. Names and qubits match
// exactly, and the errors for given qubits replace those for all.

import { ArgumentError, LimitError } from '../../errors.js';
import { copyList, isRecord } from '../../options.js';
import { plural } from '../../wording.js';
import type { ChannelInstruction, JointReadout, Readout } from '../instruction.js';
import { readQuantumError, type PlacedChannel } from './aer-errors.js';
import { DataPrint } from './data-print.js';
import { Fields } from './fields.js';
import { isQiskitName, isStandardName, qiskitNameOf, type Named } from './gate-names.js';
import { TOLERANCE } from './read-channel.js';
import type { Rules } from './rules.js';

const MAX_JOINT_QUBITS = 10;
/** Instructions that take their errors qubit by qubit. */
const ON_ONE_QUBIT = ['measure', 'reset', 'delay'];
/** Stands for the qubits of an error that is for all. */
const ANY = '';

interface QuantumError {
  readonly path: string;
  readonly width: number;
  readonly channels: readonly PlacedChannel[];
}

/** A chip's model takes milliseconds to read, and an optimiser gives it again and again. */
const known = new WeakMap<object, { print: DataPrint; rules: AerRules }>();

export function isAerModel(model: unknown): model is Record<string, unknown> {
  return isRecord(model) && 'errors' in model && !('version' in model);
}

export function readAerModel(model: Record<string, unknown>): Rules {
  const earlier = known.get(model);
  if (earlier?.print.matches(model)) return earlier.rules;
  const rules = new AerRules(new Fields(model, 'noise'));
  known.set(model, { rules, print: new DataPrint(model) });
  return rules;
}

class AerRules implements Rules {
  readonly names: readonly string[];
  readonly jointReadouts: readonly JointReadout[];
  /** By name, and then by qubits. */
  private readonly errors = new Map<string, Map<string, QuantumError[]>>();
  private readonly found = new Map<string, ChannelInstruction[]>();
  private readonly readouts = new Map<string, JointReadout>();

  constructor(model: Fields) {
    model.allowOnly(['errors']);
    model
      .list('errors', 'an array of errors', 0)
      .forEach((error, at) => this.add(new Fields(error, `noise.errors[${at}]`)));
    this.names = [...this.errors.keys()].filter((name) => name !== 'measure');
    this.jointReadouts = [...this.readouts.values()].filter(({ qubits }) => qubits.length > 1);
    const joint = this.jointReadouts.flatMap(({ qubits }) => qubits);
    const shared = joint.find((qubit, at) => joint.indexOf(qubit) < at);
    if (shared !== undefined) {
      throw new ArgumentError(
        `noise has two correlated readout errors that share qubit ${shared}. Give one for all their qubits.`,
      );
    }
    for (const qubit of joint)
      this.readouts.set(String(qubit), {
        qubits: [qubit],
        rows: [
          [1, 0],
          [0, 1],
        ],
      });
  }

  isGate(name: string): boolean {
    return isStandardName(name);
  }

  /** Qiskit's exports define some of its standard gates, which Aer runs whole. */
  isFor(call: Named): boolean {
    return (
      this.errorsFor(call) !== undefined || (!!call.isDefined && isQiskitName(qiskitNameOf(call)))
    );
  }

  after(call: Named): ChannelInstruction[] {
    const key = `${call.name} ${call.qubits.join()} ${call.isDefined}`;
    let channels = this.found.get(key);
    if (!channels) this.found.set(key, (channels = this.find(call)));
    return channels;
  }

  private find(call: Named): ChannelInstruction[] {
    const byQubits = this.errorsFor(call);
    const errors = byQubits?.get(call.qubits.join()) ?? byQubits?.get(ANY) ?? [];
    return errors.flatMap(({ path, width, channels }) => {
      if (width > call.qubits.length) {
        throw new ArgumentError(
          `${path} is an error on ${width} qubits, but ${call.name} acts on ${plural(call.qubits.length, 'qubit')}. Give ${call.name} an error of its own.`,
        );
      }
      return channels.map(
        ({ channel, places }) =>
          ({
            kind: 'channel',
            channel,
            qubits: places.map((place) => call.qubits[place]),
          }) as const,
      );
    });
  }

  during(_: unknown, qubit: number): ChannelInstruction[] {
    return this.after({ name: 'delay', qubits: [qubit] });
  }

  beforeMeasuring(qubit: number): ChannelInstruction[] {
    return this.after({ name: 'measure', qubits: [qubit] });
  }

  readoutOf(qubit: number): Readout | undefined {
    const rows = (this.readouts.get(String(qubit)) ?? this.readouts.get(ANY))?.rows;
    return rows && rows[0][1] + rows[1][0] > 0
      ? { zeroToOne: rows[0][1], oneToZero: rows[1][0] }
      : undefined;
  }

  private errorsFor(call: Named): Map<string, QuantumError[]> | undefined {
    return this.errors.get(call.name) ?? this.errors.get(qiskitNameOf(call));
  }

  private add(error: Fields): void {
    const type = error.get('type');
    if (type !== 'qerror' && type !== 'plerror' && type !== 'roerror')
      throw error.mistake('type', 'qerror, plerror or roerror');
    const own = type === 'roerror' ? [] : ['instructions'];
    error.allowOnly([
      'type',
      'id',
      'operations',
      'gate_qubits',
      ...own,
      type === 'plerror' ? 'rates' : 'probabilities',
    ]);
    const given =
      error.get('gate_qubits') === undefined
        ? []
        : error.list('gate_qubits', 'an array such as [[0, 1]]', 0);
    const places = given.map((qubits, at) => error.qubits(`gate_qubits[${at}]`, qubits));
    const names = error.list('operations', 'an array of names, such as ["cx"]').map((name, at) => {
      if (typeof name === 'string' && (type !== 'roerror' || name === 'measure')) return name;
      throw error.mistake(`operations[${at}]`, type === 'roerror' ? '"measure"' : 'a name', name);
    });
    if (type === 'roerror') {
      for (const qubits of places.length > 0 ? places : [[]]) this.addReadout(error, qubits);
      return;
    }
    const read = { path: error.path, ...readQuantumError(error) };
    for (const name of new Set(names)) {
      const isSingle = ON_ONE_QUBIT.includes(name);
      const unfit = places.findIndex(
        ({ length }) => length < read.width || (isSingle && length > 1),
      );
      if (isSingle && (read.width > 1 || unfit >= 0)) {
        throw new ArgumentError(
          `${error.path} is for a ${name} of several qubits, and qsim has only that of one. Give each qubit its own error.`,
        );
      }
      if (unfit >= 0)
        throw error.mistake(`gate_qubits[${unfit}]`, plural(read.width, 'qubit'), places[unfit]);
      const byQubits = this.errors.get(name) ?? new Map<string, QuantumError[]>();
      this.errors.set(name, byQubits);
      for (const key of places.length > 0 ? places.map(String) : [ANY])
        byQubits.set(key, [...(byQubits.get(key) ?? []), read]);
    }
  }

  /** It acts after any earlier one for the same qubits. */
  private addReadout(error: Fields, qubits: readonly number[]): void {
    if (qubits.length > MAX_JOINT_QUBITS) {
      throw new LimitError(
        `${error.path} is a readout error of ${qubits.length} qubits; the limit is ${MAX_JOINT_QUBITS}.`,
      );
    }
    const size = 2 ** Math.max(qubits.length, 1);
    const given = error.list('probabilities', `${size} rows`);
    if (given.length !== size)
      throw error.mistake('probabilities', `${size} rows for its gate_qubits`, given.length);
    const rows = given.map((entries, at) => {
      const row =
        Array.isArray(entries) && entries.length === size ? copyList<number>(entries) : [];
      const total = row.reduce(
        (sum, entry) => sum + (typeof entry === 'number' && entry >= 0 ? entry : NaN),
        0,
      );
      if (Math.abs(total - 1) <= TOLERANCE) return row.map((entry) => entry / total);
      throw error.mistake(
        `probabilities[${at}]`,
        `${size} probabilities that add up to 1 (a row is for a true value)`,
        row.length > 0 && total >= 0 ? total : entries,
      );
    });
    const earlier = this.readouts.get(qubits.join())?.rows;
    const both = earlier?.map((row) =>
      row.map((_, to) => row.reduce((sum, entry, via) => sum + entry * rows[via][to], 0)),
    );
    this.readouts.set(qubits.join(), { qubits, rows: both ?? rows });
  }
}
