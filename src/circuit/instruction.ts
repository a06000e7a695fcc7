import type { Bits, Expression, Variable } from './classical/expression.js';
import type { Call, Gate } from './gates.js';
import type { Channel } from './noise/channel.js';
import type { NoiseChannel } from './noise/model.js';
import type { TransferMatrix } from './noise/transfer-matrix.js';
import { moveReadings, type Readings } from './readings/readings.js';
import type { Site } from './site.js';

/** The chances that a measurement records the wrong value. */
export interface Readout {
  readonly zeroToOne: number;
  readonly oneToZero: number;
}

/** A readout error of several qubits together. */
export interface JointReadout {
  /** The first is the least significant bit of a value. */
  readonly qubits: readonly number[];
  /** For each true value, the probability of recording each value. */
  readonly rows: readonly (readonly number[])[];
}

/** Measures a qubit in the computational basis and writes the outcome to a classical bit. */
export interface Measurement {
  readonly kind: 'measure';
  readonly qubit: number;
  readonly bit: number;
  /** @internal */
  readonly readout?: Readout;
  /** @internal Set by `markMidCircuit`. */
  readonly isMidCircuit?: boolean;
  /** @internal With it: whether the outcome may be read. */
  readonly isRead?: boolean;
  /** @internal Whether its qubit is part of a `JointReadout`. */
  readonly isJoint?: boolean;
}

/** A measurement whose outcome goes to a variable, and so into no key. */
export interface VariableMeasurement {
  readonly kind: 'measure-variable';
  readonly qubit: number;
  readonly variable: number;
  readonly readout?: Readout;
  readonly isMidCircuit?: boolean;
  readonly isRead?: boolean;
  readonly isJoint?: boolean;
}

export type AnyMeasurement = Measurement | VariableMeasurement;

/** Measures a qubit, forgets the outcome, and leaves the qubit as 0. */
export interface Reset {
  readonly kind: 'reset';
  readonly qubit: number;
  /** @internal */
  readonly call?: Call;
}

/** Idle time. It changes nothing unless a noise model has a rule for it. */
export interface Delay {
  readonly kind: 'delay';
  readonly qubits: readonly number[];
  /** Its length is the sum of these two, in seconds and in a device's `dt`. NaN is unknown. */
  readonly seconds: Expression;
  readonly dt: Expression;
  readonly site?: Site;
  readonly call?: Call;
}

/** Noise at one point of a circuit. `qubits[0]` is the least significant bit of its matrices. */
export interface ChannelInstruction {
  readonly kind: 'channel';
  readonly channel: Channel;
  readonly qubits: readonly number[];
  /** As its author wrote it. One that a noise model added has none. */
  readonly rule?: NoiseChannel;
  /** @internal That of the `ComputedChannel` that it came from. */
  readonly generator?: TransferMatrix;
}

/** The noise of a delay whose length depends on parameters or on measured values. */
export interface ComputedChannel {
  readonly kind: 'computed-channel';
  readonly qubits: readonly number[];
  readonly seconds: Expression;
  readonly channelFor: (seconds: number) => Channel;
  /** Times the channel's transfer matrix, it is that one's derivative by the seconds. */
  readonly generator: TransferMatrix;
}

