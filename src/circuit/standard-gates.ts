import { readAngle, type Angle } from './angle.js';
import { copyQubitList, type GateOptions } from './arguments.js';
import type { BaseGateName } from './gates.js';

/** Checks a base gate and adds it. Errors name the `method` that was called. */
export type AddGate = (
  method: string,
  name: BaseGateName,
  params: readonly Angle[],
  ownControls: readonly number[],
  targets: readonly number[],
  options: GateOptions | undefined,
) => void;

/** The methods of `Circuit` that each add a gate with a name. Their matrices are Qiskit's. */
export abstract class StandardGates {
  readonly #add: AddGate;

  protected constructor(add: AddGate) {
    this.#add = add;
  }

  /** The identity. */
  id(qubit: number, options?: GateOptions): this {
    return this.#addGate('id', 'id', [], [], [qubit], options);
  }

  /** Pauli X. */
  x(qubit: number, options?: GateOptions): this {
    return this.#addGate('x', 'x', [], [], [qubit], options);
  }

  /** Pauli Y. */
  y(qubit: number, options?: GateOptions): this {
    return this.#addGate('y', 'y', [], [], [qubit], options);
  }

  /** Pauli Z. */
  z(qubit: number, options?: GateOptions): this {
    return this.#addGate('z', 'z', [], [], [qubit], options);
  }

  /** Hadamard. */
  h(qubit: number, options?: GateOptions): this {
    return this.#addGate('h', 'h', [], [], [qubit], options);
  }

  /** diag(1, i). */
  s(qubit: number, options?: GateOptions): this {
    return this.#addGate('s', 's', [], [], [qubit], options);
  }

  /** The inverse of `s`. */
  sdg(qubit: number, options?: GateOptions): this {
    return this.#addGate('sdg', 'sdg', [], [], [qubit], options);
  }

  /** diag(1, e^(iπ/4)). */
  t(qubit: number, options?: GateOptions): this {
    return this.#addGate('t', 't', [], [], [qubit], options);
  }

  /** The inverse of `t`. */
  tdg(qubit: number, options?: GateOptions): this {
    return this.#addGate('tdg', 'tdg', [], [], [qubit], options);
  }

  /** The square root of X, [[1+i, 1-i], [1-i, 1+i]] / 2. */
  sx(qubit: number, options?: GateOptions): this {
    return this.#addGate('sx', 'sx', [], [], [qubit], options);
  }

  /** The inverse of `sx`. */
  sxdg(qubit: number, options?: GateOptions): this {
    return this.#addGate('sxdg', 'sxdg', [], [], [qubit], options);
  }

  /** diag(1, e^(iλ)). */
  p(lambda: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('p', 'p', [lambda], [], [qubit], options);
  }

  /** exp(-iθ X / 2). */
  rx(theta: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('rx', 'rx', [theta], [], [qubit], options);
  }

  /** exp(-iθ Y / 2). */
  ry(theta: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('ry', 'ry', [theta], [], [qubit], options);
  }

  /** exp(-iθ Z / 2). */
  rz(theta: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('rz', 'rz', [theta], [], [qubit], options);
  }

  /** exp(-iθ (X cos φ + Y sin φ) / 2). */
  r(theta: Angle, phi: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('r', 'r', [theta, phi], [], [qubit], options);
  }

  /** [[cos θ/2, -e^(iλ) sin θ/2], [e^(iφ) sin θ/2, e^(i(φ+λ)) cos θ/2]]. */
  u(theta: Angle, phi: Angle, lambda: Angle, qubit: number, options?: GateOptions): this {
    return this.#addGate('u', 'u', [theta, phi, lambda], [], [qubit], options);
  }

  /** Multiplies the state by e^(i angle). With controls, only the part that satisfies them. */
  gphase(angle: Angle, options?: GateOptions): this {
    return this.#addGate('gphase', 'gphase', [angle], [], [], options);
  }

  /** Trades the states of two qubits. */
  swap(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('swap', 'swap', [], [], [first, second], options);
  }

  /** A swap that multiplies |01> and |10> by i. */
  iswap(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('iswap', 'iswap', [], [], [first, second], options);
  }

  /** `cx(first, second)`, then `cx(second, first)`. */
  dcx(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('dcx', 'dcx', [], [], [first, second], options);
  }

