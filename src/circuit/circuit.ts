import { ArgumentError, LimitError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import { parametersOf, readAngle, type Angle } from './angle.js';
import {
  checkOptions,
  checkQubits,
  checkWholeNumber,
  copyQubitList,
  readControls,
  readRegisterValue,
  type GateOptions,
} from './arguments.js';
import { gateWith, inverseOf } from './computed-gate.js';
import { constant, operation, type Expression } from './expression.js';
import { MAX_GATE_TARGETS, type Control } from './gate.js';
import type { BaseGateName } from './gates.js';
import {
  mapQubits,
  MAX_CIRCUIT_QUBITS,
  type Instruction,
  type Parameter,
  type Register,
} from './instruction.js';
import { readObservable, type Observable, type ObservableLike } from './observable.js';
import { evolutionGates, rotationGates, type EvolveOptions } from './pauli-rotation.js';
import { Registers } from './registers.js';
import { readUnitary, type MatrixLike } from './user-matrix.js';

/** What a condition runs: a circuit, or a function that adds to the circuit that it is given. */
export type Branch = Circuit | ((circuit: Circuit) => unknown);

let setContents: (
  circuit: Circuit,
  registers: Registers,
  instructions: Instruction[],
  parameters: readonly Parameter[],
) => void;
let hasContents: (value: object) => boolean;
let getParameters: (circuit: Circuit) => readonly Parameter[];

/**
 * Gates and measurements on numbered qubits. Methods that add to the circuit change it in place and
 * return it, so calls chain; one that throws changes nothing. Angles are in radians and come before
 * the qubits, as in OpenQASM; one given as text, such as `'2 * theta'`, declares the parameters that
 * it names. Every gate takes further controls in a last, optional argument.
 */
export class Circuit {
  /** The number of qubits, used or not. */
  readonly qubits: number;
  #registers = new Registers();
  #instructions: Instruction[] = [];
  #parameters = new Map<string, Parameter>();

  static {
    hasContents = (value) => #instructions in value;
    getParameters = (circuit) => [...circuit.#parameters.values()];
    setContents = (circuit, registers, instructions, parameters) => {
      circuit.#declare(parameters);
      circuit.#registers = registers;
      circuit.#instructions = instructions;
    };
  }

  constructor(qubits: number) {
    checkWholeNumber('Circuit', 'the number of qubits', qubits, 1);
    if (qubits > MAX_CIRCUIT_QUBITS) {
      throw new LimitError(
        `Circuit: ${plural(qubits, 'qubit')} are too many; ` +
          `the limit is ${plural(MAX_CIRCUIT_QUBITS, 'qubit')}`,
      );
    }
    this.qubits = qubits;
  }

  /** The gates, measurements and classical steps, in the order that they run. */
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

  /** The identity. */
  id(qubit: number, options?: GateOptions): this {
    return this.#addGate('id', 'id', [], [], [qubit], options);
  }

  /** Pauli X. */
  x(qubit: number, options?: GateOptions): this {
    return this.#addGate('x', 'x', [], [], [qubit], options);
  }

  /** Pauli Y. */
  y(qubit: number, options?: GateOptions): this {
    return this.#addGate('y', 'y', [], [], [qubit], options);
  }

  /** Pauli Z. */
  z(qubit: number, options?: GateOptions): this {
    return this.#addGate('z', 'z', [], [], [qubit], options);
  }

  /** Hadamard. */
  h(qubit: number, options?: GateOptions): this {
    return this.#addGate('h', 'h', [], [], [qubit], options);
  }

  /** diag(1, i). */
  s(qubit: number, options?: GateOptions): this {
    return this.#addGate('s', 's', [], [], [qubit], options);
  }

  /** The inverse of `s`. */
  sdg(qubit: number, options?: GateOptions): this {
    return this.#addGate('sdg', 'sdg', [], [], [qubit], options);
  }

  /** diag(1, e^(iπ/4)). */
  t(qubit: number, options?: GateOptions): this {
    return this.#addGate('t', 't', [], [], [qubit], options);
  }

  /** The inverse of `t`. */
  tdg(qubit: number, options?: GateOptions): this {
    return this.#addGate('tdg', 'tdg', [], [], [qubit], options);
  }

  /** The square root of X, [[1+i, 1-i], [1-i, 1+i]] / 2. */
  sx(qubit: number, options?: GateOptions): this {
    return this.#addGate('sx', 'sx', [], [], [qubit], options);
  }

  /** The inverse of `sx`. */
  sxdg(qubit: number, options?: GateOptions): this {
    return this.#addGate('sxdg', 'sxdg', [], [], [qubit], options);
  }

  /** diag(1, e^(iλ)). */
  p(lambda: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('p', 'p', [lambda], [], [qubit], options);
  }

  /** exp(-iθ X / 2). */
  rx(theta: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('rx', 'rx', [theta], [], [qubit], options);
  }

  /** exp(-iθ Y / 2). */
  ry(theta: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('ry', 'ry', [theta], [], [qubit], options);
  }

  /** exp(-iθ Z / 2). */
  rz(theta: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('rz', 'rz', [theta], [], [qubit], options);
  }

  /** exp(-iθ (X cos φ + Y sin φ) / 2). */
  r(theta: Angle, phi: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('r', 'r', [theta, phi], [], [qubit], options);
  }

  /** [[cos θ/2, -e^(iλ) sin θ/2], [e^(iφ) sin θ/2, e^(i(φ+λ)) cos θ/2]]. */
  u(theta: Angle, phi: Angle, lambda: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('u', 'u', [theta, phi, lambda], [], [qubit], options);
  }

  /** Multiplies the state by e^(i angle). With controls, only the part that satisfies them. */
  gphase(angle: Angle, options?: GateOptions): this {
    return this.#addGate('gphase', 'gphase', [angle], [], [], options);
  }

  /** Trades the states of two qubits. */
  swap(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('swap', 'swap', [], [], [first, second], options);
  }

  /** A swap that multiplies |01> and |10> by i. */
  iswap(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('iswap', 'iswap', [], [], [first, second], options);
  }

  /** `cx(first, second)`, then `cx(second, first)`. */
  dcx(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('dcx', 'dcx', [], [], [first, second], options);
  }

  /** The echoed cross-resonance gate, (X₁ - Y₁ X₂) / √2 with 1 for `first` and 2 for `second`. */
  ecr(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('ecr', 'ecr', [], [], [first, second], options);
  }

  /** exp(-iθ XX / 2). */
  rxx(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('rxx', 'rxx', [theta], [], [first, second], options);
  }

  /** exp(-iθ YY / 2). */
  ryy(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('ryy', 'ryy', [theta], [], [first, second], options);
  }

  /** exp(-iθ ZZ / 2). */
  rzz(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('rzz', 'rzz', [theta], [], [first, second], options);
  }

  /** exp(-iθ ZX / 2), with Z on `first` and X on `second`. */
  rzx(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('rzx', 'rzx', [theta], [], [first, second], options);
  }

  /** Qiskit's `XXPlusYYGate`: `r(theta, beta)` between |01> and |10>. */
  xxPlusYY(theta: Angle, beta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('xxPlusYY', 'xx_plus_yy', [theta, beta], [], [first, second], options);
  }

  /** Qiskit's `XXMinusYYGate`: `r(theta, beta)` between |00> and |11>. */
  xxMinusYY(theta: Angle, beta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('xxMinusYY', 'xx_minus_yy', [theta, beta], [], [first, second], options);
  }

  /** Controlled `x`. */
  cx(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cx', 'x', [], [control], [target], options);
  }

  /** Controlled `y`. */
  cy(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cy', 'y', [], [control], [target], options);
  }

  /** Controlled `z`. */
  cz(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cz', 'z', [], [control], [target], options);
  }

  /** Controlled `h`. */
  ch(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('ch', 'h', [], [control], [target], options);
  }

  /** Controlled `s`. */
  cs(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cs', 's', [], [control], [target], options);
  }

  /** Controlled `sdg`. */
  csdg(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('csdg', 'sdg', [], [control], [target], options);
  }

  /** Controlled `sx`. */
  csx(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('csx', 'sx', [], [control], [target], options);
  }

  /** Controlled `p`. */
  cp(lambda: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cp', 'p', [lambda], [control], [target], options);
  }

  /** Controlled `rx`. */
  crx(theta: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('crx', 'rx', [theta], [control], [target], options);
  }

  /** Controlled `ry`. */
  cry(theta: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cry', 'ry', [theta], [control], [target], options);
  }

  /** Controlled `rz`. */
  crz(theta: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('crz', 'rz', [theta], [control], [target], options);
  }

  /** Controlled `swap`: the Fredkin gate. */
  cswap(control: number, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('cswap', 'swap', [], [control], [first, second], options);
  }

  /** `x` with two controls: the Toffoli gate. */
  ccx(control1: number, control2: number, target: number, options?: GateOptions): this {
    return this.#addGate('ccx', 'x', [], [control1, control2], [target], options);
  }

  /** `z` with two controls. */
  ccz(control1: number, control2: number, target: number, options?: GateOptions): this {
    return this.#addGate('ccz', 'z', [], [control1, control2], [target], options);
  }

  /** Controlled e^(iγ) `u(theta, phi, lambda)`. It adds two gates: a `u` and a `gphase`. */
  cu(
    theta: Angle,
    phi: Angle,
    lambda: Angle,
    gamma: Angle,
    control: number,
    target: number,
    options?: GateOptions,
  ): this {
    readAngle('cu', gamma);
    this.#addGate('cu', 'u', [theta, phi, lambda], [control], [target], options);
    return this.#addGate('cu', 'gphase', [gamma], [control], [], options);
  }

  /** `x` with any number of controls. */
  mcx(controls: readonly number[], target: number, options?: GateOptions): this {
    const own = copyQubitList('mcx', 'controls', controls);
    return this.#addGate('mcx', 'x', [], own, [target], options);
  }

  /** `p` with any number of controls. */
  mcp(lambda: Angle, controls: readonly number[], target: number, options?: GateOptions): this {
    const own = copyQubitList('mcp', 'controls', controls);
    return this.#addGate('mcp', 'p', [lambda], own, [target], options);
  }

  /** exp(-iθ P / 2), for a Pauli string P of any weight, such as `'X0 Y1 Z5'`. */
  pauliRotation(theta: Angle, paulis: string, options?: GateOptions): this {
    const angle = readAngle('pauliRotation', theta);
    const terms = readObservable(paulis, this.qubits, 'pauliRotation');
    if (terms.length > 1) {
      throw new ArgumentError('pauliRotation: give one string, such as X0 Z1; evolve takes a sum');
    }
    const controls = this.#controlsOn('pauliRotation', terms, options);
    return this.#addWithAngles(rotationGates(terms[0], angle, controls), [angle]);
  }

  /** Trotter steps for exp(-i time H), with a rotation for each term of the Hamiltonian H. */
  evolve(time: Angle, hamiltonian: ObservableLike, options: EvolveOptions = {}): this {
    const angle = readAngle('evolve', time);
    const terms = readObservable(hamiltonian, this.qubits, 'evolve');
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

  /** Adds nothing: a barrier has no effect on a simulation. */
  barrier(...qubits: number[]): this {
    checkQubits('barrier', qubits, this.qubits);
    return this;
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
    body: Branch,
    otherwise?: Branch,
  ): this {
    const registers = this.#registers.copy();
    const parameters = new Map(this.#parameters);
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
      this.#registers = registers;
      this.#parameters = parameters;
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
      const step =
        'qubit' in instruction
          ? `the ${instruction.kind === 'reset' ? 'reset' : 'measurement'} of qubit ${instruction.qubit}`
          : 'classical control';
      throw new ArgumentError(
        `inverse: ${step} cannot be undone; take the inverse while the circuit has only gates`,
      );
    });
    inverse.#declare(this.#parameters.values());
    return inverse;
  }

  /** The instructions of a branch. A function is given this circuit, so closures work too. */
  #record(branch: Branch): Instruction[] {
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

  #addGate(
    method: string,
    name: BaseGateName,
    params: readonly Angle[],
    ownControls: readonly number[],
    targets: readonly number[],
    options: GateOptions | undefined,
  ): this {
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
    for (const instruction of other.#instructions.slice()) {
      this.#instructions.push(qubits ? mapQubits(instruction, qubits) : instruction);
    }
    return this;
  }
}

/** Unlike `instanceof`, it is false for a proxy, or a copy that has only the prototype. Internal. */
export function isCircuit(value: unknown): value is Circuit {
  return value instanceof Circuit && hasContents(value);
}

/** A circuit that takes ownership of parts which the caller has already checked. Internal. */
export function assembleCircuit(
  qubits: number,
  registers: readonly Register[],
  instructions: Instruction[],
  parameters: readonly Parameter[] = [],
): Circuit {
  const circuit = new Circuit(qubits);
  setContents(circuit, new Registers(registers), instructions, parameters);
  return circuit;
}

/** A circuit's parameters, with their types and places. Internal. */
export function declaredParameters(circuit: Circuit): readonly Parameter[] {
  return getParameters(circuit);
}
