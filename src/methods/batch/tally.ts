import { factsOf } from '../../circuit/gates.js';
import { forEachInstruction, type Instruction } from '../../circuit/instruction.js';
import { errorRateOf } from '../../circuit/noise/channel.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { StringRotation } from './encode/ladders.js';

/** Diagonal gates on several qubits share their sweeps. */
const DIAGONAL_SWEEPS = 0.3;
/** A guess at how often a loop turns. */
const TURNS = 4;

/** What one history goes through. */
export class Tally {
  steps = 0;
  /** Trips over the amplitudes, in units of one for a gate on one qubit. */
  sweeps = 0;
  /** Mid-circuit measurements and resets. */
  decisions = 0;
  /** The chance of a shot without an error. */
  cleanShare = 1;
  hasLoops = false;
  hasSnapshots = false;
  /** The most targets of a matrix. */
  widest = 0;
  /** Masks of the qubits that have had a gate, and of those whose last was on them alone. */
  private touched = 0;
  private open = 0;

  constructor(
    steps: readonly (Instruction | StringRotation)[],
    private readonly stored: StoredQubits,
  ) {
    for (const step of steps) {
      if (step.kind === 'string-rotation') this.sweeps++;
      else if (step.kind === 'if' || step.kind === 'while')
        forEachInstruction([step], (inner) => this.count(inner));
      else this.count(step);
    }
    if (this.hasLoops)
      for (const name of ['steps', 'sweeps', 'decisions'] as const) this[name] *= TURNS;
  }

  private count(step: Instruction): void {
    this.steps++;
    if (step.kind === 'gate' || step.kind === 'computed-gate') {
      const { name, targets, controls } = step;
      let qubits = this.maskOf(targets);
      for (const { qubit } of controls) qubits |= 1 << this.stored.positionOf(qubit)!;
      this.touched |= qubits;
      this.widest = Math.max(this.widest, targets.length);
      if (targets.length === 1 && controls.length === 0) return this.countSingle(qubits);
      this.open &= ~qubits;
      if (name === 'unitary') this.sweeps += 2 ** targets.length;
      else if (factsOf(name).isDiagonal) this.sweeps += DIAGONAL_SWEEPS;
      else if (name === 'x' ? controls.length > 1 : name !== 'swap' || controls.length > 0)
        this.sweeps++;
    } else if (step.kind === 'channel' || step.kind === 'computed-channel') {
      if (!this.stored.isUsed(step.qubits[0])) return;
      const channel = step.kind === 'channel' ? step.channel : undefined;
      this.cleanShare *= channel ? 1 - errorRateOf(channel) : 0;
      this.touched |= this.maskOf(step.qubits);
      if (channel?.kind === 'mixture' && !channel.matrices) return;
      if (step.qubits.length === 1) this.countSingle(this.maskOf(step.qubits));
      else this.sweeps += 2 ** step.qubits.length;
    } else if ('qubit' in step && (step.kind === 'reset' || step.isMidCircuit)) {
      if (!(this.touched & this.maskOf([step.qubit]))) return;
      this.decisions++;
      this.sweeps += 2;
      this.open = 0;
    } else if (step.kind === 'while') {
      this.hasLoops = true;
    } else if (step.kind === 'snapshot') {
      this.hasSnapshots = true;
    }
  }

  private countSingle(qubit: number): void {
    if (!(this.open & qubit)) this.sweeps++;
    this.open |= qubit;
  }

  private maskOf(qubits: readonly number[]): number {
    let mask = 0;
    for (const qubit of qubits)
      if (this.stored.isUsed(qubit)) mask |= 1 << this.stored.positionOf(qubit)!;
    return mask;
  }
}
