import type { Control, Gate } from '../circuit/gate.js';
import type { Part } from './definition.js';

const NONE: readonly never[] = [];

/**
 * Makes the gates of a circuit. Most have one target and at most one control, and those lists are
 * shared between gates, which more than halves the memory of a long circuit.
 */
export class GateFactory {
  readonly #loneTargets = new Map<number, readonly number[]>();
  readonly #loneControls = new Map<number, readonly Control[]>();

  /** One part of a built-in gate that is called with `angles` on `qubits`. */
  make(part: Part, angles: readonly number[], qubits: readonly number[]): Gate {
    const params = part.angles?.(angles) ?? angles;
    return {
      kind: 'gate',
      name: part.base,
      params: params.length === 0 ? NONE : params,
      targets:
        part.targets.length === 1
          ? this.#loneTarget(qubits[part.targets[0]])
          : part.targets.map((position) => qubits[position]),
      controls: this.#controls(part.controls, qubits),
    };
  }

  #controls(values: Part['controls'], qubits: readonly number[]): readonly Control[] {
    if (values.length === 0) return NONE;
    if (values.length === 1) return this.#loneControl(qubits[0], values[0]);
    return values.map((value, position) => this.#loneControl(qubits[position], value)[0]);
  }

  #loneTarget(qubit: number): readonly number[] {
    let targets = this.#loneTargets.get(qubit);
    if (targets === undefined) {
      targets = [qubit];
      this.#loneTargets.set(qubit, targets);
    }
    return targets;
  }

  #loneControl(qubit: number, value: 0 | 1): readonly Control[] {
    const key = 2 * qubit + value;
    let controls = this.#loneControls.get(key);
    if (controls === undefined) {
      controls = [{ qubit, value }];
      this.#loneControls.set(key, controls);
    }
    return controls;
  }
}
