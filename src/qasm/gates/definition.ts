// What the name of a gate stands for.

import type { Expression } from '../../circuit/classical/expression.js';
import type { BaseGateName } from '../../circuit/gates.js';
import type { Block, GateDeclaration } from '../syntax/tree.js';

interface Signature {
  readonly name: string;
  readonly angles: number;
  readonly qubits: number;
  readonly cost: Cost;
}

/** The least that expanding one call takes. With it, a limit refuses most calls at once. */
export interface Cost {
  readonly instructions: number;
  readonly steps: number;
}

/** One base gate of a built-in gate. Its controls are the first qubits of the call. */
export interface Part {
  readonly base: BaseGateName;
  /** The value that each control must have. */
  readonly controls: readonly (0 | 1)[];
  /** Positions among the qubits of the call. */
  readonly targets: readonly number[];
  /** The base gate's angles, where they are not those of the call. */
  readonly angles?: (angles: readonly Expression[]) => readonly Expression[];
}

export interface OwnGate {
  readonly kind: 'defined';
  readonly declaration: GateDeclaration;
  readonly body: Block;
  /** What the names in the body meant when it was declared, so that no gate can call itself. */
  readonly callees: ReadonlyMap<string, Definition>;
  /** If not, a call may leave all its angles out, as Qiskit's exports do. */
  readonly usesAngles: boolean;
}

export type Definition = Signature &
  (
    | { readonly kind: 'built-in'; readonly parts: readonly Part[] }
    | OwnGate
    /** Its one angle is a length in this unit. */
    | { readonly kind: 'delay'; readonly unit: 'seconds' | 'dt' }
    | { readonly kind: 'opaque' }
  );
