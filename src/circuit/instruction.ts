import type { Bits, Expression, Variable } from './expression.js';
import type { Call, Gate } from './gate.js';
import type { Site } from './site.js';

/** The chances that a measurement records the wrong value. */
export interface Readout {
  readonly zeroToOne: number;
  readonly oneToZero: number;
}

/** Measures a qubit in the computational basis and writes the outcome to a classical bit. */
export interface Measurement {
  readonly kind: 'measure';
  readonly qubit: number;
  readonly bit: number;
  /** @internal */
  readonly readout?: Readout;
}

/** A measurement whose outcome goes to a variable, and so into no key. */
export interface VariableMeasurement {
  readonly kind: 'measure-variable';
  readonly qubit: number;
  readonly variable: number;
  readonly readout?: Readout;
}

/** Measures a qubit, forgets the outcome, and leaves the qubit as 0. */
export interface Reset {
  readonly kind: 'reset';
  readonly qubit: number;
}

/** A base gate with an angle that depends on parameters or on measured values. */
export interface ComputedGate extends Omit<Gate, 'kind' | 'params' | 'matrix'> {
  readonly kind: 'computed-gate';
  readonly params: readonly Expression[];
  readonly site?: Site;
}

export type AnyGate = Gate | ComputedGate;

/** Bits take the low bits of an integer. A variable takes any value as it is. */
export interface Assignment {
  readonly kind: 'assign';
  readonly target: Bits | Variable;
  readonly value: Expression;
}

/** Runs `body` if the condition is not zero, and `otherwise` if it is. */
export interface Conditional {
  readonly kind: 'if';
  readonly condition: Expression;
  readonly body: readonly Instruction[];
  readonly otherwise: readonly Instruction[];
}

/** Runs `body` for as long as the condition is not zero. */
export interface Loop {
  readonly kind: 'while';
  readonly condition: Expression;
  readonly body: readonly Instruction[];
  readonly site: Site;
}

/** Leaves the innermost loop, or starts its next turn. */
export type Jump = { readonly kind: 'break' } | { readonly kind: 'continue' };

/** A mistake that counts only if a shot reaches it, such as `cx q[i], q[j]` with i equal to j. */
export interface Failure {
  readonly kind: 'fail';
  readonly problem: string;
  readonly site: Site;
}

/** One step of a circuit. Its qubits are fixed: a choice among qubits is a run of conditionals. */
export type Instruction =
  | Gate
  | ComputedGate
  | Measurement
  | VariableMeasurement
  | Reset
  | Assignment
  | Conditional
  | Loop
  | Jump
  | Failure;

/** A value that a circuit needs before it can run: an `input` of OpenQASM. */
export interface Parameter {
  readonly name: string;
  /** Absent for a real. An integer's bounds are included in its range. */
  readonly integer?: { readonly least?: bigint; readonly most?: bigint };
  readonly site?: Site;
}

/** A named run of classical bits. Bits are numbered across registers in the order declared. */
export interface Register {
  readonly name: string;
  readonly size: number;
}

/** The most qubits that a circuit may declare. Far fewer can be simulated. */
export const MAX_CIRCUIT_QUBITS = 100_000;

/** The most classical bits that a circuit may have, over all its registers. */
export const MAX_CIRCUIT_BITS = 100_000;

/** The number of bits in all of `registers`. */
export function countBits(registers: readonly Register[]): number {
  return registers.reduce((sum, register) => sum + register.size, 0);
}

/** Calls `visit` on every instruction, those inside conditionals and loops too. */
export function forEachInstruction(
  instructions: readonly Instruction[],
  visit: (instruction: Instruction) => void,
): void {
  for (const instruction of instructions) {
    visit(instruction);
    if (instruction.kind === 'if' || instruction.kind === 'while') {
      forEachInstruction(instruction.body, visit);
      if (instruction.kind === 'if') forEachInstruction(instruction.otherwise, visit);
    }
  }
}

/** The same instruction with each qubit `q` replaced by `qubits[q]`. */
export function mapQubits<Kind extends Instruction>(
  instruction: Kind,
  qubits: readonly number[],
): Kind;
export function mapQubits(instruction: Instruction, qubits: readonly number[]): Instruction {
  if ('targets' in instruction) {
    return {
      ...instruction,
      targets: instruction.targets.map((target) => qubits[target]),
      controls: instruction.controls.map(({ qubit, value }) => ({ qubit: qubits[qubit], value })),
      ...(instruction.call && { call: mapCall(instruction.call, qubits) }),
    };
  }
  if ('qubit' in instruction) return { ...instruction, qubit: qubits[instruction.qubit] };
  if (!('body' in instruction)) return instruction;
  const body = instruction.body.map((inner) => mapQubits(inner, qubits));
  if (instruction.kind === 'while') return { ...instruction, body };
  const otherwise = instruction.otherwise.map((inner) => mapQubits(inner, qubits));
  return { ...instruction, body, otherwise };
}

function mapCall(call: Call, qubits: readonly number[]): Call {
  const inner = call.inner && mapCall(call.inner, qubits);
  return { ...call, qubits: call.qubits.map((qubit) => qubits[qubit]), inner };
}
