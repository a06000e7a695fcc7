// Turns gates into operations on wires. X and SWAP only change the layout, a control on a sleeping
// wire is decided here, and neighbouring gates on one qubit are multiplied together.

import {
  BASE_GATES,
  gateMatrix,
  type Control,
  type Gate,
  type KrausOperator,
} from '../../circuit/gates.js';
import { sizeOf, type Matrix } from '../../circuit/matrix.js';
import {
  and,
  bit,
  count,
  has,
  lowest,
  members,
  permute,
  without,
  withoutLowest,
  xor,
} from '../bits.js';
import type { Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import { controlledNot, dense, diagonal, not, rotation, type Operation } from '../operation.js';
import type { PhaseTerm, WaitingPhases } from '../phases.js';
import {
  PAULI_X,
  diagonalTurns,
  onlyFlips,
  parityTerms,
  product,
  relabel,
} from '../small-matrix.js';
import { argument, wrap } from '../turns.js';
import { findSwaps, type FoundSwap } from './find-swaps.js';
import { HADAMARD, OperationList } from './rebase.js';

/** A diagonal gate on k wires is up to 2^k - 1 waiting terms, so a wider one runs at once. */
const MAX_WAITING_WIRES = 3;

const QUARTER_TURN_ZZ = BASE_GATES.rzz.matrix([Math.PI / 2]);

/** Operations, and the layout with the wires, flips and global phase that hold once they have run. */
export interface Lowered {
  readonly operations: Operation[];
  readonly layout: Layout;
}

export function lower(actions: readonly (Gate | KrausOperator)[], layout: Layout): Lowered {
  const lowering = new Lowering(layout);
  for (const action of findSwaps(actions, layout.qubits)) {
    if (action?.kind === 'gate') lowering.add(action);
    else if (action?.kind === 'found-swap') lowering.addSwap(action);
    else if (action) lowering.addOperator(action);
  }
  return lowering.finish();
}

/** Whether a one-qubit gate takes a basis state to a superposition. */
function mixes(matrix: Matrix | undefined): boolean {
  return matrix !== undefined && !onlyFlips(matrix, 0) && !onlyFlips(matrix, 1);
}

class Lowering {
  private readonly operations: OperationList;
  /** For each wire, the product of the one-qubit gates that have not been emitted yet. */
  private readonly held: (Matrix | undefined)[];
  private readonly wireOf: number[];
  private readonly phases: WaitingPhases;
  private flipped: Mask;
  private asleep: Mask;

  constructor(private readonly layout: Layout) {
    this.held = new Array<Matrix | undefined>(layout.qubits).fill(undefined);
    this.wireOf = [...layout.wireOf];
    this.phases = layout.phases.clone();
    this.flipped = layout.flipped;
    this.asleep = layout.asleep;
    this.operations = new OperationList(layout.qubits, this.phases);
  }

  addOperator({ matrix, targets, controls = [] }: KrausOperator): void {
    const condition = this.conditionOf(controls);
    if (!condition) return;
    const wires = targets.map((qubit) => this.wireOf[qubit]);
    for (const wire of wires) this.release(wire);
    this.emit(dense(wires, this.onStoredBits(matrix, wires), condition.controls, condition.ones));
  }

  add(gate: Gate): void {
    const { wireOf } = this;
    if (gate.name === 'z' && gate.controls.length === 1) {
      this.releasePair(wireOf[gate.controls[0].qubit], wireOf[gate.targets[0]]);
    }
    const condition = this.conditionOf(gate.controls);
    if (!condition) return;
    const { controls, ones } = condition;
    const first = gate.targets[0];
    if (controls === 0 && gate.targets.length === 1) {
      this.hold(wireOf[first], gateMatrix(gate));
    } else if (controls === 0 && gate.name === 'swap') {
      const second = gate.targets[1];
      [wireOf[first], wireOf[second]] = [wireOf[second], wireOf[first]];
    } else if (controls === 0 && gate.name === 'ecr') {
      this.addEchoedCrossResonance(wireOf[first], wireOf[gate.targets[1]]);
    } else {
      const targets = gate.targets.map((qubit) => wireOf[qubit]);
      for (const wire of targets) this.release(wire);
      if (gate.name === 'x') this.addNot(targets[0], controls, ones);
      else if (!this.addPairPhase(gate, targets, controls, ones))
        this.addOther(gate, targets, controls, ones);
    }
  }

  addSwap({ qubits: [a, b], before }: FoundSwap): void {
    const { wireOf } = this;
    this.hold(wireOf[a], before[0]);
    this.hold(wireOf[b], before[1]);
    [wireOf[a], wireOf[b]] = [wireOf[b], wireOf[a]];
  }

  finish(): Lowered {
    for (let wire = 0; wire < this.held.length; wire++) this.release(wire);
    const { wireOf, flipped, phases } = this;
    return {
      operations: this.operations.finish(),
      layout: this.layout.with({ wireOf, flipped, phases }),
    };
  }

  /** The wires of controls that are awake, and those of them that must store 1. Nothing if it cannot hold. */
  private conditionOf(given: readonly Control[]): { controls: Mask; ones: Mask } | undefined {
    let controls = 0;
    let ones = 0;
    for (const { qubit, value } of given) {
      const wire = this.wireOf[qubit];
      this.release(wire);
      const stored = (value === 1) !== has(this.flipped, wire);
      if (!has(this.asleep, wire)) {
        controls += bit(wire);
        if (stored) ones += bit(wire);
      } else if (stored) {
        return undefined;
      }
    }
    return { controls, ones };
  }

  private emit(operation: Operation): void {
    this.operations.push(operation);
    this.asleep = without(this.asleep, operation.moves);
  }

  private flip(wire: number): void {
    this.flipped = xor(this.flipped, bit(wire));
  }

  private hold(wire: number, matrix: Matrix): void {
    const earlier = this.held[wire];
    this.held[wire] = earlier === undefined ? matrix : product(matrix, earlier);
  }

  /** Before a CZ. A wire that stays where it is goes first, so that the other can tell that it does. */
  private releasePair(a: number, b: number): void {
    const [first, second] = mixes(this.held[b]) ? [a, b] : [b, a];
    this.release(first);
    this.release(second, first);
  }

  private release(wire: number, comingPartner = -1): void {
    let matrix = this.held[wire];
    if (matrix === undefined) return;
    this.held[wire] = undefined;
    if (has(this.flipped, wire)) {
      matrix = product(matrix, PAULI_X);
      this.flip(wire);
    }
    if (mixes(matrix)) {
      this.asleep = without(this.asleep, bit(wire));
      matrix = this.operations.join(wire, matrix, comingPartner);
    }
    if (onlyFlips(matrix, 0)) {
      this.addPhases(diagonalTurns(matrix), [wire]);
    } else if (onlyFlips(matrix, 1)) {
      this.addPhases([argument(matrix[4], matrix[5]), argument(matrix[2], matrix[3])], [wire]);
      this.flip(wire);
    } else {
      this.emit(rotation(wire, matrix));
    }
  }

  private addNot(target: number, controls: Mask, ones: Mask): void {
    if (count(controls) > 1) return this.emit(not(target, controls, ones));
    if (controls !== 0) this.emit(controlledNot(lowest(controls), target));
    if (ones === 0) this.flip(target);
  }

  private addOther(gate: Gate, targets: number[], controls: Mask, ones: Mask): void {
    if (gate.name === 'swap') this.addControlledSwap(targets, controls, ones);
    else this.addMatrix(targets, gateMatrix(gate), controls, ones);
  }

  /** The commonest diagonal gates, without building their matrices. False for any other gate. */
  private addPairPhase(
    { name, params }: Gate,
    targets: number[],
    controls: Mask,
    ones: Mask,
  ): boolean {
    const { flipped, phases } = this;
    const target = bit(targets[0]);
    const turns = name === 'z' ? 0.5 : params[0] / (2 * Math.PI);
    if (name === 'rzz' && controls === 0) {
      const wires = target + bit(targets[1]);
      const signed = count(and(wires, flipped)) === 1 ? -turns : turns;
      phases.addGlobal(-signed / 2);
      this.addTerms([{ wires, turns: wrap(signed) }]);
      return true;
    }
    if ((name !== 'z' && name !== 'p') || count(controls) !== 1) return false;
    if (ones === 0 || and(flipped, target) !== 0) return false;
    // On bits, a b is (a + b - (a XOR b)) / 2.
    const half = wrap(turns / 2);
    this.addTerms([
      { wires: target, turns: half },
      { wires: controls, turns: half },
      { wires: target + controls, turns: wrap(-half) },
    ]);
    return true;
  }

  /** RZX(pi/2) then X, with the RZX as a phase between Hadamards that join their neighbours. */
  private addEchoedCrossResonance(first: number, second: number): void {
    this.hold(second, HADAMARD);
    this.releasePair(first, second);
    this.addMatrix([first, second], QUARTER_TURN_ZZ, 0, 0);
    this.hold(second, HADAMARD);
    this.hold(first, PAULI_X);
  }

  /** Three NOTs, of which only the middle one needs the controls. */
  private addControlledSwap([a, b]: readonly number[], controls: Mask, ones: Mask): void {
    const one = (wire: number): Mask => without(bit(wire), this.flipped);
    this.addNot(a, bit(b), one(b));
    this.addNot(b, controls + bit(a), ones + one(a));
    this.addNot(a, bit(b), one(b));
  }

  private onStoredBits(matrix: Matrix, targets: readonly number[]): Matrix {
    let flips = 0;
    targets.forEach((wire, index) => {
      if (has(this.flipped, wire)) flips |= 1 << index;
    });
    return flips === 0 ? matrix : relabel(matrix, (index) => index ^ flips);
  }

  private addMatrix(targets: number[], logical: Matrix, controls: Mask, ones: Mask): void {
    const matrix = this.onStoredBits(logical, targets);
    if (targets.length > MAX_WAITING_WIRES || !onlyFlips(matrix, 0)) {
      this.emit(dense(targets, matrix, controls, ones));
    } else if (targets.length + count(controls) <= MAX_WAITING_WIRES) {
      this.addControlledPhases(diagonalTurns(matrix), targets, controls, ones);
    } else {
      const size = sizeOf(matrix);
      const wires = controls + permute(size - 1, targets);
      for (let row = 0; row < size; row++) {
        const entry = matrix.slice(2 * row * (size + 1), 2 * row * (size + 1) + 2);
        if (entry[0] === 1 && entry[1] === 0) continue;
        this.emit(dense([], entry, wires, ones + permute(row, targets)));
      }
    }
  }

  private addControlledPhases(
    turns: number[],
    targets: number[],
    controls: Mask,
    ones: Mask,
  ): void {
    let all = turns;
    const wires = members(controls);
    for (const wire of wires) {
      const idle = all.map(() => 0);
      all = has(ones, wire) ? idle.concat(all) : all.concat(idle);
    }
    this.addPhases(all, targets.concat(wires));
  }

  /** Gives basis state i of `wires` the phase `turns[i]`. */
  private addPhases(turns: readonly number[], wires: readonly number[]): void {
    this.phases.addGlobal(turns[0]);
    this.addTerms(parityTerms(turns, wires));
  }

  private addTerms(terms: readonly PhaseTerm[]): void {
    const operation = diagonal(terms);
    if (and(operation.reads, this.asleep) === operation.reads) return;
    this.emit(operation);
    if (count(operation.reads) !== 2) return;
    for (let wires = operation.reads; wires !== 0; wires = withoutLowest(wires)) {
      const wire = lowest(wires);
      const rest = this.operations.pairUp(wire);
      // That acts on the stored bit, and what is held acts on the qubit.
      if (rest !== undefined)
        this.held[wire] = has(this.flipped, wire) ? relabel(rest, (row) => row ^ 1) : rest;
    }
  }
}
