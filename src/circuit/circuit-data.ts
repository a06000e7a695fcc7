// A circuit as plain data. `Circuit` builds it, and everything that reads a circuit takes this.

import type { Expression } from './classical/expression.js';
import type { Instruction, Parameter, Register } from './instruction.js';

/** A classical result of a program that is no `bit`, and so is in no key of the counts. */
export interface Output {
  readonly name: string;
  readonly type: 'bool' | 'int' | 'real' | 'complex' | 'duration';
  /** The length of each dimension of an array. A single value has none. */
  readonly shape: readonly number[];
  /**
   * Its elements at the end of a shot, row by row. A complex number has two: re and im. So has a
   * duration: nanoseconds and dt.
   */
  readonly parts: readonly Expression[];
}

/** What an OpenQASM program declared beyond its circuit. */
export interface Declarations {
  /** The names of its qubits, for pictures. Together they hold every qubit. */
  readonly qubitRegisters: readonly Register[];
  /** Whether it names qubits as `$k`, and so runs on a chip that may have more of them. */
  readonly hasPhysicalQubits: boolean;
  /** The gates that it defines, called or not. */
  readonly gateNames: readonly string[];
}

export interface CircuitData {
  readonly qubits: number;
  readonly registers: readonly Register[];
  readonly instructions: readonly Instruction[];
  readonly parameters: readonly Parameter[];
  readonly outputs: readonly Output[];
  readonly declarations?: Declarations;
}
