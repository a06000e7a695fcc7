// Checks on what callers pass to `Circuit`. Each error starts with the name of the method called.

import { ArgumentError } from '../errors.js';
import { copyList, isRecord } from '../options.js';
import { describeValue, plural } from '../wording.js';
import type { Control } from './gates.js';

/** Further controls for a gate. It acts only where all of them are satisfied. */
export interface GateOptions {
  /** Qubits that must be 1. */
  readonly controls?: readonly number[];
  /** Qubits that must be 0. */
  readonly openControls?: readonly number[];
}

/** Checks for a whole number that is at least `least`. */
export function checkWholeNumber(method: string, what: string, value: number, least: number): void {
  if (!Number.isInteger(value) || value < least) {
    throw new ArgumentError(
      `${method}: ${what} must be a whole number from ${least} up, not ${describeValue(value)}`,
    );
  }
}

/** Checks a value that a register of `size` bits can have. */
export function readRegisterValue(method: string, value: number | bigint, size: number): bigint {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) {
    const integer = BigInt(value);
    if (BigInt.asUintN(size, integer) === integer) return integer;
  }
  throw new ArgumentError(
    `${method}: ${plural(size, 'bit')} cannot equal ${describeValue(value)}; ` +
      `give a whole number from 0 to below 2^${size}, as a bigint if it is past 2^53`,
  );
}

/** Checks that `qubits` are all different, and all in a circuit of `width` qubits. */
export function checkQubits(method: string, qubits: readonly number[], width: number): void {
  const seen = new Set<number>();
  for (const qubit of qubits) {
    if (!Number.isInteger(qubit)) {
      throw new ArgumentError(
        `${method}: a qubit must be a whole number, not ${describeValue(qubit)}; ` +
          (Array.isArray(qubit)
            ? 'leave out its brackets'
            : 'any angles come first, then the qubits'),
      );
    }
    if (qubit < 0 || qubit >= width) {
      throw new ArgumentError(
        `${method}: qubit ${qubit} is out of range; ` +
          `the circuit has ${plural(width, 'qubit')}, numbered from 0`,
      );
    }
    if (seen.has(qubit)) {
      throw new ArgumentError(`${method}: qubit ${qubit} is given twice; the qubits must differ`);
    }
    seen.add(qubit);
  }
}

/** A copy of an argument that must be an array of qubits. The caller must check its items. */
export function copyQubitList(method: string, what: string, list: readonly number[]): number[] {
  const value: unknown = list;
  if (!Array.isArray(value)) {
    throw new ArgumentError(
      `${method}: ${what} must be an array of qubits, such as [0, 1], not ${describeValue(value)}`,
    );
  }
  return copyList(list);
}

/** A checked copy of an array of one or more qubits. */
export function readQubitList(method: string, list: readonly number[], width: number): number[] {
  const qubits = copyQubitList(method, 'the qubits', list);
  if (qubits.length === 0) throw new ArgumentError(`${method}: name at least one qubit`);
  checkQubits(method, qubits, width);
  return qubits;
}

/** A gate's own controls followed by those in its options. The qubits are not checked. */
export function readControls(
  method: string,
  own: readonly number[],
  options: GateOptions = {},
): Control[] {
  checkOptions(method, options, ['controls', 'openControls']);
  const closed = [...own, ...copyQubitList(method, 'controls', options.controls ?? [])];
  const open = copyQubitList(method, 'openControls', options.openControls ?? []);
  return closed
    .map((qubit): Control => ({ qubit, value: 1 }))
    .concat(open.map((qubit) => ({ qubit, value: 0 })));
}

/** For an instruction that is no gate, but that untyped code may give a gate's last argument. */
export function refuseControls(method: string, given: IArguments): void {
  const last: unknown = given[given.length - 1];
  if (!isRecord(last) || !('controls' in last || 'openControls' in last)) return;
  throw new ArgumentError(
    `${method}: only a gate can have controls; measure them, and use ifEquals`,
  );
}

export function checkOptions(method: string, options: unknown, names: readonly string[]): void {
  if (!isRecord(options)) {
    throw new ArgumentError(
      `${method}: ${describeValue(options)} is one argument too many; ` +
        `only { ${names.join(', ')} } may follow the qubits`,
    );
  }
  for (const key of Object.keys(options)) {
    if (!names.includes(key)) {
      throw new ArgumentError(
        `${method}: there is no option ${key}; ` +
          `the options are ${names.slice(0, -1).join(', ')} and ${names.at(-1)}`,
      );
    }
  }
}
