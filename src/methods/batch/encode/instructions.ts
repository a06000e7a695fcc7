// Writes a circuit's instructions as statements. They make the draws that `Trajectories` makes.

import { isSingle } from '../../../circuit/classical/shot-memory.js';
import { placeOf } from '../../../circuit/instruction.js';
import type { AnyMeasurement, Instruction, Readout } from '../../../circuit/instruction.js';
import { gatesOfOutcome, type Channel } from '../../../circuit/noise/channel.js';
import { permute } from '../../../plan/bits.js';
import type { StoredQubits } from '../../../statevec/stored-qubits.js';
import type { ExpressionWriter } from './expressions.js';
import { GateWriter } from './gates.js';
import { foldLadders } from './ladders.js';
import { NONE, Statement, Unsupported, ZERO, signOfString, type Statements } from './statements.js';

/** `kUnfinished` of native/kernels/batch/program.hpp, and the distance between doubles there. */
const UNFINISHED = 2 ** 60;
const STEP = 256;

/** A measurement whose outcome, or only its readout error, is drawn at the end of a shot. */
export interface Final {
  readonly position: number | undefined;
  readonly readout: Readout | undefined;
}

export interface Mode {
  readonly isClifford: boolean;
  readonly hasGradient: boolean;
  readonly startsFromZero: boolean;
}

export class InstructionWriter {
  readonly finals: Final[] = [];
  private readonly gates: GateWriter;
  private labels = 0;
  /** Where `break` and `continue` lead, inside a loop. */
  private loop: Readonly<Record<'break' | 'continue', number>> | undefined;
  private readonly inLoops = { readouts: false, copies: false };

  constructor(
    private readonly out: Statements,
    private readonly expressions: ExpressionWriter,
    private readonly stored: StoredQubits,
    private readonly mode: Mode,
  ) {
    this.gates = new GateWriter(out, expressions, stored);
    if (!mode.startsFromZero) this.gates.moved = -1;
  }

  /** They must be in running order. */
  write(block: readonly Instruction[]): void {
    for (const step of this.mode.isClifford ? block : foldLadders(block)) {
      if (step.kind === 'string-rotation') this.gates.writeStringRotation(step);
      else if (step.kind === 'gate' && this.mode.isClifford) this.gates.writeClifford(step);
      else if (step.kind === 'gate' || step.kind === 'computed-gate') this.gates.write(step);
      else this.writeStep(step);
    }
    // Readings from different turns would be taken for copies of one.
    if (this.inLoops.readouts && this.inLoops.copies) throw new Unsupported();
  }

  /** The operand that stands for a new final measurement. */
  addFinal(position: number | undefined, readout: Readout | undefined): number {
    if (position === undefined && !readout) return ZERO;
    return this.out.constant(UNFINISHED + 2 * STEP * (this.finals.push({ position, readout }) - 1));
  }

  private writeStep(step: Exclude<Instruction, { targets: unknown }>): void {
    const { out, expressions } = this;
    switch (step.kind) {
      case 'measure':
      case 'measure-variable':
        return this.writeMeasurement(step);
      case 'reset':
        return this.decide(step.qubit, undefined);
      case 'delay':
        return;
      case 'snapshot':
        throw new Unsupported();
      case 'channel':
        return this.writeChannel(step.channel, step.qubits);
      case 'computed-channel':
        if (step.seconds.kind !== 'constant' || this.mode.hasGradient) throw new Unsupported();
        return this.writeChannel(step.channelFor(Number(step.seconds.value)), step.qubits);
      case 'assign':
        this.inLoops.copies ||= this.loop !== undefined && isSingle(step.value);
        return expressions.assign(step.target, step.value);
      case 'if': {
        const [otherwise, end] = [this.labels++, this.labels++];
        this.control(Statement.jumpUnless, otherwise, expressions.condition(step.condition));
        return this.uncertainly(() => {
          this.write(step.body);
          this.control(Statement.jump, end, Statement.label, otherwise);
          this.write(step.otherwise);
          this.control(Statement.label, end);
        });
      }
      case 'while':
        return this.uncertainly(() => {
          const [outer, own] = [this.loop, { continue: this.labels++, break: this.labels++ }];
          this.loop = own;
          this.gates.moved = -1;
          this.control(Statement.label, own.continue);
          this.control(
            Statement.jumpUnless,
            own.break,
            expressions.condition(step.condition),
            Statement.turn,
          );
          this.write(step.body);
          this.control(Statement.jump, own.continue, Statement.label, own.break);
          this.loop = outer;
        });
      case 'break':
      case 'continue':
        return this.control(Statement.jump, this.loop![step.kind]);
      case 'fail':
        out.words.push(Statement.fail, out.constant(NaN));
    }
  }

