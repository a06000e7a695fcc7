// Binds a planned pass to its numbers. Here the waiting phases meet the gates that move their wires.
//
// A term of angle a on the parity of some register bits r and other bits p is
//   a (r XOR p) = a p + r (a - 2 a p),
// so the kernel turns the half where r is 1 by a factor that depends on p, and a p goes on waiting.
// The same holds for the logarithm of a gain.

import { and, bit, count, lowest, maskOf, without, type Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import { OperationKind, isControlledNot, type Operation } from '../operation.js';
import { WaitingPhases, type PhaseTerm } from '../phases.js';
import type { PassStep } from '../schedule/steps.js';
import { eulerAngles, relabel, swapTwoBits, turnEntries } from '../small-matrix.js';
import { wrap } from '../turns.js';
import { Gains } from './gains.js';
import { toPairSteps } from './pair-steps.js';
import { MAX_TESTS, OpKind, TileProgramWriter } from './tile-program.js';
import type { Factor, FactorTerm, TileProgram } from './tile-program.js';

/** Rotations are not normalised, so amplitudes grow. These keep them well within a float's range. */
const MIN_COSINE = 2 ** -10;
const MIN_SCALE = 2 ** -56;
const MIN_SCALE_WITH_GAINS = 2 ** -68;
/** Every gate looks through the waiting terms, so they are applied once there are this many. */
const MAX_WAITING_TERMS = 512;

/** A waiting phase, with any gain on the same wires. */
interface Term extends PhaseTerm {
  readonly gain?: number;
}

/** Binds the steps of one plan in order, and keeps the phases and the scale that they leave. */
export class Binder {
  readonly phases: WaitingPhases;
  scale: number;
  private readonly gains: Gains;
  private readonly norm: number;
  private readonly qubitWires: Mask;
  private writer!: TileProgramWriter;
  /** The wires that the round has in registers. */
  private registers: Mask = 0;

  /** `operations` are all that it will be given, in the order of the circuit. */
  constructor(
    layout: Layout,
    operations: readonly Operation[],
    private readonly registerBits: number,
    private readonly isReal = false,
  ) {
    this.phases = layout.phases.clone();
    this.gains = new Gains(operations);
    ({ scale: this.scale, norm: this.norm, qubitWires: this.qubitWires } = layout);
  }

  /** Adds the phases of diagonal operations to the waiting ones. */
  bindWaiting(operations: readonly Operation[]): void {
    for (const op of operations) this.passOver(op);
  }

  /** There is no program if the pass would change nothing. */
  bindPass(pass: PassStep): TileProgram | undefined {
    const writer = (this.writer = new TileProgramWriter(pass, this.registerBits, this.isReal));
    for (const round of pass.rounds) {
      for (const op of round.folded) this.passOver(op);
      writer.startRound(round);
      this.registers = maskOf(round.wires.slice(-this.registerBits));
      for (const op of round.operations) this.bind(op);
    }
    return writer.work > 0 || pass.rounds.length > 1 ? writer.finish() : undefined;
  }

  /** A diagonal or a CX needs no phase applied first. */
  private passOver(op: Operation): void {
    const { phases } = this;
    if (op.kind === OperationKind.Not) {
      phases.passControlledNot(op.reads, op.targets[0]);
      this.gains.passControlledNot(op.reads, op.targets[0]);
    }
    for (const { wires, turns } of op.terms) phases.add(wires, turns);
  }

  private bind(op: Operation): void {
    const { phases } = this;
    if (phases.size > MAX_WAITING_TERMS) this.applyTerms(phases.take(this.qubitWires));
    switch (op.kind) {
      case OperationKind.Diagonal:
        return this.passOver(op);
      case OperationKind.Rotation:
        return this.rotate(op);
      case OperationKind.Not:
        if (isControlledNot(op)) this.passOver(op);
        else this.applyHalves(phases.take(op.moves));
        return this.conditional(OpKind.Flip, op, op.matrix);
      case OperationKind.Matrix:
        return this.multiply(op);
      case OperationKind.Scale:
        return this.conditional(OpKind.Scale, op, op.matrix);
      case OperationKind.Flush:
        return this.applyTerms(phases.take(op.ones));
      case OperationKind.Settle:
        this.applyTerms(phases.take(op.reads));
        return this.applyScale();
      case OperationKind.Superoperator:
        return this.writer.superoperator(op.targets, op.matrix);
      case OperationKind.Wide:
        throw new Error('A wide operation cannot be part of a pass.');
    }
  }

  private conditional(kind: OpKind, op: Operation, numbers: Float64Array): void {
    const [first = 0, second = 0] = op.targets.map((wire) => this.writer.registerOf(wire));
    if (kind === OpKind.PairMatrix && first > second) {
      const swapped = relabel(numbers, swapTwoBits);
      this.writer.conditional(kind, second, first, swapped, op.reads, op.ones);
    } else {
      this.writer.conditional(kind, first, second, numbers, op.reads, op.ones);
    }
  }

  private rotate(op: Operation): void {
    const { writer, registers, gains } = this;
    const angles = eulerAngles(op.matrix);
    if (angles.cos < MIN_COSINE) return this.multiply(op);
    this.leaveRoomToGrow();

    // The rotation takes the terms that involve at most one other register, its partner.
    let partner = 0;
    const own: Term[] = [];
    const others: Term[] = [];
    for (const term of this.takeTerms(op.moves)) {
      const also = and(term.wires, registers) - op.moves;
      if (partner === 0 && count(also) === 1) partner = also;
      (own.length < MAX_TESTS && (also === 0 || also === partner) ? own : others).push(term);
    }
    this.applyHalves(others);

    const wire = op.targets[0];
    const target = writer.registerOf(wire);
    const isBalanced = Math.abs(angles.sin - angles.cos) <= Number.EPSILON;
    const tangent = isBalanced ? 1 : angles.sin / angles.cos;
    const steps = writer.rotate(
      target,
      partner === 0 ? (target + 1) % this.registerBits : writer.registerOf(lowest(partner)),
      tangent,
      this.halfFactor(own, op.moves, angles.before, this.phases),
      gains.mayLeave(op, wire, tangent),
    );
    if (steps) gains.leave(op.moves, tangent);
    this.scale *= angles.cos;
    this.phases.addGlobal(angles.global);
    this.phases.add(op.moves, angles.after);
  }

  private takeTerms(wires: Mask): Term[] {
    const terms: Term[] = this.phases.take(wires);
    for (const { wires: own, gain } of this.gains.take(wires)) {
      const at = terms.findIndex((term) => term.wires === own);
      if (at < 0) terms.push({ wires: own, turns: 0, gain });
      else terms[at] = { wires: own, turns: terms[at].turns, gain };
    }
    return terms;
  }

  /** Without controls, gains and the terms on the targets alone become part of the matrix. */
  private multiply(op: Operation): void {
    const size = 1 << op.targets.length;
    let { matrix } = op;
    const isPlainPair = size === 4 && op.reads === 0;
    if (isPlainPair) this.leaveRoomToGrow();
    const gains = op.targets.map(() => 1);
    const others: Term[] = [];
    for (const { wires, gain } of this.gains.take(op.moves)) {
      if (count(wires) === 1) gains[op.targets.indexOf(lowest(wires))] = gain;
      else others.push({ wires, turns: 0, gain });
    }
    for (const term of this.phases.take(op.moves)) {
      if (op.reads !== 0 || without(term.wires, op.moves) !== 0) {
        others.push(term);
        continue;
      }
      if (matrix === op.matrix) matrix = matrix.slice();
      for (let column = 1; column < size; column++) {
        const ones = op.targets.filter(
          (wire, at) => column & (1 << at) && and(term.wires, bit(wire)),
        );
        if (ones.length % 2 === 1) turnEntries(matrix, column, size, size, term.turns);
      }
    }
    this.applyHalves(others);
    if (isPlainPair && this.stepPair(op, matrix, gains)) return;
    if (gains.some((gain) => gain !== 1)) {
      const gainOf = (column: number) => (column & 1 ? gains[0] : 1) * (column & 2 ? gains[1] : 1);
      matrix = matrix.map((part, at) => part * gainOf((at >> 1) % size));
    }
    this.conditional(size === 2 ? OpKind.Matrix : OpKind.PairMatrix, op, matrix);
  }

  /** False if the matrix is not one that steps can do. */
  private stepPair(op: Operation, matrix: Float64Array, gains: readonly number[]): boolean {
    const { writer, phases } = this;
    const low = Number(writer.registerOf(op.targets[0]) > writer.registerOf(op.targets[1]));
    const ordered = low === 0 ? matrix : relabel(matrix, swapTwoBits);
    const steps = toPairSteps(ordered, gains[low], gains[1 - low]);
    if (steps === undefined) return false;
    const wires = [op.targets[low], op.targets[1 - low]];
    writer.pairSteps(writer.registerOf(wires[0]), writer.registerOf(wires[1]), steps);
    this.scale *= steps.lengths[0];
    phases.addGlobal(steps.turns[0]);
    wires.forEach((wire, at) => {
      const magnitude = steps.lengths[at + 1];
      phases.add(bit(wire), steps.turns[at + 1]);
      if (magnitude === 1) return;
      if (this.gains.mayLeave(op, wire, magnitude)) this.gains.leave(bit(wire), magnitude);
      else writer.phase(writer.registersOf(bit(wire)), { magnitude, turns: 0, terms: [] });
    });
    return true;
  }

  private leaveRoomToGrow(): void {
    const scale = this.scale / this.norm;
    if (scale < MIN_SCALE || scale * this.gains.least < MIN_SCALE_WITH_GAINS) this.applyScale();
  }

  /** Applies the part of each term that depends on the registers, of which it has at least one. */
  private applyHalves(terms: readonly Term[], rests = this.phases): void {
    if (terms.length === 0) return;
    const groups = new Map<Mask, Term[]>();
    for (const term of terms) {
      const half = and(term.wires, this.registers);
      const group = groups.get(half);
      if (group === undefined) groups.set(half, [term]);
      else group.push(term);
    }
    for (const [half, group] of groups) {
      for (const batch of batches(group)) {
        const factor = this.halfFactor(batch, half, 0, rests);
        if (factor.magnitude === 1 && factor.turns === 0 && factor.terms.length === 0) continue;
        this.writer.phase(this.writer.registersOf(half), factor);
      }
    }
  }

  /** Applies terms in full, wherever their wires are. */
  private applyTerms(terms: readonly PhaseTerm[]): void {
    const rests = new WaitingPhases();
    const inside: PhaseTerm[] = [];
    for (const term of terms) {
      if (and(term.wires, this.registers) === 0) rests.add(term.wires, term.turns);
      else inside.push(term);
    }
    this.applyHalves(inside, rests);
    for (const batch of batches(rests.take(this.qubitWires))) {
      const factorTerms = batch.map(({ wires, turns }) => ({
        wires,
        withPartner: false,
        turns,
        gain: 1,
      }));
      this.writer.phase(0, { magnitude: 1, turns: 0, terms: factorTerms });
    }
  }

  private applyScale(): void {
    this.writer.phase(0, { magnitude: this.scale, turns: this.phases.global, terms: [] });
    this.scale = 1;
    this.phases.global = 0;
  }

  /** The factor for the registers with an odd number of the wires `half`. The rest joins `rests`. */
  private halfFactor(
    terms: readonly Term[],
    half: Mask,
    extraTurns: number,
    rests: WaitingPhases,
  ): Factor {
    let turns = wrap(extraTurns);
    let magnitude = 1;
    const factorTerms: FactorTerm[] = [];
    for (const term of terms) {
      const { gain = 1 } = term;
      turns = wrap(turns + term.turns);
      magnitude *= gain;
      const rest = term.wires - half;
      if (rest === 0) continue;
      rests.add(rest, term.turns);
      this.gains.leave(rest, gain);
      const wires = without(rest, this.registers);
      const twice = wrap(-2 * term.turns);
      if (twice === 0 && gain === 1) continue;
      factorTerms.push({
        wires,
        withPartner: wires !== rest,
        turns: twice,
        gain: 1 / (gain * gain),
      });
    }
    return { magnitude, turns, terms: factorTerms };
  }
}

function batches(terms: readonly Term[]): Term[][] {
  const all: Term[][] = [];
  for (let at = 0; at < terms.length; at += MAX_TESTS) all.push(terms.slice(at, at + MAX_TESTS));
  return all;
}
