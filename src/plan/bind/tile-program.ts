// Writes a tile program in the form that native/kernels/tile_program.cpp reads.

import {
  bit,
  highWord,
  lowWord,
  lowest,
  permute,
  range,
  withoutLowest,
  type Mask,
} from '../bits.js';
import type { Round } from '../schedule/arrange.js';
import type { PassStep } from '../schedule/steps.js';
import { cosine, sine, wrap, type Turns } from '../turns.js';
import { NumberList } from './number-list.js';
import type { PairSteps } from './pair-steps.js';

/** The structure of a pass, and the numbers that it refers to. The next program overwrites both. */
export interface TileProgram {
  readonly words: Uint32Array;
  readonly numbers: Float64Array;
}

export enum OpKind {
  Rotate,
  Step,
  Phase,
  Flip,
  Matrix,
  PairMatrix,
  PairSteps,
  ParitySteps,
  Scale,
  Superoperator,
}

/** A round has this many tests: parities that a thread works out once, as the bits of a word. */
export const MAX_TESTS = 32;
const MAX_LOOKUP_BITS = 4;

/** A phase and a gain if the parity of `wires`, and of the partner if `withPartner`, is odd. */
export interface FactorTerm {
  /** Wires outside the registers. */
  readonly wires: Mask;
  readonly withPartner: boolean;
  readonly turns: Turns;
  readonly gain: number;
}

/** A number that each thread works out for itself. It has at most MAX_TESTS terms. */
export interface Factor {
  readonly magnitude: number;
  readonly turns: Turns;
  readonly terms: readonly FactorTerm[];
}

/** One program is written at a time, so all share these. */
const WORDS = new NumberList();
const NUMBERS = new NumberList();
let packedWords = new Uint32Array(0);

export class TileProgramWriter {
  /** The number of ops so far. */
  work = 0;
  private readonly words = WORDS.cleared();
  private readonly numbers = NUMBERS.cleared();
  private readonly threadBits: number;
  private readonly coordinateOf: number[];
  private round: Round;
  private tests: Mask[] = [];
  private opCountAt = -1;

  constructor(
    private readonly pass: PassStep,
    private readonly registerBits: number,
    isReal: boolean,
  ) {
    this.round = pass.rounds[0];
    this.threadBits = pass.store.length - registerBits;
    this.coordinateOf = pass.positionOf.map(() => -1);
    this.words.push(pass.store.length).push(+isReal);
    this.pushMask(pass.outer);
    this.pushMask(pass.absent);
    for (const wire of this.round.read) this.words.push(pass.positionOf[wire]);
    for (const position of pass.store) this.words.push(position);
  }

  startRound(round: Round): void {
    this.openRound(round, round.trades);
    round.wires.forEach((wire, coordinate) => (this.coordinateOf[wire] = coordinate));
  }

  /** The register bit of a wire in registers. */
  registerOf(wire: number): number {
    return this.coordinateOf[wire] - this.threadBits;
  }

  /** The register bits of wires in registers. */
  registersOf(wires: Mask): number {
    return this.coordinatesOf(wires) >> this.threadBits;
  }

  /** True if it has become a step, which leaves the target's 1s divided by the tangent. */
  rotate(
    target: number,
    partner: number,
    tangent: number,
    factor: Factor,
    mayStep: boolean,
  ): boolean {
    this.makeRoomFor(factor);
    const kindAt = this.words.length;
    this.startOp(OpKind.Rotate, target, partner);
    this.words.push(this.numbers.length);
    this.numbers.push(tangent);
    const steps = this.pushLookups(factor) === 1 && mayStep;
    if (steps) this.words.values[kindAt] = OpKind.Step;
    return steps;
  }

  /** Acts on the registers with an odd number of the bits `registers`, or on all if that is 0. */
  phase(registers: number, factor: Factor): void {
    this.makeRoomFor(factor);
    this.startOp(OpKind.Phase, registers, 0);
    this.pushLookups(factor);
  }

