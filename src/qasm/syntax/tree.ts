// The syntax tree of both versions. An `offset` is the place at which an error about a node points.

import type { Scalar } from '../../circuit/classical/operators.js';

export type Version = 2 | 3;

export interface Name {
  readonly text: string;
  readonly offset: number;
}

export type TypeName = 'bool' | 'bit' | 'int' | 'uint' | 'float' | 'angle' | 'duration' | 'complex';

export interface ScalarType {
  readonly kind: TypeName;
  readonly width?: Syntax;
}

export interface QubitType {
  readonly kind: 'qubit';
  readonly width?: Syntax;
}

export interface ArrayType {
  readonly kind: 'array';
  readonly element: ScalarType;
  readonly sizes: readonly Syntax[];
  /** `#dim = n`, which a subroutine's argument may have in place of sizes. */
  readonly rank?: Syntax;
}

export type DeclaredType = ScalarType | QubitType | ArrayType;

export type UnaryOperator = '+' | '-' | '!' | '~';
// prettier-ignore
export type BinaryOperator =
  | '||' | '&&' | '|' | '^' | '&' | '==' | '!=' | '<' | '<=' | '>' | '>='
  | '<<' | '>>' | '+' | '-' | '*' | '/' | '%' | '**';

/** A duration is in nanoseconds or dt, or NaN if only a device knows it. A complex one is imaginary. */
export interface Literal {
  readonly kind: 'literal';
  readonly offset: number;
  readonly type: TypeName;
  readonly value: Scalar;
  /** The length of a string of bits. */
  readonly width?: number;
  readonly isInDt?: boolean;
}

export interface Range {
  readonly kind: 'range';
  readonly offset: number;
  readonly start: Syntax | undefined;
  readonly step: Syntax | undefined;
  readonly stop: Syntax | undefined;
}

export interface FunctionCall {
  readonly kind: 'function';
  readonly offset: number;
  readonly name: string;
  readonly operands: readonly Syntax[];
}

/** `a[i, j][k]` has two lists of indices. */
export interface Indexing {
  readonly kind: 'index';
  readonly offset: number;
  readonly base: Syntax;
  readonly lists: readonly (readonly Syntax[])[];
}

/** It is worked out from the left. A long sum is thus flat, not deep. */
export interface Chain {
  readonly kind: 'chain';
  readonly offset: number;
  readonly first: Syntax;
  readonly links: readonly ChainLink[];
}

export interface ChainLink {
  readonly operator: BinaryOperator;
  readonly offset: number;
  readonly operand: Syntax;
}

export type Syntax =
  | Literal
  | Range
  | FunctionCall
  | Indexing
  | Chain
  | ({ readonly offset: number } & (
      | { readonly kind: 'name'; readonly name: string }
      | { readonly kind: 'physical'; readonly qubit: number }
      | { readonly kind: 'cast'; readonly type: ScalarType; readonly operand: Syntax }
      | {
          readonly kind: 'unary';
          readonly operator: UnaryOperator;
          readonly operand: Syntax;
        }
      | { readonly kind: 'measure'; readonly operand: Syntax }
      | { readonly kind: 'set'; readonly items: readonly Syntax[] }
      | { readonly kind: 'concatenation'; readonly items: readonly Syntax[] }
    ));

export type Block = readonly Statement[];

export interface Declaration {
  readonly kind: 'declaration';
  readonly offset: number;
  readonly role: 'variable' | 'const' | 'input' | 'output';
  readonly type: DeclaredType;
  readonly name: Name;
  readonly value?: Syntax;
  /** An input's name among the circuit's parameters, where `@qsim.name` gives it another. */
  readonly parameter?: string;
}

export interface GateDeclaration {
  readonly kind: 'gate';
  readonly offset: number;
  readonly name: Name;
  readonly parameters: readonly Name[];
  readonly qubits: readonly Name[];
  /** An opaque gate has none. */
  readonly body: Block | undefined;
}

export interface Argument {
  readonly name: Name;
  readonly type: DeclaredType;
  /** Whether it is an array that the subroutine may change. */
  readonly isMutable: boolean;
}

export interface Subroutine {
  readonly kind: 'def';
  readonly offset: number;
  readonly name: Name;
  readonly parameters: readonly Argument[];
  readonly returns?: ScalarType;
  /** An `extern` has none. */
  readonly body: Block | undefined;
}

