// Finds rotations about long Pauli strings that were written out as gates: changes of basis, a ladder
// of CX gates, an `rz`, and all of those undone. As one rotation, they take one sweep of the state.

import { factsOf, type Gate } from '../../../circuit/gates.js';
import type { AnyGate, Instruction } from '../../../circuit/instruction.js';
import { cliffordImages } from './clifford.js';

/** An `rz` that turns about this string instead: each qubit with 1 for X, 2 for Z or 3 for Y. */
export interface StringRotation {
  readonly kind: 'string-rotation';
  readonly gate: AnyGate;
  readonly letters: ReadonlyMap<number, number>;
  readonly sign: number;
}

/** How far from a ladder a change of basis is looked for. */
const REACH = 64;

export function foldLadders(
  block: readonly Instruction[],
): readonly (Instruction | StringRotation)[] {
  let steps: (Instruction | StringRotation | undefined)[] | undefined;
  for (let at = 1; at < block.length - 1; at++) {
    const gate = block[at];
    if (
      (gate.kind !== 'gate' && gate.kind !== 'computed-gate') ||
      gate.name !== 'rz' ||
      !areSameCx(block[at - 1], block[at + 1])
    )
      continue;
    steps ??= block.slice();
    const letters = new Map([[gate.targets[0], 2]]);
    let [left, right] = [at - 1, at + 1];
    const isControl = (qubit: number) => gate.controls.some((control) => control.qubit === qubit);
    for (let cx; (cx = steps[left]) && areSameCx(cx, steps[right]); left--, right++) {
      const [[target], [{ qubit: control }]] = [cx.targets, cx.controls];
      if (isControl(target) || isControl(control)) break;
      if (letters.has(target) && !letters.delete(control)) letters.set(control, 2);
      steps[left] = steps[right] = undefined;
    }
    let sign = 1;
    for (const qubit of letters.keys()) {
      for (;;) {
        const [before, after] = [nearest(steps, left, -1, qubit), nearest(steps, right, 1, qubit)];
        const images =
          before >= 0 && after >= 0 && undoing(steps[before] as Gate, steps[after] as Gate);
        if (!images) break;
        const image = images[letters.get(qubit)!];
        letters.set(qubit, (image & 1) | ((image >> 1) & 2));
        if (image & 16) sign = -sign;
        steps[before] = steps[after] = undefined;
      }
    }
    steps[at] = { kind: 'string-rotation', gate, letters, sign };
  }
  return steps?.filter((step) => step !== undefined) ?? block;
}

type Step = Instruction | StringRotation | undefined;

function areSameCx(a: Step, b: Step): a is Gate {
  if (!isCx(a) || !isCx(b)) return false;
  return a.targets[0] === b.targets[0] && a.controls[0].qubit === b.controls[0].qubit;
}

function isCx(step: Step): step is Gate {
  return (
    step?.kind === 'gate' &&
    step.name === 'x' &&
    step.controls.length === 1 &&
    step.controls[0].value === 1
  );
}

/** The next gate on a qubit in one direction, if only gates on single qubits lead to it; or else -1. */
function nearest(steps: readonly Step[], from: number, direction: number, qubit: number): number {
  for (
    let at = from;
    at >= 0 && at < steps.length && Math.abs(at - from) < REACH;
    at += direction
  ) {
    const step = steps[at];
    if (step === undefined) continue;
    if (step.kind !== 'gate' || step.targets.length !== 1 || step.controls.length > 0) break;
    if (step.targets[0] === qubit) return at;
  }
  return -1;
}

/** The images under `after`, if that is a Clifford gate and undoes `before`. */
function undoing(before: Gate, after: Gate): readonly number[] | undefined {
  const { inverse = before.name } = factsOf(before.name);
  const undoes =
    after.name === inverse &&
    after.params.length < 2 &&
    after.params.every((angle) => angle === -before.params[0]);
  return undoes ? cliffordImages(after) : undefined;
}
