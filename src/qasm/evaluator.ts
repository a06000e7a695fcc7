import { assembleCircuit, type Circuit } from '../circuit/circuit.js';
import { findMeasuredQubit } from '../circuit/final-measurements.js';
import type { Gate } from '../circuit/gate.js';
import type { Instruction } from '../circuit/instruction.js';
import { plural } from '../circuit/wording.js';
import { Expander } from './expander.js';
import { compileFormula } from './formula.js';
import { costOfCall, GateTable } from './gate-table.js';
import { MAX_EXPANSION_STEPS, MAX_INSTRUCTIONS } from './limits.js';
import { RegisterTable, type Span } from './register-table.js';
import { findRepeat } from './repeats.js';
import type { Source } from './source.js';
import type { GateCall, Measure, Name, Statement } from './syntax.js';

const NO_PARAMETERS: ReadonlyMap<string, number> = new Map();

/** Builds a circuit from the statements of a program, taken in order. */
export class Evaluator {
  readonly #source: Source;
  readonly #gates: GateTable;
  readonly #registers: RegisterTable;
  readonly #expander: Expander;
  readonly #instructions: Instruction[] = [];
  /** For each measured qubit, the offset of its latest measurement. */
  readonly #measuredAt = new Map<number, number>();
  #steps = 0;

  constructor(source: Source) {
    this.#source = source;
    this.#gates = new GateTable(source);
    this.#registers = new RegisterTable(source);
    this.#expander = new Expander(source, (gate, origin) => {
      this.#addGate(gate, origin);
    });
  }

  evaluate(statement: Statement): void {
    switch (statement.kind) {
      case 'include':
        this.#gates.include(statement);
        break;
      case 'register':
        this.#registers.declare(statement);
        break;
      case 'gate':
        this.#gates.declare(statement);
        break;
      case 'call':
        this.#call(statement);
        break;
      case 'measure':
        this.#measure(statement);
        break;
      case 'barrier':
        for (const operand of statement.operands) this.#registers.resolve(operand, 'qubit');
        break;
    }
  }

  /** The circuit, once every statement has been evaluated. */
  finish(): Circuit {
    const { qubits } = this.#registers;
    if (qubits === 0) {
      throw this.#source.error(
        this.#source.text.trimEnd().length,
        "the program has no qubits; declare some, as in 'qreg q[2];'",
      );
    }
    return assembleCircuit(qubits, this.#registers.classicalRegisters(), this.#instructions);
  }

  #call(call: GateCall): void {
    const definition = this.#gates.resolve(call);
    const angles = call.angles.map((angle) =>
      compileFormula(angle, NO_PARAMETERS, this.#source)([]),
    );
    const spans = call.operands.map((operand) => this.#registers.resolve(operand, 'qubit'));
    const turns = this.#broadcastSize(call, spans);
    const cost = costOfCall(call, definition);
    this.#reserve(call.name.offset, turns * cost.instructions, turns * cost.steps);

    for (let turn = 0; turn < turns; turn++) {
      const qubits = spans.map(({ first, size }) => (size === 1 ? first : first + turn));
      const repeat = findRepeat(qubits);
      if (repeat !== undefined) {
        throw this.#source.error(
          call.operands[repeat].name.offset,
          `${this.#registers.describeQubit(qubits[repeat])} is given to ${call.name.text} twice; ` +
            'its qubits must differ',
        );
      }
      this.#expander.expand(definition, angles, qubits, call.name);
    }
  }

  /** How many times a call is made: the common size of the whole registers in it, or once. */
  #broadcastSize({ operands }: GateCall, spans: readonly Span[]): number {
    const leader = operands.findIndex(({ index }) => index === undefined);
    if (leader < 0) return 1;
    const { size } = spans[leader];
    for (const [position, { name, index }] of operands.entries()) {
      if (index !== undefined || spans[position].size === size) continue;
      throw this.#source.error(
        name.offset,
        `${name.text} has ${plural(spans[position].size, 'qubit')} and ` +
          `${operands[leader].name.text} has ${size}; use registers of one size, or index them`,
      );
    }
    return size;
  }

  #measure(measure: Measure): void {
    const qubits = this.#registers.resolve(measure.qubits, 'qubit');
    const bits = this.#registers.resolve(measure.bits, 'bit');
    if (qubits.size !== bits.size) {
      throw this.#source.error(
        measure.bits.name.offset,
        `cannot measure ${plural(qubits.size, 'qubit')} into ${plural(bits.size, 'bit')}; ` +
          'use registers of one size, or index both',
      );
    }
    this.#reserve(measure.offset, qubits.size, qubits.size);
    for (let index = 0; index < qubits.size; index++) {
      const qubit = qubits.first + index;
      this.#instructions.push({ kind: 'measure', qubit, bit: bits.first + index });
      this.#measuredAt.set(qubit, measure.offset);
    }
  }

  #addGate(gate: Gate, origin: Name): void {
    const qubit = findMeasuredQubit(gate, this.#measuredAt);
    if (qubit !== undefined) {
      const { line } = this.#source.locate(this.#measuredAt.get(qubit) ?? 0);
      throw this.#source.error(
        origin.offset,
        `${origin.text} uses ${this.#registers.describeQubit(qubit)} after it is measured on line ` +
          `${line}, and mid-circuit measurement is not supported; measure it after its last gate`,
      );
    }
    this.#instructions.push(gate);
  }

  /** Refuses a statement, before any of its work is done, if it would pass a limit. */
  #reserve(offset: number, instructions: number, steps: number): void {
    if (this.#instructions.length + instructions > MAX_INSTRUCTIONS) {
      throw this.#source.limitError(
        offset,
        'the program expands to too many gates and measurements; ' +
          `the limit is ${plural(MAX_INSTRUCTIONS, 'instruction')}`,
      );
    }
    this.#steps += steps;
    if (this.#steps > MAX_EXPANSION_STEPS) {
      throw this.#source.limitError(
        offset,
        `the program takes too long to expand; the limit is ${plural(MAX_EXPANSION_STEPS, 'step')}`,
      );
    }
  }
}
