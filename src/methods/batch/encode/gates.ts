// Writes gates as statements. The table of gates says all that this needs of a gate; the few that are
// named here only have a cheaper form.

import { BASE_GATES, factsOf, gateMatrix } from '../../../circuit/gates.js';
import type { BaseGateName, Control, Gate, GateName } from '../../../circuit/gates.js';
import { qubitsOf, type AnyGate } from '../../../circuit/instruction.js';
import type { StoredQubits } from '../../../statevec/stored-qubits.js';
import { cliffordImages } from './clifford.js';
import type { Affine, ExpressionWriter } from './expressions.js';
import type { StringRotation } from './ladders.js';
import { NONE, Statement, signOfString, type AngleUse, type Statements } from './statements.js';

/** Each generator's strings, as masks of the gate's targets. */
const GENERATORS = new Map(
  Object.entries(BASE_GATES).map(([name, { generator = {} }]) => [
    name,
    Object.entries(generator).map(([letters, weight]) => {
      const where = (wanted: string) =>
        [...letters].reduce(
          (mask, letter, at) => mask | (wanted.includes(letter) ? 1 << at : 0),
          0,
        );
      return { flips: where('XY'), signs: where('YZ'), weight };
    }),
  ]),
);

/** One that is a plain number says whose it is. */
type Angle = Affine & { readonly gate?: Gate; readonly at?: number };

function useOfAngle(gate: Gate, at: number, factor: number, place: number): AngleUse {
  return { gate, write: (own, numbers) => (numbers[place] = factor * own.params[at]) };
}

export class GateWriter {
  /** The qubits that may not be 0, as a mask of their positions. */
  moved = 0;
  /** The same for those whose last gate was on them alone, and for those of them where it was a CZ's H. */
  private alone = 0;
  private afterCz = 0;

  constructor(
    private readonly out: Statements,
    private readonly expressions: ExpressionWriter,
    private readonly stored: StoredQubits,
  ) {}

  write(gate: AnyGate): void {
    const { name, targets, controls } = gate;
    if (gate.kind === 'gate') {
      for (const { qubit, value } of controls)
        if (value === 1 && !(this.moved & this.bitOf(qubit))) return;
      if (name === 'id' || this.writeByCx(gate)) return;
    }
    const { generator, factors, isDiagonal } = factsOf(name);
    this.noteGate(targets, controls);
    if (!isDiagonal) for (const target of targets) this.moved |= this.bitOf(target);
    if (gate.kind === 'gate' && !generator) return this.writeMatrix(gate);
    if (!factors) return this.writeRotation(name, this.angleOf(gate, 0), 1, targets, controls);
    const angles = gate.params.map((_, at) => this.angleOf(gate, at));
    for (const [factor, angle, sign] of factors) {
      this.writeRotation(
        factor,
        angles[angle],
        sign,
        factor === 'p' ? targets.slice(-1) : targets,
        controls,
      );
    }
  }

  writeStringRotation({ gate, letters, sign }: StringRotation): void {
    let [flips, signs] = [0, 0];
    for (const [qubit, letter] of letters) {
      if (letter & 1) flips |= this.bitOf(qubit);
      if (letter & 2) signs |= this.bitOf(qubit);
    }
    this.moved |= flips;
    this.rotate(gate.controls, flips, signs, false, this.angleOf(gate, 0), sign);
  }

  writeClifford(gate: Gate): void {
    const qubits = qubitsOf(gate);
    if (qubits.length === 0) return;
    for (const target of gate.targets) this.moved |= this.bitOf(target);
    this.out.words.push(Statement.clifford);
    this.writeQubits(qubits);
    this.out.words.push(...cliffordImages(gate)!);
  }

  writeQubits(qubits: readonly number[]): void {
    this.out.words.push(qubits.length);
    for (const qubit of qubits) this.out.words.push(this.stored.positionOf(qubit)!);
  }

  bitOf(qubit: number): number {
    return 1 << this.stored.positionOf(qubit)!;
  }

  /** Where every shot runs them, CX and SWAP gates cost nothing. False if that does not help. */
  private writeByCx({ name, targets, controls }: Gate): boolean {
    if (!this.expressions.isCertain) return false;
    const { 0: a, 1: b } = targets;
    if (name === 'x' && controls.length === 1 && controls[0].value === 1) {
      this.relabel(Statement.controlledNot, controls[0].qubit, a);
    } else if (name === 'z' && controls.length === 1 && controls[0].value === 1) {
      return this.writeCz(controls[0].qubit, a);
    } else if (name === 'swap' && controls.length > 0) {
      this.relabel(Statement.controlledNot, b, a);
      this.writePlain('x', b, [...controls, { qubit: a, value: 1 }]);
      this.relabel(Statement.controlledNot, b, a);
    } else if (controls.length > 0) {
      return false;
    } else if (name === 'swap') {
      this.relabel(Statement.swap, a, b);
    } else if (name === 'dcx') {
      this.relabel(Statement.controlledNot, a, b);
      this.relabel(Statement.controlledNot, b, a);
    } else if (name === 'iswap') {
      this.relabel(Statement.controlledNot, a, b);
      this.writePlain('s', b);
      this.relabel(Statement.controlledNot, b, a);
      this.relabel(Statement.controlledNot, a, b);
    } else if (name === 'ecr') {
      this.writeRotation('gphase', { slot: NONE, scale: 0, offset: -Math.PI / 4 }, 1, [], []);
      this.writePlain('s', a);
      this.writePlain('sx', b);
      this.relabel(Statement.controlledNot, a, b);
      this.writePlain('x', a);
    } else {
      return false;
    }
    return true;
  }

