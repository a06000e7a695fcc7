// Checks the protocol's circuits, in which an instruction is [name, qubits, ...arguments].

import { checkQubits, checkWholeNumber, copyQubitList } from '../circuit/arguments.js';
import type { CircuitData } from '../circuit/circuit-data.js';
import { constant } from '../circuit/classical/expression.js';
import { gateWith } from '../circuit/computed-gate.js';
import {
  BASE_GATES,
  MAX_GATE_TARGETS,
  shapeOf,
  type BaseGateName,
  type Control,
} from '../circuit/gates.js';
import { MAX_CIRCUIT_BITS, MAX_CIRCUIT_QUBITS, type Instruction } from '../circuit/instruction.js';
import { readQuantumError, type PlacedChannel } from '../circuit/noise/aer-errors.js';
import { Fields } from '../circuit/noise/fields.js';
import { placeChannel } from '../circuit/noise/read-channel.js';
import { NoiseRules } from '../circuit/noise/rules.js';
import { readSnapshot, type ReadingOptions } from '../circuit/readings/read-readings.js';
import { checkUnitary } from '../circuit/user-matrix.js';
import { diagonalGates, initialization } from '../circuit/vector-gates.js';
import { ArgumentError, LimitError, about } from '../errors.js';
import { checkCount, isRecord } from '../options.js';
import { describeList, describeValue, plural } from '../wording.js';
import { isIndex, parseJson, readNumbers } from './messages.js';
import { Recent } from './recent.js';
import { MAX_DEPTH, NO_SITE, Scope, asType, type Type } from './read-expression.js';

type QuantumError = { readonly channels: readonly PlacedChannel[]; readonly width: number };

const recentErrors = new Recent<QuantumError>();
const recentCircuits = new Recent<CircuitData>();

/** How many arguments each instruction that is no base gate may have. */
const ARGUMENTS = new Map(
  Object.entries({
    unitary: 2,
    diagonal: 2,
    initialize: 1,
    measure: 1,
    reset: 0,
    channel: 1,
    error: 1,
    relax: 2,
    snapshot: 2,
    store: 2,
    if: 3,
    while: 2,
    break: 0,
    continue: 0,
  }),
);
const WITHOUT_QUBITS = ['snapshot', 'store', 'if', 'while', 'break', 'continue'];

/** From an object, or from its JSON text. `keepsHistories` says whether a snapshot may take the whole state. */
export function readCircuit(
  given: unknown,
  payload: Uint8Array,
  keepsHistories: boolean,
): CircuitData {
  if (typeof given !== 'string') return readObject(given, payload, keepsHistories);
  const read = () => readObject(parseJson('circuit', given), new Uint8Array(0), keepsHistories);
  return keepsHistories ? read() : recentCircuits.get(given, read);
}

function readObject(given: unknown, payload: Uint8Array, keepsHistories: boolean): CircuitData {
  const fields = new Fields(given, 'circuit');
  fields.allowOnly(['qubits', 'bits', 'parameters', 'variables', 'errors', 'instructions']);
  const listOf = <Item>(name: string, wanted: string, fits: (item: unknown) => boolean) => {
    const items = fields.get(name) === undefined ? [] : fields.list(name, wanted, 0);
    if (items.every(fits)) return items as Item[];
    throw fields.mistake(name, wanted);
  };
  const qubits = checkCount('circuit.qubits', fields.get('qubits'), MAX_CIRCUIT_QUBITS);
  const bits = (fields.get('bits') ?? 0) as number;
  checkWholeNumber('circuit', 'bits', bits, 0);
  if (bits > 0) checkCount('circuit.bits', bits, MAX_CIRCUIT_BITS);
  const names = listOf<string>(
    'parameters',
    'an array of names',
    (name) => typeof name === 'string',
  );
  const variables = listOf<Type>(
    'variables',
    'an array of "int" and "real"',
    (type) => type === 'int' || type === 'real',
  );
  const errors = listOf<string>(
    'errors',
    'an array of JSON texts',
    (text) => typeof text === 'string',
  ).map(readError);
  const scope = new Scope(new Set(names), bits, variables);
  const reader = new InstructionReader({ qubits, scope, errors, payload, keepsHistories });
  const zeros = variables.map((type, index): Instruction => ({
    kind: 'assign',
    target: { kind: 'variable', index },
    value: constant(type === 'int' ? 0n : 0),
  }));
  return {
    qubits,
    registers: bits > 0 ? [{ name: 'c', size: bits }] : [],
    instructions: zeros.concat(reader.block(fields.get('instructions'), 0, false)),
    parameters: names.map((name) => ({ name })),
    outputs: [],
  };
}

