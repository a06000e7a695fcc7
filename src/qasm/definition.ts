// What the name of a gate stands for.

import type { BaseGateName } from '../circuit/gates.js';
import type { Formula } from './formula.js';

interface Signature {
  readonly name: string;
  readonly angles: number;
  readonly qubits: number;
  readonly cost: Cost;
}

/** What expanding one call takes. It is known beforehand, so a limit refuses a call at once. */
export interface Cost {
  readonly instructions: number;
  readonly steps: number;
  /** The length of the longest chain of the program's own definitions that starts here. */
  readonly depth: number;
}

/** One base gate of a built-in gate. Its controls are the first qubits of the call. */
export interface Part {
  readonly base: BaseGateName;
  /** The value that each control must have. */
  readonly controls: readonly (0 | 1)[];
  /** Positions among the qubits of the call. */
  readonly targets: readonly number[];
  /** The base gate's angles, where they are not those of the call. */
  readonly angles?: (angles: readonly number[]) => readonly number[];
}

/** A call in the body of a definition, with its names resolved. */
export interface BodyCall {
  readonly callee: Definition;
  readonly angles: readonly Formula[];
  /** Positions among the qubits of the enclosing gate. */
  readonly qubits: readonly number[];
}

export type Definition = Signature &
  (
    | { readonly kind: 'built-in'; readonly parts: readonly Part[] }
    | { readonly kind: 'defined'; readonly body: readonly BodyCall[] }
    | { readonly kind: 'opaque' }
  );
