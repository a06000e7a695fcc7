// The way through a circuit of the shots that share a history.
//
// Noise is drawn here, on the host. A channel becomes a branch point only where the shots really part, or
// where one of them may take a jump whose probability depends on the state. Everywhere else it
// leaves plain gates, or none, in a long stretch that the devices run at once.

import type { Action, Execution, Interruption } from '../../circuit/classical/execution.js';
import type { Gate, KrausOperator } from '../../circuit/gates.js';
import type { ChannelInstruction } from '../../circuit/instruction.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { RandomStream, keyAfter, type HistoryKey } from '../shots/random.js';
import { krausOperator } from './branch-points.js';
import type { Branch, BranchPoint, NoiseBranchPoint } from './branch-points.js';

export class Trajectory {
  /** What the execution last gave: gates, of which those from `next` on are left, then what ended them. */
  private stretch: { readonly gates: readonly Action[]; readonly end: Interruption } | undefined;
  private next = 0;
  /** The execution's position where that stretch began. */
  private stretchStart = 0;
  /** The gates of the outcome that was last taken. */
  private owed: readonly (Gate | KrausOperator)[] = [];
  /** How many channels have been drawn with this key. */
  private drawn = 0;
  /** Whether Kraus operators have left the state shorter than 1. */
  isShort = false;

  constructor(
    readonly execution: Execution,
    public shots: number,
    public key: HistoryKey,
    private readonly stored: StoredQubits,
    private readonly onNoise?: (noise: ChannelInstruction) => void,
  ) {}

  /** The share of the circuit that is behind it. */
  get position(): number {
    const end = this.execution.position;
    if (this.stretch === undefined) return end;
    return end - (end - this.stretchStart) * (1 - this.next / this.stretch.gates.length);
  }

  clone(): Trajectory {
    const execution = this.execution.clone();
    return Object.assign(new Trajectory(execution, this.shots, this.key, this.stored), this, {
      execution,
    });
  }

  /** The gates up to the next interruption, with what the shots drew in place of each channel. */
  advance(): { gates: readonly (Gate | KrausOperator)[]; end: Interruption | BranchPoint } {
    if (this.stretch === undefined) this.stretchStart = this.execution.position;
    const stretch = this.stretch ?? this.execution.advance();
    if (this.stretch === undefined && stretch.gates.every((action) => action.kind === 'gate')) {
      return { gates: stretch.gates, end: stretch.end };
    }
    this.stretch = stretch;
    const gates = [...this.owed];
    this.owed = [];
    while (this.next < stretch.gates.length) {
      const gate = stretch.gates[this.next++];
      if (gate.kind === 'gate') {
        gates.push(gate);
        continue;
      }
      if (this.stored.positionOf(gate.qubits[0]) === undefined) continue;
      const end = this.draw(gate, gates);
      if (end) return { gates, end };
    }
    [this.stretch, this.next] = [undefined, 0];
    return { gates, end: stretch.end };
  }

  /** Goes on from a branch point as the shots of one of its branches. */
  take(point: BranchPoint, { outcome, weight, shots }: Branch): void {
    [this.shots, this.key, this.drawn] = [shots, keyAfter(this.key, outcome), 0];
    if (point.kind !== 'noise') return this.execution.resolve(outcome === 0 ? 0 : 1);
    const { channel, qubits: targets } = point.noise;
    if (channel.kind === 'mixture') {
      this.owed = channel.gatesOf(outcome, targets);
    } else {
      this.owed = [krausOperator(channel.operators[outcome], targets, weight)];
      this.isShort = false;
    }
  }

  /** Adds a channel's gates if they are sure to be the same for all the shots. */
  private draw(
    noise: ChannelInstruction,
    gates: (Gate | KrausOperator)[],
  ): NoiseBranchPoint | undefined {
    const { channel, qubits: targets } = noise;
    if (channel.chance > 0) this.onNoise?.(noise);
    const draws = new RandomStream(this.key, this.drawn++);
    const unusual = draws.successes(this.shots, channel.chance);
    if (channel.kind === 'jumps') {
      if (unusual > 0) return { kind: 'noise', qubit: targets[0], noise, unusual };
      // A shot gets this far no more often than the state's length squared, so it cannot underflow.
      gates.push(krausOperator(channel.operators[0], targets));
      this.isShort = true;
      return undefined;
    }
    let outcome = 0;
    if (unusual > 0) {
      const picked = draws.tally(unusual, channel.pick);
      [outcome] = picked.keys();
      if (picked.get(outcome) !== this.shots)
        return { kind: 'noise', qubit: targets[0], noise, unusual, picked };
    }
    for (const gate of channel.gatesOf(outcome, targets)) gates.push(gate);
    return undefined;
  }
}