function readError(text: string, at: number): QuantumError {
  const path = `circuit.errors[${at}]`;
  return recentErrors.get(text, () => readQuantumError(new Fields(parseJson(path, text), path)));
}

interface Context {
  readonly qubits: number;
  readonly scope: Scope;
  readonly errors: readonly QuantumError[];
  readonly payload: Uint8Array;
  readonly keepsHistories: boolean;
}

class InstructionReader {
  /** A schedule has the same few delays again and again. */
  private readonly relaxations = new Map<string, Instruction[]>();

  constructor(private readonly context: Context) {}

  block(given: unknown, depth: number, isInLoop: boolean): Instruction[] {
    if (!Array.isArray(given))
      throw new ArgumentError(`instructions must be an array, not ${describeValue(given)}.`);
    if (depth > MAX_DEPTH / 10)
      throw new LimitError(`blocks have more than ${MAX_DEPTH / 10} levels.`);
    const steps: Instruction[] = [];
    given.forEach((item: unknown, at) => {
      try {
        if (!Array.isArray(item) || typeof item[0] !== 'string')
          throw new ArgumentError(`it must be like ["h", [0]], not ${describeList(item)}.`);
        const [name, qubits, ...rest] = item as [string, number[], ...unknown[]];
        const own = copyQubitList(name, 'the qubits', qubits);
        if (Object.hasOwn(BASE_GATES, name)) steps.push(this.gate(name as BaseGateName, own, rest));
        else for (const step of this.other(name, own, rest, depth, isInLoop)) steps.push(step);
      } catch (error) {
        throw depth > 0 ? error : about(`instruction ${at + 1}`, error);
      }
    });
    return steps;
  }

  private gate(
    name: BaseGateName,
    targets: number[],
    [angles = [], controls, ...extra]: unknown[],
  ): Instruction {
    const shape = shapeOf(name);
    if (
      targets.length !== shape.targets ||
      !Array.isArray(angles) ||
      angles.length !== shape.angles ||
      extra.length > 0
    ) {
      throw new ArgumentError(
        `${name} takes ${plural(shape.targets, 'qubit')}, an array of ${plural(shape.angles, 'angle')}, and perhaps controls.`,
      );
    }
    const values = angles.map((angle) => asType(this.context.scope.read(angle), 'real'));
    return gateWith(name, values, targets, this.controls(name, targets, controls));
  }

  /** Checks the targets too. An open control on qubit q is written as -1 - q. */
  private controls(name: string, targets: readonly number[], given: unknown): Control[] {
    const controls = copyQubitList(name, 'controls', (given ?? []) as number[]).map(
      (qubit): Control =>
        Number.isInteger(qubit) && qubit < 0
          ? { qubit: -1 - qubit, value: 0 }
          : { qubit, value: 1 },
    );
    checkQubits(name, targets.concat(controls.map(({ qubit }) => qubit)), this.context.qubits);
    return controls;
  }