  pairSteps(low: number, high: number, { numbers, keepsParity }: PairSteps): void {
    this.startOp(keepsParity ? OpKind.ParitySteps : OpKind.PairSteps, low, high);
    this.words.push(this.numbers.length);
    for (let at = 0; at < numbers.length; at++) this.numbers.push(numbers[at]);
  }

  /** The wires are the first four in registers, in any order, and the matrix is given row by row. */
  superoperator(wires: readonly number[], matrix: Float64Array): void {
    const placeOf = wires.map((_, register) =>
      wires.findIndex((wire) => this.registerOf(wire) === register),
    );
    const indices = range(bit(wires.length)).map((registers) => permute(registers, placeOf));
    this.startOp(OpKind.Superoperator, 0, 0);
    this.words.push(this.numbers.length);
    for (const column of indices)
      for (const row of indices) this.numbers.push(matrix[row * indices.length + column]);
  }

  /** An op that acts where those of the wires `controls` that are in `ones` are 1, and the rest 0. */
  conditional(
    kind: OpKind,
    first: number,
    second: number,
    numbers: Float64Array,
    controls: Mask,
    ones: Mask,
  ): void {
    this.startOp(kind, first, second);
    if (kind !== OpKind.Flip) this.words.push(this.numbers.length);
    for (let at = 0; at < numbers.length; at++) this.numbers.push(numbers[at]);

    const mask = this.coordinatesOf(controls);
    const value = this.coordinatesOf(ones);
    let registers = 0;
    for (let register = 0; register < 1 << this.registerBits; register++) {
      if ((register & (mask >> this.threadBits)) === value >> this.threadBits) {
        registers |= 1 << register;
      }
    }
    const threads = (1 << this.threadBits) - 1;
    this.words
      .push(registers)
      .push(mask & threads)
      .push(value & threads);
    this.pushMask(this.outerAddressOf(controls));
    this.pushMask(this.outerAddressOf(ones));
  }

  finish(): TileProgram {
    this.closeRound();
    const { values, length } = this.words;
    if (packedWords.length < length) packedWords = new Uint32Array(values.length);
    for (let at = 0; at < length; at++) packedWords[at] = values[at];
    return { words: packedWords.subarray(0, length), numbers: this.numbers.view() };
  }

  private pushMask(mask: Mask): void {
    this.words.push(lowWord(mask)).push(highWord(mask));
  }

  private coordinatesOf(wires: Mask): number {
    let coordinates = 0;
    for (let rest = wires; rest !== 0; rest = withoutLowest(rest)) {
      const coordinate = this.coordinateOf[lowest(rest)];
      if (coordinate >= 0) coordinates |= 1 << coordinate;
    }
    return coordinates;
  }

  private outerAddressOf(wires: Mask): Mask {
    let address = 0;
    for (let rest = wires; rest !== 0; rest = withoutLowest(rest)) {
      const wire = lowest(rest);
      if (this.coordinateOf[wire] < 0) address += bit(this.pass.positionOf[wire]);
    }
    return address;
  }

  private openRound(round: Round, trades: Round['trades']): void {
    if (this.opCountAt >= 0) this.closeRound();
    const { words } = this;
    this.round = round;
    for (const column of round.columns) words.push(column);
    words.push(round.outerColumns.length);
    for (const [wire, column] of round.outerColumns)
      words.push(this.pass.positionOf[wire]).push(column);
    words.push(trades.length);
    for (const [register, lane] of trades) words.push(register).push(lane);
    this.opCountAt = words.length;
    words.push(0);
  }

  private closeRound(): void {
    this.words.push(this.tests.length);
    for (const wires of this.tests) {
      this.words.push(this.coordinatesOf(wires));
      this.pushMask(this.outerAddressOf(wires));
    }
    this.tests = [];
  }

  private startOp(kind: OpKind, first: number, second: number): void {
    this.work++;
    this.words.values[this.opCountAt]++;
    this.words.push(kind).push(first).push(second);
  }