  /** A CZ is a CX between two H gates, which cost nothing where they join other gates or cancel. */
  private writeCz(a: number, b: number): boolean {
    const rankOf = (bit: number) => (this.alone & bit ? (this.afterCz & bit ? 2 : 1) : 0);
    const [control, target] = rankOf(this.bitOf(a)) > rankOf(this.bitOf(b)) ? [b, a] : [a, b];
    if (!(this.alone & this.bitOf(target))) return false;
    this.writePlain('h', target);
    this.relabel(Statement.controlledNot, control, target);
    this.writePlain('h', target);
    this.afterCz |= this.bitOf(target);
    return true;
  }

  private noteGate(targets: readonly number[], controls: readonly Control[]): void {
    let qubits = 0;
    for (const target of targets) qubits |= this.bitOf(target);
    for (const { qubit } of controls) qubits |= this.bitOf(qubit);
    this.alone =
      targets.length === 1 && controls.length === 0 ? this.alone | qubits : this.alone & ~qubits;
    this.afterCz &= ~qubits;
  }

  private relabel(statement: number, a: number, b: number): void {
    this.alone &= ~(this.bitOf(a) | this.bitOf(b));
    if (this.moved & this.bitOf(a)) this.moved |= this.bitOf(b);
    if (statement === Statement.swap && this.moved & this.bitOf(b)) this.moved |= this.bitOf(a);
    this.out.words.push(statement, this.stored.positionOf(a)!, this.stored.positionOf(b)!);
  }

  private writePlain(name: BaseGateName, target: number, controls: readonly Control[] = []): void {
    this.write({ kind: 'gate', name, params: [], targets: [target], controls });
  }

  private writeMatrix(gate: Gate): void {
    const matrix = gateMatrix(gate);
    this.start(Statement.matrix, gate.controls);
    this.writeQubits(gate.targets);
    if (gate.params.length === 0) return void this.out.words.push(this.out.table(matrix, [matrix]));
    const place = this.out.append(matrix);
    this.out.words.push(place);
    this.out.angleUses?.push({
      gate,
      write: (own, numbers) => numbers.set(gateMatrix(own), place),
    });
  }

  private angleOf(gate: AnyGate, at: number): Angle {
    if (gate.kind === 'gate') return { slot: NONE, scale: 0, offset: gate.params[at], gate, at };
    return this.expressions.angle(gate.params[at]);
  }

  /** The strings of a generator commute, so each is a rotation of its own. */
  private writeRotation(
    name: GateName,
    angle: Angle,
    sign: number,
    targets: readonly number[],
    controls: readonly Control[],
  ): void {
    if (name === 'p') return this.rotate(controls, 0, this.bitOf(targets[0]), true, angle, sign);
    for (const { flips, signs, weight } of GENERATORS.get(name)!) {
      let ownFlips = 0;
      let ownSigns = 0;
      for (let at = 0; at < targets.length; at++) {
        if ((flips >> at) & 1) ownFlips |= this.bitOf(targets[at]);
        if ((signs >> at) & 1) ownSigns |= this.bitOf(targets[at]);
      }
      this.rotate(controls, ownFlips, ownSigns, false, angle, sign * weight);
    }
  }

  private rotate(
    controls: readonly Control[],
    flips: number,
    signs: number,
    isPhase: boolean,
    { slot, scale, offset, gate, at = 0 }: Angle,
    weight: number,
  ): void {
    const factor = weight * signOfString(flips, signs);
    this.start(Statement.rotate, controls);
    this.out.words.push(flips, signs, isPhase ? 1 : 0, slot, this.out.number(factor * scale));
    const place = this.out.number(factor * offset);
    if (gate && this.out.angleUses) this.out.angleUses.push(useOfAngle(gate, at, factor, place));
  }

  private start(statement: number, controls: readonly Control[]): void {
    let all = 0;
    let ones = 0;
    for (const { qubit, value } of controls) {
      all |= this.bitOf(qubit);
      if (value === 1) ones |= this.bitOf(qubit);
    }
    this.out.words.push(statement, all, ones);
  }
}
