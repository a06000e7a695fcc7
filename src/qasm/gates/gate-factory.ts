import type { Expression } from '../../circuit/classical/expression.js';
import type { Call, Control } from '../../circuit/gates.js';
import type { AnyGate } from '../../circuit/instruction.js';
import type { Site } from '../../circuit/site.js';
import type { Part } from './definition.js';

const NONE: readonly never[] = [];

/**
 * Makes the gates of a circuit. Most have one target and at most one control, and those lists are
 * shared between gates, which more than halves the memory of a long circuit.
 */
export class GateFactory {
  private readonly loneTargets = new Map<number, readonly number[]>();
  private readonly loneControls = new Map<number, readonly Control[]>();
  private readonly calls = new Map<string, Call>();

  /** One part of a built-in gate that is called with `angles` on `qubits`. */
  make(
    part: Part,
    angles: readonly Expression[],
    qubits: readonly number[],
    site: () => Site,
  ): AnyGate {
    const name = part.base;
    const targets =
      part.targets.length === 1
        ? this.loneTarget(qubits[part.targets[0]])
        : part.targets.length === 0
          ? NONE
          : part.targets.map((position) => qubits[position]);
    const controls = this.controls(part.controls, qubits);
    const params = part.angles?.(angles) ?? angles;
    const values = params.length === 0 ? NONE : valuesOf(params);
    return values.every(Number.isFinite)
      ? { kind: 'gate', name, params: values, targets, controls }
      : { kind: 'computed-gate', name, params, targets, controls, site: site() };
  }

  /** The record of a call of a built-in gate. */
  call(name: string, qubits: readonly number[], gates: number): Call {
    const key = `${name} ${gates} ${qubits.join()}`;
    let call = this.calls.get(key);
    if (call === undefined) {
      call = { name, qubits, gates };
      this.calls.set(key, call);
    }
    return call;
  }

  /** The first of `qubits` as controls, one for each of `values`. */
  controls(values: Part['controls'], qubits: readonly number[]): readonly Control[] {
    if (values.length === 0) return NONE;
    if (values.length === 1) return this.loneControl(qubits[0], values[0]);
    return values.map((value, position) => this.loneControl(qubits[position], value)[0]);
  }

  private loneTarget(qubit: number): readonly number[] {
    let targets = this.loneTargets.get(qubit);
    if (targets === undefined) {
      targets = [qubit];
      this.loneTargets.set(qubit, targets);
    }
    return targets;
  }

  private loneControl(qubit: number, value: 0 | 1): readonly Control[] {
    const key = 2 * qubit + value;
    let controls = this.loneControls.get(key);
    if (controls === undefined) {
      controls = [{ qubit, value }];
      this.loneControls.set(key, controls);
    }
    return controls;
  }
}

/** NaN stands for an angle that is not constant. Unlike `map`, this gives an array of plain doubles. */
function valuesOf(angles: readonly Expression[]): number[] {
  const values = new Array<number>(angles.length);
  angles.forEach(
    (angle, at) => (values[at] = angle.kind === 'constant' ? Number(angle.value) : NaN),
  );
  return values;
}