  /** When the tests run out, the round goes on as a new one with the same registers. */
  private makeRoomFor({ terms }: Factor): void {
    if (this.tests.length + terms.length <= MAX_TESTS) return;
    const fresh = terms.filter(({ wires }) => !this.tests.includes(wires));
    if (this.tests.length + fresh.length > MAX_TESTS) this.openRound(this.round, []);
  }

  /** Covers the factor's tests with tables of a few neighbouring tests each, and counts them. */
  private pushLookups(factor: Factor): number {
    // With the partner at 1, a term that involves it is e^(i turns) e^(-i turns parity).
    const off = factor.turns;
    let on = factor.turns;
    let used = 0;
    const { magnitude } = factor;
    let onMagnitude = magnitude;
    for (const { wires, withPartner, turns, gain } of factor.terms) {
      if (withPartner) {
        on = wrap(on + turns);
        onMagnitude *= gain;
      }
      if (wires === 0) continue;
      let test = this.tests.indexOf(wires);
      if (test < 0) test = this.tests.push(wires) - 1;
      if ((used & (1 << test)) === 0) {
        offTurns[test] = onTurns[test] = 0;
        offGains[test] = onGains[test] = 1;
      }
      used |= 1 << test;
      offTurns[test] = wrap(offTurns[test] + turns);
      onTurns[test] = wrap(onTurns[test] + (withPartner ? -turns : turns));
      offGains[test] *= gain;
      onGains[test] *= withPartner ? 1 / gain : gain;
    }

    const countAt = this.words.length;
    this.words.push(0);
    let first = this.numbers.length;
    const [offRe, offIm] = [magnitude * cosine(off), magnitude * sine(off)];
    this.numbers.push(offRe).push(offIm);
    if (on === off && onMagnitude === magnitude) this.numbers.push(offRe).push(offIm);
    else this.numbers.push(onMagnitude * cosine(on)).push(onMagnitude * sine(on));
    for (;;) {
      const shift = used === 0 ? 0 : 31 - Math.clz32(used & -used);
      const field = (used >>> shift) & ((1 << MAX_LOOKUP_BITS) - 1);
      used ^= field << shift;
      this.words.values[countAt]++;
      this.words
        .push(shift)
        .push(32 - Math.clz32(field))
        .push(first);
      this.growTable(first, shift, field);
      if (used === 0) return this.words.values[countAt];
      first = this.numbers.length;
      this.numbers.push(1).push(0).push(1).push(0);
    }
  }

  /** Each test doubles the table: the second half is the first times that test's factor. */
  private growTable(first: number, shift: number, field: number): void {
    const { numbers } = this;
    for (let test = shift, rest = field; rest !== 0; test++, rest >>= 1) {
      const off = rest & 1 ? offTurns[test] : 0;
      const on = rest & 1 ? onTurns[test] : 0;
      const offGain = rest & 1 ? offGains[test] : 1;
      const onGain = rest & 1 ? onGains[test] : 1;
      const isAlike = on === off && onGain === offGain;
      const offRe = offGain * cosine(off);
      const offIm = offGain * sine(off);
      const onRe = isAlike ? offRe : onGain * cosine(on);
      const onIm = isAlike ? offIm : onGain * sine(on);
      numbers.reserve(numbers.length - first);
      const { values } = numbers;
      for (let at = first, end = numbers.length; at < end; at += 4) {
        numbers.push(values[at] * offRe - values[at + 1] * offIm);
        numbers.push(values[at] * offIm + values[at + 1] * offRe);
        numbers.push(values[at + 2] * onRe - values[at + 3] * onIm);
        numbers.push(values[at + 2] * onIm + values[at + 3] * onRe);
      }
    }
  }
}

/** The phase and the gain that each test adds, with the partner at 0 and at 1. Reused from op to op. */
const offTurns = new Float64Array(MAX_TESTS);
const onTurns = new Float64Array(MAX_TESTS);
const offGains = new Float64Array(MAX_TESTS);
const onGains = new Float64Array(MAX_TESTS);