export interface Modifier {
  readonly kind: 'ctrl' | 'negctrl' | 'inv' | 'pow';
  readonly offset: number;
  readonly operand: Syntax | undefined;
}

/** Without operands it may also be the call of a subroutine. */
export interface GateCall {
  readonly kind: 'call';
  readonly offset: number;
  readonly name: string;
  readonly modifiers: readonly Modifier[];
  readonly angles: readonly Syntax[];
  readonly operands: readonly Syntax[];
}

/** `measure q -> c;` is one too. */
export interface AssignmentNode {
  readonly kind: 'assign';
  readonly offset: number;
  readonly target: Syntax;
  readonly operator?: BinaryOperator;
  readonly value: Syntax;
}

export interface If {
  readonly kind: 'if';
  readonly offset: number;
  readonly condition: Syntax;
  readonly body: Block;
  readonly otherwise: Block;
}

export interface For {
  readonly kind: 'for';
  readonly offset: number;
  readonly type: ScalarType | undefined;
  readonly name: Name;
  readonly values: Syntax;
  readonly body: Block;
}

export interface While {
  readonly kind: 'while';
  readonly offset: number;
  readonly condition: Syntax;
  readonly body: Block;
}

export interface Switch {
  readonly kind: 'switch';
  readonly offset: number;
  readonly subject: Syntax;
  readonly cases: readonly { readonly labels: readonly Syntax[]; readonly body: Block }[];
  readonly otherwise: Block;
}

export interface Include {
  readonly kind: 'include';
  readonly offset: number;
  readonly path: string;
}

/** Entries row by row. */
export type MatrixLiteral = readonly (readonly Syntax[])[];

/** A pragma that acts on qubits: Braket's `unitary` and `noise`, or a channel as `toQasm` writes it. */
export interface Pragma {
  readonly kind: 'pragma';
  readonly offset: number;
  /** `unitary`, `kraus`, the name of Braket's noise, `channel` or `snapshot`. */
  readonly name: string;
  readonly values: readonly Syntax[];
  readonly matrices: readonly MatrixLiteral[];
  /** For `channel`, the rule as JSON. For `snapshot`, the rest of its line. */
  readonly rule?: string;
  readonly operands: readonly Syntax[];
}

export type Statement =
  | Pragma
  | Declaration
  | GateDeclaration
  | Subroutine
  | GateCall
  | AssignmentNode
  | If
  | For
  | While
  | Switch
  | Include
  | ({ readonly offset: number } & (
      | { readonly kind: 'alias'; readonly name: Name; readonly value: Syntax }
      | { readonly kind: 'expression'; readonly value: Syntax }
      | { readonly kind: 'reset'; readonly operands: readonly Syntax[] }
      // A barrier, the declaration of a physical qubit, or with a duration a delay.
      | {
          readonly kind: 'idle';
          readonly operands: readonly Syntax[];
          readonly duration?: Syntax;
        }
      | { readonly kind: 'block'; readonly body: Block }
      | { readonly kind: 'return'; readonly value: Syntax | undefined }
      | { readonly kind: 'break' | 'continue' | 'end' }
    ));

/** An expression and all that are inside it, in no particular order. */
export function termsOf(expression: Syntax): Syntax[] {
  const terms = [expression];
  for (const term of terms) for (const part of partsOf(term)) if (part) terms.push(part);
  return terms;
}

function partsOf(expression: Syntax): readonly (Syntax | undefined)[] {
  switch (expression.kind) {
    case 'range':
      return [expression.start, expression.step, expression.stop];
    case 'function':
      return expression.operands;
    case 'index':
      return [expression.base, ...expression.lists.flat()];
    case 'chain':
      return [expression.first, ...expression.links.map(({ operand }) => operand)];
    case 'cast':
      return [expression.type.width, expression.operand];
    case 'unary':
    case 'measure':
      return [expression.operand];
    case 'set':
    case 'concatenation':
      return expression.items;
    default:
      return [];
  }
}

/** The name that an operand starts with, for an error message. */
export function nameOf(expression: Syntax): string {
  if (expression.kind === 'index') return nameOf(expression.base);
  if (expression.kind === 'physical') return `$${expression.qubit}`;
  return expression.kind === 'name' ? expression.name : 'this';
}
