// Reads the fields of a noise model's objects. Errors say where in the model the mistake is.

import { ArgumentError } from '../../errors.js';
import { copyList, isRecord } from '../../options.js';
import { describeValue } from '../../wording.js';

export class Fields {
  private readonly values: Readonly<Record<string, unknown>>;

  /** `path` is such as `noise.gates[0]`. */
  constructor(
    value: unknown,
    readonly path: string,
  ) {
    if (!isRecord(value)) {
      throw new ArgumentError(`${path} must be an object, not ${describeValue(value)}.`);
    }
    this.values = value;
  }

  get names(): string[] {
    return Object.keys(this.values);
  }

  get(name: string): unknown {
    return this.values[name];
  }

  allowOnly(names: readonly string[]): void {
    const unknown = this.names.find((name) => !names.includes(name));
    if (unknown === undefined) return;
    throw new ArgumentError(
      `${this.path} has no field ${describeValue(unknown)}; its fields are ${names.join(', ')}.`,
    );
  }

  /** The error for a field that is not what is `wanted`. */
  mistake(name: string, wanted: string, value = this.get(name)): ArgumentError {
    const found = value === undefined ? 'and is missing' : `not ${describeValue(value)}`;
    return new ArgumentError(`${this.path}.${name} must be ${wanted}, ${found}.`);
  }

  number(name: string, wanted: string, fits: (value: number) => boolean): number {
    const value = this.get(name);
    if (typeof value === 'number' && fits(value)) return value;
    throw this.mistake(name, wanted);
  }

  probability(name: string, byDefault?: number): number {
    if (byDefault !== undefined && this.get(name) === undefined) return byDefault;
    return this.number(name, 'a probability from 0 to 1', (value) => value >= 0 && value <= 1);
  }

  /** One or more different qubits. `value` is the field `name`, or an item of one. */
  qubits(name: string, value: unknown): number[] {
    const qubits = Array.isArray(value) ? copyList<number>(value) : [];
    const areQubits = qubits.every((qubit) => Number.isSafeInteger(qubit) && qubit >= 0);
    if (areQubits && qubits.length > 0 && new Set(qubits).size === qubits.length) return qubits;
    throw this.mistake(name, 'an array of different qubits, such as [0, 1]', value);
  }

  /** An array with at least `fewest` items. */
  list(name: string, wanted: string, fewest = 1): unknown[] {
    const value = this.get(name);
    if (Array.isArray(value) && value.length >= fewest) return copyList<unknown>(value);
    throw this.mistake(name, wanted);
  }
}
