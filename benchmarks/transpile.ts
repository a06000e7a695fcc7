// Rewrites gates into rz, sx, x and one two-qubit gate, as a compiler for IBM's chips would. There
// is no routing, and the global phase is lost, as it is in any OpenQASM 2 export.
//
// Each run of one-qubit gates is merged, and written as rz sx rz sx rz or shorter. Two-qubit blocks
// are not resynthesised: ccx takes six two-qubit gates, swap three, and cp and rzz two.

import { gateMatrix, type Gate, type GateName } from '#internal/circuit/gates.js';
import type { Matrix } from '#internal/circuit/matrix.js';
import { ArgumentError } from '#internal/errors.js';
import { eulerAngles, product } from '#internal/plan/small-matrix.js';
import { plural } from '#internal/wording.js';

export const BASES = ['cx', 'cz', 'ecr'] as const;
export type Basis = (typeof BASES)[number];

const { PI } = Math;
/** Angles this close count as equal. */
const TOLERANCE = 1e-12;
const ECR_DEFINITION = 'gate ecr q0,q1 { s q0; sx q1; cx q0,q1; x q0; }';

/** A gate and its inverse, between which X acts as the named Pauli. */
const AROUND_X: Partial<Record<string, readonly [GateName, GateName]>> = {
  x: ['id', 'id'],
  y: ['sdg', 's'],
  z: ['h', 'h'],
};
/** For each target, a gate and its inverse, between which RZZ acts as the named rotation. */
const AROUND_RZZ: Partial<Record<string, readonly (readonly [GateName, GateName])[]>> = {
  rzz: [],
  rxx: [
    ['h', 'h'],
    ['h', 'h'],
  ],
  ryy: [
    ['sx', 'sxdg'],
    ['sx', 'sxdg'],
  ],
};

/** The OpenQASM 2 program that does what `gates` do, up to a global phase. */
export function transpile(qubits: number, gates: readonly Gate[], basis: Basis): string {
  const writer = new BasisWriter(basis);
  for (const gate of gates) {
    const open = gate.controls.filter(({ value }) => value === 0);
    for (const { qubit } of open) writer.named('x', qubit);
    decompose(gate, writer);
    for (const { qubit } of open) writer.named('x', qubit);
  }
  for (let qubit = 0; qubit < qubits; qubit++) writer.flush(qubit);
  const header = ['OPENQASM 2.0;', 'include "qelib1.inc";'];
  if (basis === 'ecr') header.push(ECR_DEFINITION);
  return [...header, `qreg q[${qubits}];`, ...writer.lines, ''].join('\n');
}

/** Takes one-qubit gates and CX. Each run of one-qubit gates is merged and written anew. */
class BasisWriter {
  readonly lines: string[] = [];
  private readonly runs = new Map<number, Matrix>();

  constructor(private readonly basis: Basis) {}

  multiply(matrix: Matrix, qubit: number): void {
    const earlier = this.runs.get(qubit);
    this.runs.set(qubit, earlier ? product(matrix, earlier) : matrix);
  }

  named(name: GateName, qubit: number, ...params: number[]): void {
    const gate: Gate = { kind: 'gate', name, params, targets: [qubit], controls: [] };
    this.multiply(gateMatrix(gate), qubit);
  }

  cx(control: number, target: number): void {
    const { basis } = this;
    if (basis === 'cz') this.named('h', target);
    if (basis === 'ecr') {
      this.named('sdg', control);
      this.named('sxdg', target);
    }
    this.flush(control);
    this.flush(target);
    this.lines.push(`${basis} q[${control}],q[${target}];`);
    if (basis === 'cz') this.named('h', target);
    if (basis === 'ecr') this.named('x', control);
  }

  flush(qubit: number): void {
    const matrix = this.runs.get(qubit);
    if (matrix === undefined) return;
    this.runs.delete(qubit);
    for (const call of synthesise(matrix)) this.lines.push(`${call} q[${qubit}];`);
  }
}

/** A 2x2 unitary as e^(i phase) U(theta, phi, lambda). */
function anglesOf(matrix: Matrix): Record<'theta' | 'phi' | 'lambda' | 'phase', number> {
  const { cos, sin, global, before, after } = eulerAngles(matrix);
  const [phi, lambda, phase] = [after, before, global].map((turns) => 2 * PI * turns);
  return { theta: 2 * Math.atan2(sin, cos), phi, lambda, phase };
}