  /** For statements that a gradient cannot go back through. */
  private control(...words: number[]): void {
    if (this.mode.hasGradient) throw new Unsupported();
    this.out.words.push(...words);
  }

  private uncertainly(write: () => void): void {
    const { isCertain } = this.expressions;
    this.expressions.isCertain = false;
    write();
    this.expressions.isCertain = isCertain;
  }

  private writeMeasurement(measurement: AnyMeasurement): void {
    const { out, expressions } = this;
    const { qubit, readout, isMidCircuit, isRead } = measurement;
    const slot = expressions.destination(placeOf(measurement));
    this.inLoops.readouts ||= this.loop !== undefined && readout !== undefined && !isRead;
    if (!isMidCircuit) {
      return expressions.write('real', slot, this.addFinal(this.stored.positionOf(qubit), readout));
    }
    this.decide(qubit, slot);
    if (!readout) return;
    if (isRead) {
      this.control(
        Statement.misread,
        slot,
        out.constant(readout.zeroToOne),
        out.constant(readout.oneToZero),
      );
    } else {
      expressions.write('*', slot, slot, out.constant(STEP));
      expressions.write('+', slot, slot, this.addFinal(undefined, readout));
    }
  }

  /** Measures a qubit into a slot, or without one resets it. */
  private decide(qubit: number, slot: number | undefined): void {
    const position = this.stored.positionOf(qubit);
    if (position !== undefined && this.gates.moved & (1 << position)) {
      if (slot === undefined) this.control(Statement.reset, position);
      else this.control(Statement.measure, position, slot);
      return;
    }
    if (slot !== undefined) this.expressions.write('real', slot, ZERO);
    // The outcome is known, but counts among the events, as a reading that cannot be wrong does.
    if (!this.mode.hasGradient) this.control(Statement.misread, this.out.newSlot(), ZERO, ZERO);
  }

  private writeChannel(channel: Channel, qubits: readonly number[]): void {
    const { out, gates } = this;
    if (!this.stored.isUsed(qubits[0])) return;
    if (channel.kind === 'mixture' && channel.chance === 0) {
      return this.write(gatesOfOutcome(channel, 0, qubits));
    }
    for (const qubit of qubits) gates.moved |= gates.bitOf(qubit);
    this.control(Statement.channel);
    gates.writeQubits(qubits);
    out.words.push(out.number(channel.chance));
    if (channel.kind === 'mixture') {
      const { outcomes, bounds, codes, matrices } = channel;
      out.words.push(
        out.number(outcomes),
        bounds ? out.table(bounds, [bounds]) : NONE,
        codes ? out.table(codes, [codes]) : NONE,
        matrices ? out.table(matrices, matrices) : NONE,
        0,
        0,
      );
      return;
    }
    const { operators, strings, effects } = channel;
    out.words.push(
      out.number(operators.length),
      NONE,
      NONE,
      out.table(operators, operators),
      strings.length,
    );
    const positions = this.stored.positionsOf(qubits);
    for (const { flips, signs } of strings)
      out.words.push(permute(flips, positions), permute(signs, positions));
    out.words.push(out.table(effects, signedEffects(channel)));
  }
}

function* signedEffects({ strings, effects }: Channel & { kind: 'jumps' }): Generator<number[]> {
  for (const effect of effects) {
    yield effect.map((weight, at) => weight * signOfString(strings[at].flips, strings[at].signs));
  }
}