  /** The echoed cross-resonance gate, (X₁ - Y₁ X₂) / √2 with 1 for `first` and 2 for `second`. */
  ecr(first: number, second: number, options?: GateOptions): this {
    return this.#addGate('ecr', 'ecr', [], [], [first, second], options);
  }

  /** exp(-iθ XX / 2). */
  rxx(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('rxx', 'rxx', [theta], [], [first, second], options);
  }

  /** exp(-iθ YY / 2). */
  ryy(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('ryy', 'ryy', [theta], [], [first, second], options);
  }

  /** exp(-iθ ZZ / 2). */
  rzz(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('rzz', 'rzz', [theta], [], [first, second], options);
  }

  /** exp(-iθ ZX / 2), with Z on `first` and X on `second`. */
  rzx(theta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('rzx', 'rzx', [theta], [], [first, second], options);
  }

  /** Qiskit's `XXPlusYYGate`: `r(theta, beta)` between |01> and |10>. */
  xxPlusYY(theta: Angle, beta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('xxPlusYY', 'xx_plus_yy', [theta, beta], [], [first, second], options);
  }

  /** Qiskit's `XXMinusYYGate`: `r(theta, beta)` between |00> and |11>. */
  xxMinusYY(theta: Angle, beta: Angle, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('xxMinusYY', 'xx_minus_yy', [theta, beta], [], [first, second], options);
  }

  /** Controlled `x`. */
  cx(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cx', 'x', [], [control], [target], options);
  }

  /** Controlled `y`. */
  cy(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cy', 'y', [], [control], [target], options);
  }

  /** Controlled `z`. */
  cz(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cz', 'z', [], [control], [target], options);
  }

  /** Controlled `h`. */
  ch(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('ch', 'h', [], [control], [target], options);
  }

  /** Controlled `s`. */
  cs(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cs', 's', [], [control], [target], options);
  }

  /** Controlled `sdg`. */
  csdg(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('csdg', 'sdg', [], [control], [target], options);
  }

  /** Controlled `sx`. */
  csx(control: number, target: number, options?: GateOptions): this {
    return this.#addGate('csx', 'sx', [], [control], [target], options);
  }

  /** Controlled `p`. */
  cp(lambda: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cp', 'p', [lambda], [control], [target], options);
  }

  /** Controlled `rx`. */
  crx(theta: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('crx', 'rx', [theta], [control], [target], options);
  }

  /** Controlled `ry`. */
  cry(theta: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('cry', 'ry', [theta], [control], [target], options);
  }

  /** Controlled `rz`. */
  crz(theta: Angle, control: number, target: number, options?: GateOptions): this {
    return this.#addGate('crz', 'rz', [theta], [control], [target], options);
  }

  /** Controlled `swap`: the Fredkin gate. */
  cswap(control: number, first: number, second: number, options?: GateOptions): this {
    return this.#addGate('cswap', 'swap', [], [control], [first, second], options);
  }

  /** `x` with two controls: the Toffoli gate. */
  ccx(control1: number, control2: number, target: number, options?: GateOptions): this {
    return this.#addGate('ccx', 'x', [], [control1, control2], [target], options);
  }

  /** `z` with two controls. */
  ccz(control1: number, control2: number, target: number, options?: GateOptions): this {
    return this.#addGate('ccz', 'z', [], [control1, control2], [target], options);
  }

  /** Controlled e^(iγ) `u(theta, phi, lambda)`. It adds two gates: a `u` and a `gphase`. */
  cu(
    theta: Angle,
    phi: Angle,
    lambda: Angle,
    gamma: Angle,
    control: number,
    target: number,
    options?: GateOptions,
  ): this {
    readAngle('cu', gamma);
    this.#addGate('cu', 'u', [theta, phi, lambda], [control], [target], options);
    return this.#addGate('cu', 'gphase', [gamma], [control], [], options);
  }

  /** `x` with any number of controls. */
  mcx(controls: readonly number[], target: number, options?: GateOptions): this {
    const own = copyQubitList('mcx', 'controls', controls);
    return this.#addGate('mcx', 'x', [], own, [target], options);
  }

  /** `p` with any number of controls. */
  mcp(lambda: Angle, controls: readonly number[], target: number, options?: GateOptions): this {
    const own = copyQubitList('mcp', 'controls', controls);
    return this.#addGate('mcp', 'p', [lambda], own, [target], options);
  }

  #addGate(...gate: Parameters<AddGate>): this {
    this.#add(...gate);
    return this;
  }
}