/** Reads the state at one point of a circuit, and changes nothing. */
export interface Snapshot {
  readonly kind: 'snapshot';
  readonly label: string;
  /** Absent for those that the run asks for. */
  readonly readings?: Readings;
  /** Those that it reads. There are none until `resolveSnapshots` has found them. */
  readonly qubits: readonly number[];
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
  | Delay
  | ChannelInstruction
  | ComputedChannel
  | Snapshot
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

export function isMeasurement(instruction: Instruction): instruction is AnyMeasurement {
  return instruction.kind === 'measure' || instruction.kind === 'measure-variable';
}

/** Where a measurement's outcome goes. */
export function placeOf(measurement: AnyMeasurement): Bits | Variable {
  return measurement.kind === 'measure'
    ? { kind: 'bits', first: measurement.bit, size: 1 }
    : { kind: 'variable', index: measurement.variable };
}

/** The qubits that an instruction itself acts on: a gate's controls, then its targets. */
export function qubitsOf(instruction: Instruction): readonly number[] {
  if ('qubits' in instruction) return instruction.qubits;
  if (!('targets' in instruction)) return 'qubit' in instruction ? [instruction.qubit] : [];
  const { targets, controls } = instruction;
  return controls.length === 0 ? targets : [...controls.map(({ qubit }) => qubit), ...targets];
}

/** The expressions that an instruction itself evaluates. */
export function expressionsOf(instruction: Instruction): readonly Expression[] {
  if ('condition' in instruction) return [instruction.condition];
  if (instruction.kind === 'computed-gate') return instruction.params;
  if (instruction.kind === 'delay') return [instruction.seconds, instruction.dt];
  if (instruction.kind === 'computed-channel') return [instruction.seconds];
  return instruction.kind === 'assign' ? [instruction.value] : [];
}

/** The same instruction with `map` applied to those expressions. */
export function mapExpressions<Kind extends Instruction>(
  instruction: Kind,
  map: (expression: Expression) => Expression,
): Kind;
export function mapExpressions(
  instruction: Instruction,
  map: (expression: Expression) => Expression,
): Instruction {
  switch (instruction.kind) {
    case 'if':
    case 'while':
      return { ...instruction, condition: map(instruction.condition) };
    case 'computed-gate':
      return { ...instruction, params: instruction.params.map(map) };
    case 'delay':
      return { ...instruction, seconds: map(instruction.seconds), dt: map(instruction.dt) };
    case 'computed-channel':
      return { ...instruction, seconds: map(instruction.seconds) };
    case 'assign':
      return { ...instruction, value: map(instruction.value) };
    default:
      return instruction;
  }
}

/** The same instruction with `map` applied to the blocks inside it. */
export function mapBlocks(
  instruction: Instruction,
  map: (block: readonly Instruction[]) => readonly Instruction[],
): Instruction {
  if (instruction.kind === 'while') return { ...instruction, body: map(instruction.body) };
  if (instruction.kind !== 'if') return instruction;
  return { ...instruction, body: map(instruction.body), otherwise: map(instruction.otherwise) };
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

/** Whether any instruction passes the test, those inside conditionals and loops too. */
export function someInstruction(
  instructions: readonly Instruction[],
  test: (instruction: Instruction) => boolean,
): boolean {
  return instructions.some(
    (step) =>
      test(step) ||
      (step.kind === 'while' && someInstruction(step.body, test)) ||
      (step.kind === 'if' &&
        (someInstruction(step.body, test) || someInstruction(step.otherwise, test))),
  );
}

/** The same instruction with each qubit `q` replaced by `qubits[q]`. */
export function mapQubits<Kind extends Instruction>(
  instruction: Kind,
  qubits: readonly number[],
): Kind;
export function mapQubits(given: Instruction, qubits: readonly number[]): Instruction {
  const moved = (qubit: number) => qubits[qubit];
  const instruction =
    'call' in given && given.call ? { ...given, call: mapCall(given.call, qubits) } : given;
  if ('targets' in instruction) {
    return {
      ...instruction,
      targets: instruction.targets.map(moved),
      controls: instruction.controls.map(({ qubit, value }) => ({ qubit: moved(qubit), value })),
    };
  }
  if (instruction.kind === 'snapshot' && instruction.readings)
    return { ...instruction, readings: moveReadings(instruction.readings, qubits) };
  if ('qubit' in instruction) return { ...instruction, qubit: moved(instruction.qubit) };
  if ('qubits' in instruction) return { ...instruction, qubits: instruction.qubits.map(moved) };
  return mapBlocks(instruction, (block) => block.map((inner) => mapQubits(inner, qubits)));
}

function mapCall(call: Call, qubits: readonly number[]): Call {
  const inner = call.inner && mapCall(call.inner, qubits);
  return { ...call, qubits: call.qubits.map((qubit) => qubits[qubit]), inner };
}
