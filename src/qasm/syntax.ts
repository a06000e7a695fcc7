// The syntax tree. An `offset` is the place in the source at which an error about the node points.

export interface Name {
  readonly text: string;
  readonly offset: number;
}

export interface Integer {
  readonly value: number;
  readonly offset: number;
}

export type UnaryOperator = '+' | '-';
export type BinaryOperator = '+' | '-' | '*' | '/' | '^';

export type Expression = { readonly offset: number } & (
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'function'; readonly name: string; readonly argument: Expression }
  | { readonly kind: 'unary'; readonly operator: UnaryOperator; readonly operand: Expression }
  | { readonly kind: 'chain'; readonly first: Expression; readonly links: readonly Link[] }
);

/** One step of a chain, which is worked out from the left. A long sum is thus flat, not deep. */
export interface Link {
  readonly operator: BinaryOperator;
  readonly operand: Expression;
}

/** A whole register, one element of it, or a qubit of the gate being defined. */
export interface Operand {
  readonly name: Name;
  readonly index: Integer | undefined;
}

export interface Include {
  readonly kind: 'include';
  readonly path: string;
  readonly offset: number;
}

export interface RegisterDeclaration {
  readonly kind: 'register';
  readonly element: 'qubit' | 'bit';
  readonly name: Name;
  readonly size: Integer;
}

export interface GateDeclaration {
  readonly kind: 'gate';
  readonly name: Name;
  readonly parameters: readonly Name[];
  readonly qubits: readonly Name[];
  /** An opaque gate has none. */
  readonly body: readonly (GateCall | Barrier)[] | undefined;
}

export interface GateCall {
  readonly kind: 'call';
  readonly name: Name;
  readonly angles: readonly Expression[];
  readonly operands: readonly Operand[];
}

export interface Barrier {
  readonly kind: 'barrier';
  readonly operands: readonly Operand[];
}

export interface Measure {
  readonly kind: 'measure';
  readonly qubits: Operand;
  readonly bits: Operand;
  readonly offset: number;
}

export type Statement =
  Include | RegisterDeclaration | GateDeclaration | GateCall | Barrier | Measure;
