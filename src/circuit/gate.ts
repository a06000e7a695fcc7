/** A square complex matrix, row by row, as re, im, re, im, ... */
export type Matrix = Float64Array;

/** The most targets of one gate. Controls do not count. */
export const MAX_GATE_TARGETS = 10;

/** A qubit that must have `value` for a gate to act. An open control has the value 0. */
export interface Control {
  readonly qubit: number;
  readonly value: 0 | 1;
}

/**
 * A gate on numbered qubits. Controlled gates are their base gate with `controls`: `cx` is `x` with
 * one control. No qubit appears twice.
 */
export interface Gate {
  readonly kind: 'gate';
  /** A standard base gate, `gphase` (which has no targets), or `unitary`. */
  readonly name: string;
  readonly params: readonly number[];
  /** `targets[0]` is the least significant bit of the matrix's row and column numbers. */
  readonly targets: readonly number[];
  readonly controls: readonly Control[];
  /** Present exactly when `name` is `unitary`. */
  readonly matrix?: Matrix;
  /** @internal The call that ends with this gate, where its own name and controls do not tell it. */
  readonly call?: Call;
}

/** A gate as a program wrote it, which is how a noise model names it. */
export interface Call {
  readonly name: string;
  readonly qubits: readonly number[];
  /** How many instructions it became. */
  readonly gates: number;
  /** Whether the program defines it. */
  readonly isDefined?: boolean;
  /** The call in its body that ends with the same gate. */
  readonly inner?: Call;
}
