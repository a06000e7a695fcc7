// The way through a circuit of the shots that share a history.
//
// Noise is drawn here, on the host. A channel becomes a branch point only where the shots really part, or
// where one of them may take a jump whose probability depends on the state. Everywhere else it
// leaves plain gates, or none, in a long stretch that the devices run at once.

import type { Action, Execution, Interruption } from '../../circuit/classical/execution.js';
import type { Gate, KrausOperator } from '../../circuit/gates.js';
import type { ChannelInstruction } from '../../circuit/instruction.js';
import { gatesOfOutcome } from '../../circuit/noise/channel.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { countLeaving, groupAfter, type ShotGroup } from '../shots/random.js';
import { krausOperator, splitAtMixture } from './branch-points.js';
import type { Branch, BranchPoint, NoiseBranchPoint } from './branch-points.js';

export class Trajectory {
  /** What the execution last gave: gates, of which those from `next` on are left, then what ended them. */
  private stretch: { readonly gates: readonly Action[]; readonly end: Interruption } | undefined;
  private next = 0;
  /** The execution's position where that stretch began. */
  private stretchStart = 0;
  /** The gates of the outcome that was last taken. */
  private owed: readonly (Gate | KrausOperator)[] = [];
  /** Whether Kraus operators have left the state shorter than 1. */
  isShort = false;

  constructor(
    readonly execution: Execution,
    public group: ShotGroup,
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
    return Object.assign(new Trajectory(execution, this.group, this.stored), this, {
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
      if (!this.stored.isUsed(gate.qubits[0])) continue;
      const end = this.draw(gate, gates);
      if (end) return { gates, end };
    }
    [this.stretch, this.next] = [undefined, 0];
    return { gates, end: stretch.end };
  }

  /** Goes on from a branch point as the shots of one of its branches. */
  take(point: BranchPoint, { outcome, weight, group }: Branch): void {
    this.group = group;
    if (point.kind !== 'noise') return this.execution.resolve(outcome === 0 ? 0 : 1);
    const { channel, qubits: targets } = point.noise;
    if (channel.kind === 'mixture') {
      this.owed = gatesOfOutcome(channel, outcome, targets);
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
    let outcome = 0;
    if (channel.chance > 0) {
      this.onNoise?.(noise);
      const { shots } = this.group;
      const unusual = countLeaving(this.group, channel.chance);
      const common =
        unusual === shots && channel.kind === 'mixture'
          ? splitAtMixture(channel, unusual, this.group).find(({ group }) => group.shots === shots)
          : undefined;
      if (unusual > 0 && !common) return { kind: 'noise', qubit: targets[0], noise, unusual };
      [this.group, outcome] = [
        common?.group ?? groupAfter(this.group, 0, shots),
        common?.outcome ?? 0,
      ];
    }
    if (channel.kind === 'mixture') {
      for (const gate of gatesOfOutcome(channel, outcome, targets)) gates.push(gate);
    } else {
      // The length is restored later. It cannot underflow: its square is at least the chance of getting here.
      gates.push(krausOperator(channel.operators[0], targets));
      this.isShort = true;
    }
    return undefined;
  }
}
