// Runs all the shots of a circuit on one state, by a depth-first walk over their histories.
//
// Shots stay together until a branch point gives them different outcomes: a fork. The outcome with the
// fewest shots goes first and the fork is forgotten when its last one starts, so each open fork has
// at most half the shots of the one before, and at most log2(shots) are open at once. To return to
// a fork, the walk restores a copy of the state, or replays the outcomes that led there.

import type { Execution, SnapshotVisit } from '../../circuit/classical/execution.js';
import type { ChannelInstruction } from '../../circuit/instruction.js';
import { between, type ProgressSink } from '../../control/progress.js';
import type { PlanOptions } from '../../plan/planner.js';
import { Copies, type Copy } from '../../statevec/copies.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { History } from '../shots/counter.js';
import { applyOutcome, branchesOf, restoreLength } from './branch-points.js';
import type { Branch, BranchCause, BranchPoint } from './branch-points.js';
import { Trajectory } from './trajectory.js';

/** Gates are renumbered this many at a time, so that a long circuit is never in memory twice. */
const GATES_AT_ONCE = 65_536;

export interface HistoryOptions {
  readonly stored: StoredQubits;
  readonly shots: number;
  readonly seed: number;
  /** Returns the state to the start of the circuit, for a replay. One shot needs none. */
  readonly restart?: () => Promise<void>;
  /** Takes how far the shots have come through the circuit, on average. */
  readonly report?: ProgressSink;
  /** The room for copies of the state. By default it follows from the free memory. */
  readonly copyBytes?: number;
  /** How the gates are planned. */
  readonly planning?: PlanOptions;
  /** Called wherever there are several possible outcomes, whether or not the shots part. */
  readonly onBranchPoint?: (chance: BranchCause) => void;
  /** Called once for each history that gets to a snapshot, while the devices hold its state. */
  readonly onSnapshot?: (
    visit: SnapshotVisit,
    shots: number,
    execution: Execution,
  ) => Promise<void>;
}

interface Fork {
  /** How many branch points came before it. */
  readonly depth: number;
  readonly point: BranchPoint;
  /** At the branch point, before its outcome is known. */
  readonly trajectory: Trajectory;
  readonly copy: Copy | undefined;
  /** The one to take next is last. */
  readonly waiting: Branch[];
}

/** Yields each history that some shot has, once, while the devices hold its state. `start` is left as it is. */
export function histories(
  state: ShardedState,
  start: Execution,
  options: HistoryOptions,
): AsyncGenerator<History> {
  return new Walk(state, start, options).histories();
}

class Walk {
  /** The branch taken at each branch point so far. */
  private readonly path: Branch[] = [];
  private readonly forks: Fork[] = [];
  private readonly copies: Copies;
  private readonly start: Trajectory;
  private trajectory: Trajectory;
  /** The sum, over all shots, of the share of the circuit that is behind each. */
  private distance = 0;

  constructor(
    private readonly state: ShardedState,
    start: Execution,
    private readonly options: HistoryOptions,
  ) {
    this.copies = new Copies(state, options.copyBytes);
    const { shots, seed, onBranchPoint } = options;
    const onNoise = ({ qubits }: ChannelInstruction) =>
      onBranchPoint?.({ kind: 'noise', qubit: qubits[0] });
    this.start = new Trajectory(start, { shots, key: seed, events: 0 }, options.stored, onNoise);
    this.trajectory = this.start.clone();
  }

  async *histories(): AsyncGenerator<History> {
    try {
      do {
        for (let point = await this.advance(); point; point = await this.advance()) {
          await this.decide(point);
        }
        const { execution, group, isShort } = this.trajectory;
        if (isShort) await restoreLength(this.state);
        yield { execution, shots: group.shots, key: group.key };
      } while (await this.turnBack());
    } finally {
      this.copies.drop();
    }
  }

  /** Runs the gates up to the next branch point, or to the end. A replay gains no ground. */
  private async advance(isReplay = false): Promise<BranchPoint | undefined> {
    const { stored, planning, shots } = this.options;
    const trajectory = this.trajectory;
    for (;;) {
      const [distance, from] = [this.distance, trajectory.position];
      const { gates, end: point } = trajectory.advance();
      if (!isReplay) this.distance += trajectory.group.shots * (trajectory.position - from);
      const report = between(this.options.report, distance / shots, this.distance / shots);
      for (let first = 0; first < gates.length; first += GATES_AT_ONCE) {
        const last = Math.min(first + GATES_AT_ONCE, gates.length);
        const part = between(report, first / gates.length, last / gates.length);
        await this.state.apply(stored.renumber(gates.slice(first, last)), planning, part);
      }
      report?.(1);
      await this.state.cancellation.yieldIfBusy();
      if (point.kind === 'pause') continue;
      if (point.kind !== 'snapshot') return point.kind === 'end' ? undefined : point;
      if (trajectory.isShort) await restoreLength(this.state);
      trajectory.isShort = false;
      if (!isReplay)
        await this.options.onSnapshot?.(point, trajectory.group.shots, trajectory.execution);
    }
  }

  /** Shares the shots out among a branch point's outcomes, and goes on with the fewest. */
  private async decide(point: BranchPoint): Promise<void> {
    const branches = await branchesOf(
      this.state,
      this.options.stored,
      point,
      this.trajectory.group,
    );
    if (branches.filter(({ weight }) => weight > 0).length > 1) this.options.onBranchPoint?.(point);
    const waiting = branches
      .filter(({ group }) => group.shots > 0)
      .sort((a, b) => b.group.shots - a.group.shots);
    const first = waiting.pop()!;
    if (waiting.length > 0) {
      this.forks.push({
        depth: this.path.length,
        point,
        trajectory: this.trajectory.clone(),
        copy: await this.copies.keep(this.forks.length),
        waiting,
      });
    }
    await this.take(point, first);
  }

  /** Starts on the next branch of the latest fork, if there is one. */
  private async turnBack(): Promise<boolean> {
    const fork = this.forks.at(-1);
    if (fork === undefined) return false;
    await this.returnTo(fork);
    this.path.length = fork.depth;
    const branch = fork.waiting.pop()!;
    if (fork.waiting.length === 0) this.forks.pop();
    await this.take(fork.point, branch);
    return true;
  }

  /** A replay makes the same calls on the same layout, so it gives what a copy would have held. */
  private async returnTo({ depth }: Fork): Promise<void> {
    const base = this.forks.findLast(({ copy }) => copy !== undefined);
    if (base?.copy) this.copies.restore(base.copy);
    else await this.options.restart!();
    this.trajectory = (base?.trajectory ?? this.start).clone();
    let point = base?.point ?? (await this.advance(true));
    for (const branch of this.path.slice(base?.depth ?? 0, depth)) {
      await this.follow(point!, branch);
      point = await this.advance(true);
    }
  }

  private take(point: BranchPoint, branch: Branch): Promise<void> {
    this.path.push(branch);
    return this.follow(point, branch);
  }

  private follow(point: BranchPoint, branch: Branch): Promise<void> {
    this.trajectory.take(point, branch);
    return applyOutcome(this.state, this.options.stored, point, branch);
  }
}
