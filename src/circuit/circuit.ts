/* eslint prefer-rest-params: off -- a rest parameter would show in the signatures */

import { ArgumentError, LimitError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import { parametersOf, readAngle, type Angle } from './angle.js';
import {
  checkOptions,
  checkQubits,
  checkWholeNumber,
  copyQubitList,
  readControls,
  readQubitList,
  readRegisterValue,
  refuseControls,
} from './arguments.js';
import type { GateOptions } from './arguments.js';
import type { CircuitData, Declarations, Output } from './circuit-data.js';
import { constant, operation, type Expression } from './classical/expression.js';
import { clearOf } from './classical/variables.js';
import { gateWith, inverseOf } from './computed-gate.js';
import { MAX_GATE_TARGETS, type Control } from './gates.js';
import { MAX_CIRCUIT_QUBITS, mapQubits } from './instruction.js';
import type { Instruction, Parameter, Register } from './instruction.js';
import type { NoiseChannel } from './noise/model.js';
import { placeChannel } from './noise/read-channel.js';
import { evolutionGates, rotationGates, type EvolveOptions } from './pauli-rotation.js';
import { readObservable, type ObservableLike } from './readings/observable.js';
import { readSnapshot, type ReadingOptions } from './readings/read-readings.js';
import type { Observable } from './readings/readings.js';
import { Registers } from './registers.js';
import { StandardGates, type AddGate } from './standard-gates.js';
import { readUnitary, type MatrixLike } from './user-matrix.js';
import { diagonalGates, initialization, type VectorLike } from './vector-gates.js';

/** What a condition runs: a circuit, or a function that adds to the circuit that it is given. */
export type BranchBody = Circuit | ((circuit: Circuit) => unknown);

let setData: (circuit: Circuit, data: CircuitData) => void;
let getData: (circuit: Circuit) => CircuitData;
let hasData: (value: object) => boolean;

/**
 * Gates and measurements on numbered qubits. Methods that add to the circuit change it in place and
 * return it, so calls chain; one that throws changes nothing. Angles are in radians and come before
 * the qubits, as in OpenQASM; one given as text, such as `'2 * theta'`, declares the parameters that
 * it names. Every gate takes further controls in a last, optional argument.
 */
export class Circuit extends StandardGates {
  /** The number of qubits, used or not. */
  readonly qubits: number;
  #registers = new Registers();
  #instructions: Instruction[] = [];
  readonly #parameters = new Map<string, Parameter>();
  #outputs: readonly Output[] = [];
  #declarations: Declarations | undefined;

  static {
    hasData = (value) => #instructions in value;
    getData = (circuit) => ({
      qubits: circuit.qubits,
      registers: circuit.#registers.list.slice(),
      instructions: circuit.#instructions.slice(),
      parameters: [...circuit.#parameters.values()],
      outputs: circuit.#outputs,
      declarations: circuit.#declarations,
    });
    setData = (circuit, data) => {
      circuit.#declare(data.parameters);
      circuit.#registers = new Registers(data.registers);
      circuit.#instructions = data.instructions.slice();
      circuit.#outputs = data.outputs;
      circuit.#declarations = data.declarations;
    };
  }

  /** An empty circuit on this many qubits. */
  constructor(qubits: number) {
    super((...gate) => this.#addGate(...gate));
    checkWholeNumber('Circuit', 'the number of qubits', qubits, 1);
    if (qubits > MAX_CIRCUIT_QUBITS) {
      throw new LimitError(
        `Circuit: ${plural(qubits, 'qubit')} are too many; ` +
          `the limit is ${plural(MAX_CIRCUIT_QUBITS, 'qubit')}`,
      );
    }
    this.qubits = qubits;
  }

  /**
   * The gates, measurements and classical steps, in the order that they run. Of the kinds other than
   * `gate`, `measure` and `reset`, a release may change all but the name.
   */
  get instructions(): readonly Instruction[] {
    return this.#instructions;
  }

  /** The classical registers in the order declared. Bits are numbered across them in that order. */
  get registers(): readonly Register[] {
    return this.#registers.list;
  }

  /** The names of the values that the circuit needs before it can run, in the order declared. */
  get parameters(): readonly string[] {
    return [...this.#parameters.keys()];
  }

  /** exp(-iθ P / 2), for a Pauli string P of any weight, such as `'X0 Y1 Z5'`. */
  pauliRotation(theta: Angle, paulis: string, options?: GateOptions): this {
    const angle = readAngle('pauliRotation', theta);
    const terms = readObservable(paulis, this, 'pauliRotation');
    if (terms.length > 1) {
      throw new ArgumentError('pauliRotation: give one string, such as X0 Z1; evolve takes a sum');
    }
    const controls = this.#controlsOn('pauliRotation', terms, options);
    return this.#addWithAngles(rotationGates(terms[0], angle, controls), [angle]);
  }

  /** Trotter steps for exp(-i time H), with a rotation for each term of the Hamiltonian H. */
  evolve(time: Angle, hamiltonian: ObservableLike, options: EvolveOptions = {}): this {
    const angle = readAngle('evolve', time);
    const terms = readObservable(hamiltonian, this, 'evolve');
    checkOptions('evolve', options, ['steps', 'order', 'controls', 'openControls']);
    const { steps, order, ...gateOptions } = options;
    const controls = this.#controlsOn('evolve', terms, gateOptions);
    return this.#addWithAngles(evolutionGates(terms, angle, controls, { steps, order }), [angle]);
  }

  /**
   * Any unitary matrix, which is checked and copied. `targets[0]` is the least significant bit of
   * its row and column numbers, as in Qiskit.
   */
  unitary(matrix: MatrixLike, targets: readonly number[], options?: GateOptions): this {
    const qubits = copyQubitList('unitary', 'targets', targets);
    if (qubits.length === 0) {
      throw new ArgumentError('unitary: there are no targets; for a phase alone, use gphase');
    }
    const controls = this.#checkOperands('unitary', [], qubits, options);
    if (qubits.length > MAX_GATE_TARGETS) {
      throw new LimitError(
        `unitary: ${qubits.length} targets are too many; the limit is ${MAX_GATE_TARGETS}, ` +
          'and qubits given as controls do not count',
      );
    }
    this.#instructions.push({
      kind: 'gate',
      name: 'unitary',
      params: [],
      targets: qubits,
      controls,
      matrix: readUnitary(matrix, qubits.length),
    });
    return this;
  }

  /** A diagonal unitary with these entries. `qubits[0]` is the least significant bit of their numbers. */
  diagonal(entries: VectorLike, qubits: readonly number[], options?: GateOptions): this {
    const targets = readQubitList('diagonal', qubits, this.qubits);
    const controls = this.#checkOperands('diagonal', [], targets, options);
    return this.#addWithAngles(diagonalGates(entries, targets, controls), []);
  }

  /** Resets the qubits, and prepares a state on them. `qubits[0]` is the least significant bit of an index. */
  initialize(amplitudes: VectorLike, qubits: readonly number[]): this {
    refuseControls('initialize', arguments);
    return this.#addWithAngles(
      initialization(amplitudes, readQubitList('initialize', qubits, this.qubits)),
      [],
    );
  }

  /** Reads the state at this point into the result's `snapshots`. By default it takes the run's outputs. */
  snapshot(label: string, outputs?: ReadingOptions): this {
    return this.#addWithAngles([readSnapshot(label, outputs, this)], []);
  }

  /** Adds nothing: a barrier has no effect on a simulation. */
  barrier(...qubits: number[]): this {
    checkQubits('barrier', qubits, this.qubits);
    return this;
  }

  /** Idle time in seconds, which matters only to a noise model. As text, it may have parameters. */
  delay(seconds: number | string, qubits: readonly number[]): this {
    refuseControls('delay', arguments);
    if (typeof seconds !== 'string' && !(Number.isFinite(seconds) && seconds >= 0)) {
      throw new ArgumentError(
        `delay: the time must be a number of seconds from 0 up, not ${describeValue(seconds)}`,
      );
    }
    const time = readAngle('delay', seconds);
    const idle = readQubitList('delay', qubits, this.qubits);
    return this.#addWithAngles(
      [{ kind: 'delay', qubits: idle, seconds: time, dt: constant(0) }],
      [time],
    );
  }

  /**
   * Noise at this point, written as in a noise model: `channel({ channel: 'depolarizing', p: 0.01 },
   * [0, 1])`. A channel on one qubit acts on each of several.
   */
  channel(rule: NoiseChannel, qubits: readonly number[]): this {
    refuseControls('channel', arguments);
    return this.#addWithAngles(
      placeChannel(rule, readQubitList('channel', qubits, this.qubits)),
      [],
    );
  }

  /** Declares a classical register. Its bits are numbered after those that the circuit has. */
  addRegister(name: string, size: number): this {
    this.#registers.declare('addRegister', name, size);
    return this;
  }

  /**
   * Measures `qubit` into `bit`. If no register has been declared, the bit is in a register `c`
   * that grows to hold the highest bit written.
   */
  measure(qubit: number, bit: number): this {
    refuseControls('measure', arguments);
    checkQubits('measure', [qubit], this.qubits);
    this.#registers.require('measure', bit);
    this.#instructions.push({ kind: 'measure', qubit, bit });
    return this;
  }

  /** Measures every qubit into a new register `meas`, as Qiskit does. */
  measureAll(): this {
    const name = this.#registers.unusedName('meas');
    const firstBit = this.#registers.declare('measureAll', name, this.qubits);
    for (let qubit = 0; qubit < this.qubits; qubit++) {
      this.#instructions.push({ kind: 'measure', qubit, bit: firstBit + qubit });
    }
    return this;
  }

  /** Puts a qubit back to 0, whatever its state. */
  reset(qubit: number): this {
    refuseControls('reset', arguments);
    checkQubits('reset', [qubit], this.qubits);
    this.#instructions.push({ kind: 'reset', qubit });
    return this;
  }

  /**
   * Runs `body` in the shots where a register (by name) or one bit (by number) has `value` at this
   * point, and `otherwise` in the others: `ifEquals(0, 1, (then) => then.x(2))`.
   */
  ifEquals(
    registerOrBit: string | number,
    value: number | bigint,
    body: BranchBody,
    otherwise?: BranchBody,
  ): this {
    const undoRegisters = this.#registers.undoFromHere();
    const [parameterCount, outputs] = [this.#parameters.size, this.#outputs];
    try {
      const bits = this.#registers.find('ifEquals', registerOrBit);
      const wanted = constant(readRegisterValue('ifEquals', value, bits.size));
      const conditional: Instruction = {
        kind: 'if',
        condition: operation('==', [bits, wanted]),
        body: this.#record(body),
        otherwise: otherwise === undefined ? [] : this.#record(otherwise),
      };
      this.#instructions.push(conditional);
      return this;
    } catch (error) {
      undoRegisters();
      for (const name of this.parameters.slice(parameterCount)) this.#parameters.delete(name);
      this.#outputs = outputs;
      throw error;
    }
  }

  /**
   * Adds the instructions of `other`, with its qubit k on `qubits[k]`, by default on k. Bits keep
   * their numbers, and a circuit without registers takes those of `other`.
   */
  append(other: Circuit, qubits?: readonly number[]): this {
    return this.#append('append', other, qubits);
  }

  /** Like `append`, but returns a new circuit and leaves this one as it is. */
  compose(other: Circuit, qubits?: readonly number[]): Circuit {
    return new Circuit(this.qubits).append(this).#append('compose', other, qubits);
  }

  /** A new circuit that undoes this one, global phase included. It must have only gates. */
  inverse(): Circuit {
    const inverse = new Circuit(this.qubits);
    inverse.#registers.accommodate('inverse', this.#registers);
    inverse.#instructions = this.#instructions.toReversed().map((instruction) => {
      if ('targets' in instruction) return inverseOf(instruction);
      if (instruction.kind === 'delay') return { ...instruction, call: undefined };
      if (instruction.kind === 'snapshot') return instruction;
      const step =
        'qubit' in instruction
          ? `the ${instruction.kind === 'reset' ? 'reset' : 'measurement'} of qubit ${instruction.qubit}`
          : 'qubits' in instruction
            ? 'noise'
            : 'classical control';
      throw new ArgumentError(
        `inverse: ${step} cannot be undone; take the inverse while the circuit has only gates`,
      );
    });
    inverse.#declare(this.#parameters.values());
    return inverse;
  }

  /** The instructions of a branch. A function is given this circuit, so closures work too. */
  #record(branch: BranchBody): Instruction[] {
    const start = this.#instructions.length;
    try {
      if (typeof branch !== 'function') {
        this.#append('ifEquals', branch, undefined);
      } else {
        const result = branch(this);
        if (result instanceof Promise || (result instanceof Circuit && result !== this)) {
          throw new ArgumentError(
            'ifEquals: a function must add its gates at once to the circuit that it is given, ' +
              'as in (then) => then.x(0)',
          );
        }
      }
      return this.#instructions.slice(start);
    } finally {
      this.#instructions.length = start;
    }
  }

  #addGate(...[method, name, params, ownControls, targets, options]: Parameters<AddGate>): this {
    const angles = params.map((angle) => readAngle(method, angle));
    const controls = this.#checkOperands(method, ownControls, targets, options);
    return this.#addWithAngles([gateWith(name, angles, targets, controls)], angles);
  }

  #addWithAngles(gates: readonly Instruction[], angles: readonly Expression[]): this {
    for (const gate of gates) this.#instructions.push(gate);
    for (const angle of angles) {
      if (angle.kind !== 'constant') this.#declare(parametersOf(angle).map((name) => ({ name })));
    }
    return this;
  }

  #declare(parameters: Iterable<Parameter>): void {
    for (const parameter of parameters) {
      if (!this.#parameters.has(parameter.name)) this.#parameters.set(parameter.name, parameter);
    }
  }

  #controlsOn(method: string, terms: Observable, options: GateOptions | undefined): Control[] {
    const targets = new Set(terms.flatMap(({ qubits }) => qubits));
    return this.#checkOperands(method, [], [...targets], options);
  }

  /** Checks all the qubits of a gate, and returns all its controls. */
  #checkOperands(
    method: string,
    ownControls: readonly number[],
    targets: readonly number[],
    options: GateOptions | undefined,
  ): Control[] {
    const controls = readControls(method, ownControls, options);
    checkQubits(method, [...controls.map(({ qubit }) => qubit), ...targets], this.qubits);
    return controls;
  }

  #append(method: string, other: Circuit, qubits: readonly number[] | undefined): this {
    if (!isCircuit(other)) {
      throw new ArgumentError(`${method}: expected a Circuit, not ${describeValue(other)}`);
    }
    const width = `the circuit to add has ${plural(other.qubits, 'qubit')}`;
    if (other.qubits > this.qubits) {
      throw new ArgumentError(
        `${method}: ${width} and this one only ${this.qubits}; start from the wider circuit`,
      );
    }
    if (qubits !== undefined) {
      checkQubits(method, copyQubitList(method, 'qubits', qubits), this.qubits);
      if (qubits.length !== other.qubits) {
        throw new ArgumentError(
          `${method}: ${width} and the list has ${qubits.length}; give a place for each`,
        );
      }
    }
    this.#registers.accommodate(method, other.#registers);
    this.#declare(other.#parameters.values());
    // The copy lets a circuit be appended to itself.
    const added = { instructions: other.#instructions.slice(), outputs: other.#outputs };
    const { instructions, outputs } = clearOf(this.#outputs, added);
    const isKept = ({ name }: Output) => outputs.every((output) => output.name !== name);
    this.#outputs = [...this.#outputs.filter(isKept), ...outputs];
    for (const instruction of instructions) {
      this.#instructions.push(qubits ? mapQubits(instruction, qubits) : instruction);
    }
    return this;
  }
}

/** Unlike `instanceof`, it is false for a proxy, or a copy that has only the prototype. */
function isCircuit(value: unknown): value is Circuit {
  return value instanceof Circuit && hasData(value);
}

/** A caller's circuit as data, which later changes to the circuit do not reach. Internal. */
export function dataOf(circuit: Circuit, caller = 'qsim'): CircuitData {
  if (isCircuit(circuit)) return getData(circuit);
  const remedy = typeof circuit === 'string' ? ' Read OpenQASM with parseQasm(text) first.' : '';
  throw new ArgumentError(`${caller} needs a Circuit, not ${describeValue(circuit)}.${remedy}`);
}

/** A circuit of data that the caller has already checked. Internal. */
export function circuitOf(data: CircuitData): Circuit {
  const circuit = new Circuit(data.qubits);
  setData(circuit, data);
  return circuit;
}