function synthesise(matrix: Matrix): string[] {
  const { theta, phi, lambda } = anglesOf(matrix);
  const thetaIs = (angle: number) => Math.abs(theta - angle) < TOLERANCE;
  if (thetaIs(0)) return rz(phi + lambda);
  if (thetaIs(PI)) return ['x', ...rz(phi - lambda - PI)];
  if (thetaIs(PI / 2)) return [...rz(lambda - PI / 2), 'sx', ...rz(phi + PI / 2)];
  return [...rz(lambda), 'sx', ...rz(theta + PI), 'sx', ...rz(phi + PI)];
}

/** An angle that is a simple fraction of pi is written exactly, and 0 not at all. */
function rz(angle: number): string[] {
  const wrapped = angle - 2 * PI * Math.round(angle / (2 * PI));
  const fraction = (Math.round((16 * wrapped) / PI) * PI) / 16;
  const written = Math.abs(wrapped - fraction) < TOLERANCE ? fraction : wrapped;
  return written === 0 ? [] : [`rz(${written})`];
}

/** Treats every control as closed. */
function decompose(gate: Gate, writer: BasisWriter): void {
  const { name, params, targets } = gate;
  const controls = gate.controls.map(({ qubit }) => qubit);
  const [first, second] = targets;
  const [aroundX, aroundRzz] = [AROUND_X[name], AROUND_RZZ[name]] as const;

  if (targets.length === 1 && controls.length === 0) {
    writer.multiply(gateMatrix(gate), first);
  } else if (name === 'gphase' && controls.length <= 1) {
    for (const control of controls) writer.named('p', control, params[0]);
  } else if (aroundX && controls.length <= 2) {
    writer.named(aroundX[0], first);
    controlledNot(controls, first, writer);
    writer.named(aroundX[1], first);
  } else if (name === 'p' && controls.length === 1) {
    writer.named('p', controls[0], params[0] / 2);
    parityRotation(-params[0] / 2, controls[0], first, writer);
    writer.named('p', first, params[0] / 2);
  } else if (targets.length === 1 && controls.length === 1) {
    controlledUnitary(gateMatrix(gate), controls[0], first, writer);
  } else if (name === 'swap' && controls.length <= 1) {
    writer.cx(first, second);
    controlledNot([...controls, second], first, writer);
    writer.cx(first, second);
  } else if (aroundRzz && controls.length === 0) {
    aroundRzz.forEach(([before], position) => writer.named(before, targets[position]));
    parityRotation(params[0], first, second, writer);
    aroundRzz.forEach(([, after], position) => writer.named(after, targets[position]));
  } else {
    throw new ArgumentError(
      `--basis cannot rewrite ${name} with ${plural(controls.length, 'control')}. ` +
        'Leave the flag out, or transpile the program beforehand.',
    );
  }
}

function parityRotation(angle: number, first: number, second: number, writer: BasisWriter): void {
  writer.cx(first, second);
  writer.named('rz', second, angle);
  writer.cx(first, second);
}

/** CX, or the Toffoli gate as six of them. */
function controlledNot(controls: readonly number[], target: number, writer: BasisWriter): void {
  const [first, second] = controls;
  if (controls.length === 1) return writer.cx(first, target);
  writer.named('h', target);
  writer.cx(second, target);
  writer.named('tdg', target);
  writer.cx(first, target);
  writer.named('t', target);
  writer.cx(second, target);
  writer.named('tdg', target);
  writer.cx(first, target);
  writer.named('t', target);
  writer.named('h', target);
  writer.named('t', second);
  writer.cx(first, second);
  writer.named('t', first);
  writer.named('tdg', second);
  writer.cx(first, second);
}

function controlledUnitary(
  matrix: Matrix,
  control: number,
  target: number,
  writer: BasisWriter,
): void {
  const { theta, phi, lambda, phase } = anglesOf(matrix);
  writer.named('p', control, phase + (lambda + phi) / 2);
  writer.named('p', target, (lambda - phi) / 2);
  writer.cx(control, target);
  writer.named('u', target, -theta / 2, 0, -(phi + lambda) / 2);
  writer.cx(control, target);
  writer.named('u', target, theta / 2, phi, 0);
}
