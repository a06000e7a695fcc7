import type { CircuitData, Output } from '../../circuit/circuit-data.js';
import { dataOf, type Circuit } from '../../circuit/circuit.js';
import type { Expression } from '../../circuit/classical/expression.js';
import { forEachInstruction } from '../../circuit/instruction.js';
import type { Assignment, Instruction, Parameter, Register } from '../../circuit/instruction.js';
import { ArgumentError } from '../../errors.js';
import { checkProgramSize } from '../decode.js';
import { KEYWORDS } from '../syntax/tokens.js';
import { ExpressionWriter } from './expression-writer.js';
import { GateWriter } from './gate-writer.js';
import { Names } from './names.js';
import { snapshotPragma } from './snapshot-pragma.js';

/**
 * An OpenQASM 3 program that `parseQasm` reads back to the same operator, global phase included,
 * with the same keys and parameters.
 *
 * @throws ArgumentError if a parameter's name is a keyword of OpenQASM, such as `angle`.
 * @throws LimitError if the program would be too large to read back.
 */
export function toQasm(circuit: Circuit): string {
  const data = dataOf(circuit, 'toQasm');
  const keyword = circuit.parameters.find((name) => KEYWORDS[3].has(name));
  if (keyword !== undefined) {
    throw new ArgumentError(
      `toQasm: ${keyword} is a keyword of OpenQASM 3, so no input can have that name; ` +
        'give the parameter another',
    );
  }
  return new ProgramWriter(data).write();
}

/** The index of a variable of the writer's own, which holds a value on its way to several places. */
const SCRATCH = -1;

class ProgramWriter {
  private readonly names: Names;
  private readonly registers: readonly Register[];
  /** The names that the program gives to the parameters and to the outputs. */
  private readonly inputs: ReadonlyMap<string, string>;
  private readonly outputs: ReadonlyMap<string, string>;
  private readonly qubits: string;
  private readonly gates: GateWriter;
  private readonly expressions: ExpressionWriter;
  private readonly variables = new Map<number, string>();
  /** The name of a subroutine that measures, since a `bit` at the top level would be in the keys. */
  private readout: string | undefined;
  private readonly statements: string[] = [];
  private length = 0;

  constructor(private readonly circuit: CircuitData) {
    const names = (this.names = new Names());
    this.inputs = names.claimAll(circuit.parameters.map(({ name }) => name));
    this.outputs = names.claimAll(circuit.outputs.map(({ name }) => name));
    this.registers = circuit.registers.map(({ name, size }) => ({
      name: names.claim(name),
      size,
    }));
    this.qubits = names.claim('q');
    this.gates = new GateWriter(names, this.qubits);
    this.expressions = new ExpressionWriter(
      this.registers,
      circuit.parameters,
      this.inputs,
      (index) => this.variable(index),
    );
  }

  write(): string {
    const { circuit } = this;
    const { realVariables } = this.expressions;
    // A variable is assigned before it is read, so one sweep finds the type of each.
    forEachInstruction(circuit.instructions, (instruction) => {
      if (instruction.kind !== 'assign' || instruction.target.kind !== 'variable') return;
      if (this.expressions.isReal(instruction.value)) realVariables.add(instruction.target.index);
    });
    this.writeBlock(circuit.instructions, '', '(true)');
    const outputs = circuit.outputs.map((output) => this.output(output));
    // Without a declared output, the writer's own variables would be taken for some.
    const role = outputs.length === 0 && this.variables.size > 0 ? 'output ' : '';
    return [
      'OPENQASM 3.0;',
      'include "stdgates.inc";',
      ...this.gates.definitions,
      ...(this.readout ? [`def ${this.readout}(qubit a) -> bit { return measure a; }`] : []),
      ...circuit.parameters.map((input) => {
        const name = this.inputs.get(input.name);
        const annotation = name === input.name ? '' : `@qsim.name ${input.name}\n`;
        return `${annotation}input ${typeOf(input)} ${name};`;
      }),
      `qubit[${circuit.qubits}] ${this.qubits};`,
      ...this.registers.map(({ name, size }) => `${role}bit[${size}] ${name};`),
      ...[...this.variables].map(
        ([index, name]) => `${realVariables.has(index) ? 'float[64]' : 'int'} ${name} = 0;`,
      ),
      ...this.statements,
      ...outputs,
      '',
    ].join('\n');
  }

  /** `guard` is the condition under which the block runs. */
  private writeBlock(instructions: readonly Instruction[], indent: string, guard: string): void {
    const add = (statement: string) => {
      this.length += indent.length + statement.length + 1;
      checkProgramSize(this.length, 'the text of this circuit');
      this.statements.push(indent + statement);
    };
    for (const instruction of instructions) {
      if (!('body' in instruction)) {
        this.statementsOf(instruction, guard).forEach(add);
        continue;
      }
      const condition = this.expressions.condition(instruction.condition);
      add(`${instruction.kind} ${condition} {`);
      this.writeBlock(instruction.body, `${indent}  `, condition);
      if (instruction.kind === 'if' && instruction.otherwise.length > 0) {
        add('} else {');
        this.writeBlock(instruction.otherwise, `${indent}  `, condition);
      }
      add('}');
    }
  }