  private other(
    name: string,
    qubits: number[],
    rest: unknown[],
    depth: number,
    isInLoop: boolean,
  ): Instruction[] {
    const { scope, payload } = this.context;
    const most = ARGUMENTS.get(name);
    if (most === undefined)
      throw new ArgumentError(`there is no instruction ${describeValue(name)}.`);
    const isSingle = ['measure', 'reset', 'relax'].includes(name);
    if (
      rest.length > most ||
      WITHOUT_QUBITS.includes(name) !== (qubits.length === 0) ||
      (isSingle && qubits.length > 1)
    )
      throw new ArgumentError(
        `${name} cannot have ${plural(qubits.length, 'qubit')} and ${plural(rest.length, 'argument')}.`,
      );
    const [first, second, third] = rest;
    const controls = this.controls(
      name,
      qubits,
      name === 'unitary' || name === 'diagonal' ? second : undefined,
    );
    switch (name) {
      case 'unitary': {
        checkCount('the number of targets of unitary', qubits.length, MAX_GATE_TARGETS);
        const matrix = readNumbers(name, first, payload);
        if (matrix.length !== 2 * 4 ** qubits.length)
          throw new ArgumentError(
            `unitary needs ${2 * 4 ** qubits.length} numbers, not ${matrix.length}.`,
          );
        return [
          {
            kind: 'gate',
            name,
            params: [],
            targets: qubits,
            controls,
            matrix: checkUnitary(matrix),
          },
        ];
      }
      case 'diagonal':
        return diagonalGates(readNumbers(name, first, payload), qubits, controls);
      case 'initialize':
        return initialization(readNumbers(name, first, payload), qubits);
      case 'measure':
        scope.place(['bits', first, 1]);
        return [{ kind: name, qubit: qubits[0], bit: first as number }];
      case 'reset':
        return [{ kind: name, qubit: qubits[0] }];
      case 'channel':
        return placeChannel(first, qubits);
      case 'error':
        return this.error(first, qubits);
      case 'relax':
        return this.relaxation(qubits[0], first, second);
      case 'snapshot':
        return [this.snapshot(first, second)];
      case 'store': {
        const [target, type] = scope.place(first);
        return [{ kind: 'assign', target, value: asType(scope.read(second), type) }];
      }
      case 'if': {
        const [body, otherwise] = [second, third ?? []].map((block) =>
          this.block(block, depth + 1, isInLoop),
        );
        return [{ kind: name, condition: scope.read(first)[0], body, otherwise }];
      }
      case 'while':
        return [
          {
            kind: name,
            condition: scope.read(first)[0],
            body: this.block(second, depth + 1, true),
            site: NO_SITE,
          },
        ];
      default:
        if (isInLoop) return [{ kind: name as 'break' | 'continue' }];
        throw new ArgumentError(`${name} is outside every loop.`);
    }
  }

  private error(index: unknown, qubits: readonly number[]): Instruction[] {
    const error = isIndex(index) ? this.context.errors.at(index) : undefined;
    if (!error) throw new ArgumentError(`circuit.errors has no item ${describeValue(index)}.`);
    if (error.width > qubits.length)
      throw new ArgumentError(
        `an error on ${error.width} qubits follows an instruction on ${qubits.length}.`,
      );
    return error.channels.map(({ channel, places }) => ({
      kind: 'channel',
      channel,
      qubits: places.map((place) => qubits[place]),
    }));
  }

  private relaxation(qubit: number, seconds: unknown, times: unknown): Instruction[] {
    const length = asType(this.context.scope.read(seconds), 'real');
    new Fields(times, 'relax').allowOnly(['t1', 't2', 'excitedPopulation']);
    const own = times as Record<string, unknown>;
    const key =
      typeof seconds === 'number' &&
      Object.values(own).every(Number.isFinite) &&
      JSON.stringify([qubit, seconds, own]);
    const known = key && this.relaxations.get(key);
    if (known) return known;
    const rules = new NoiseRules(
      { version: 1, gates: [{ ...own, after: ['delay'], channel: 'thermal-relaxation' }] },
      new Set(),
    );
    const steps = rules.during(
      { kind: 'delay', qubits: [qubit], seconds: length, dt: constant(0) },
      qubit,
    );
    if (key) this.relaxations.set(key, steps);
    return steps;
  }

  private snapshot(label: unknown, outputs: unknown): Instruction {
    if (!isRecord(outputs) || outputs.state !== true)
      return readSnapshot(label, outputs as ReadingOptions, this.context);
    if (!this.context.keepsHistories)
      throw new ArgumentError("a snapshot's state needs `eachHistory`.");
    const own: Record<string, unknown> = { amplitudes: [], ...outputs };
    delete own.state;
    const snapshot = readSnapshot(label, own, this.context);
    return { ...snapshot, readings: { ...snapshot.readings!, state: true } };
  }
}