  private statementsOf(
    instruction: Exclude<Instruction, { body: unknown }>,
    guard: string,
  ): string[] {
    const [gates, expressions] = [this.gates, this.expressions];
    switch (instruction.kind) {
      case 'gate':
        return gates.gate(instruction);
      case 'computed-gate':
        return gates.call({
          ...instruction,
          params: instruction.params.map((angle) => expressions.number(angle)),
        });
      case 'measure': {
        const [bit] = expressions.pieces({ kind: 'bits', first: instruction.bit, size: 1 });
        return [`${bit.text} = measure ${gates.qubit(instruction.qubit)};`];
      }
      case 'measure-variable': {
        this.readout ??= this.names.claim('readout');
        const outcome = `${this.readout}(${gates.qubit(instruction.qubit)})`;
        return [`${this.variable(instruction.variable)} = int(${outcome});`];
      }
      case 'reset':
        return [`reset ${gates.qubit(instruction.qubit)};`];
      case 'delay': {
        const { qubits, seconds, dt } = instruction;
        const parts = [this.duration(seconds, 's'), this.duration(dt, 'dt')].filter(Boolean);
        const operands = qubits.map((qubit) => gates.qubit(qubit)).join(', ');
        return qubits.length > 0 ? [`delay[${parts.join(' + ') || '0s'}] ${operands};`] : [];
      }
      case 'channel':
      case 'computed-channel': {
        const operands = instruction.qubits.map((qubit) => gates.qubit(qubit)).join(', ');
        const rule = 'rule' in instruction ? instruction.rule : undefined;
        return [`#pragma qsim channel ${operands} ${JSON.stringify(rule)}`];
      }
      case 'snapshot':
        return [snapshotPragma(instruction)];
      case 'assign':
        return this.assignment(instruction);
      case 'break':
      case 'continue':
        return [`${instruction.kind};`];
      case 'fail':
        // A division by zero that no reader can see before a shot gets here.
        return [
          `// ${instruction.problem.replace(/\s+/g, ' ')}`,
          `${this.variable(SCRATCH)} = 1 / (0 * int${guard});`,
        ];
    }
  }

  /** Empty for a length of 0. */
  private duration(length: Expression, unit: string): string {
    if (length.kind !== 'constant' || length.value < 0)
      return `${this.expressions.number(length)} * 1${unit}`;
    if (!Number.isFinite(Number(length.value))) return 'durationof({})';
    return Number(length.value) === 0 ? '' : `${length.value}${unit}`;
  }

  private output({ name, type, shape, parts }: Output): string {
    const texts = parts.map((part) => this.expressions.number(part)).values();
    const next = () => texts.next().value as string;
    const element = {
      bool: () => `bool(${next()})`,
      int: next,
      real: next,
      complex: () => `${next()} + ${next()} * 1.0im`,
      duration: () => `${next()} * 1ns + ${next()} * 1dt`,
    }[type];
    const value = (depth: number): string =>
      depth === shape.length
        ? element()
        : `{${Array.from({ length: shape[depth] }, () => value(depth + 1)).join(', ')}}`;
    const scalar = type === 'real' ? 'float[64]' : type;
    const own = this.outputs.get(name);
    const declared = shape.length > 0 ? `array[${scalar}, ${shape.join(', ')}]` : scalar;
    return `output ${declared} ${own};\n${own} = ${value(0)};`;
  }

  private assignment({ target, value }: Assignment): string[] {
    const number = this.expressions.number(value);
    if (target.kind === 'variable') return [`${this.variable(target.index)} = ${number};`];
    const store = (text: string, size: number, from: string) =>
      `${text} = ${size === 1 ? `bool(${from} & 1)` : `bit[${size}](uint[${size}](${from}))`};`;
    const pieces = this.expressions.pieces(target);
    if (pieces.length === 1) return [store(pieces[0].text, target.size, number)];
    const scratch = this.variable(SCRATCH);
    return [
      `${scratch} = ${number};`,
      ...pieces.map(({ text, size, offset }) => store(text, size, `(${scratch} >> ${offset})`)),
    ];
  }

  private variable(index: number): string {
    let name = this.variables.get(index);
    if (name === undefined) {
      name = this.names.claim(`v${this.variables.size}`);
      this.variables.set(index, name);
    }
    return name;
  }
}

function typeOf({ integer }: Parameter): string {
  if (integer === undefined) return 'float[64]';
  const { least, most } = integer;
  const width = most === undefined ? '' : `[${(most - (least ?? 0n)).toString(2).length}]`;
  return `${least === 0n ? 'uint' : 'int'}${width}`;
}
