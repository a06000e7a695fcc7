// Follows a circuit on a density matrix, depth first. Noise and resets are steps, so only a measurement
// whose outcome is read or recorded makes branches. Each has its exact probability, and its shots.

import type { Action, Execution, SnapshotVisit } from '../../circuit/classical/execution.js';
import { between, type ProgressSink } from '../../control/progress.js';
import { LimitError } from '../../errors.js';
import type { ScheduleCache } from '../../plan/schedule/cache.js';
import { Copies, type Copy } from '../../statevec/copies.js';
import { ROUNDING_NOISE, readDiagonal } from '../../statevec/density-state.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { MAX_BRANCHES } from '../request.js';
import { countLeaving, groupAfter, type ShotGroup } from '../shots/random.js';
import { evolve } from './evolve.js';
import {
  channelStep,
  dephasingStep,
  gateStep,
  projectionStep,
  resetStep,
  type Step,
} from './steps.js';

export interface BranchOptions {
  readonly stored: StoredQubits;
  /** What takes the engine's first state to the one that the circuit starts from. */
  readonly start: readonly Step[];
  /** With none, outcomes that nothing reads make no branches. */
  readonly shots: number;
  readonly key: number;
  /** Whether branches without a shot are followed too. */
  readonly isExact: boolean;
  readonly schedules: ScheduleCache;
  readonly copyBytes?: number;
  readonly report?: ProgressSink;
  readonly onSnapshot?: (visit: SnapshotVisit, branch: Branch) => Promise<void>;
  /** Takes each gate or channel, on the circuit's qubits, with its step. */
  readonly onAction?: (action: Action, step: Step) => void;
}

export interface Branch {
  readonly execution: Execution;
  readonly probability: number;
  readonly group: ShotGroup;
}

/** A branch that waits, after so many steps of the path. */
interface Fork extends Branch {
  readonly depth: number;
  readonly copy: Copy | undefined;
  /** The first step that is its own. */
  readonly first: Step[];
}

export class BranchWalk {
  /** The steps from the engine's first state to where the walk is. */
  readonly path: Step[];
  /** How many of them the state has had. */
  private done = 0;
  private readonly forks: Fork[] = [];
  private readonly copies: Copies;
  private branches = 1;
  /** The probability of the branches that have ended. */
  private ended = 0;

  constructor(
    private readonly state: ShardedState,
    private readonly options: BranchOptions,
  ) {
    this.path = [...options.start];
    this.copies = new Copies(state, options.copyBytes);
  }

  /** Yields each branch at its end, while the devices hold its state. */
  async *follow(execution: Execution): AsyncGenerator<Branch> {
    const { shots, key } = this.options;
    this.state.reset();
    try {
      let branch: Branch | undefined = {
        execution,
        probability: 1,
        group: { shots, key, events: 0 },
      };
      for (; branch; branch = this.turnBack()) {
        const end = await this.advance(branch);
        if (end) yield end;
      }
    } finally {
      this.copies.drop();
    }
  }

  /** Gives nothing if the branch becomes too unlikely to count. */
  private async advance(start: Branch): Promise<Branch | undefined> {
    const { stored, shots, onSnapshot } = this.options;
    const { execution } = start;
    let branch: Branch | undefined = start;
    for (let position = execution.position; branch;) {
      const { gates, end } = execution.advance();
      for (const action of gates) this.add(action);
      const qubit =
        'qubit' in end && stored.isUsed(end.qubit) ? stored.positionOf(end.qubit) : undefined;
      if (
        end.kind === 'reset' ||
        (end.kind === 'measure' && (qubit === undefined || !(end.isRead || shots > 0)))
      ) {
        if (qubit !== undefined)
          this.path.push(end.kind === 'reset' ? resetStep(qubit) : dephasingStep(qubit));
        execution.resolve(0);
        continue;
      }
      const share = (of: number): number => this.ended + branch!.probability * of;
      await this.catchUp(
        between(this.options.report, share(position), share((position = execution.position))),
      );
      if (end.kind === 'end') {
        this.ended += branch.probability;
        return branch;
      }
      if (end.kind === 'snapshot') await onSnapshot?.(end, branch);
      if (end.kind === 'readout') {
        branch = await this.split(branch, end.probability);
      } else if (end.kind === 'measure') {
        const [zero, one] = await readDiagonal(this.state, [qubit!]);
        branch = await this.split(branch, one / (zero + one) || 0, qubit);
      }
    }
    return undefined;
  }

  private add(action: Action): void {
    const { stored, onAction } = this.options;
    const step =
      action.kind === 'gate'
        ? gateStep(stored.renumber([action])[0])
        : stored.isUsed(action.qubits[0]) &&
          channelStep(action.channel, stored.positionsOf(action.qubits));
    if (!step) return;
    this.path.push(step);
    onAction?.(action, step);
  }

  private async catchUp(report?: ProgressSink): Promise<void> {
    await evolve(this.state, this.path.slice(this.done), this.options.schedules, report);
    this.done = this.path.length;
  }

  /** Goes on with the less likely outcome, so that few forks are open. With a `qubit`, it is that one's value. */
  private async split(
    { execution, probability, group }: Branch,
    chanceOfOne: number,
    qubit?: number,
  ): Promise<Branch | undefined> {
    const ones = countLeaving(group, chanceOfOne);
    const least = ROUNDING_NOISE[this.state.placement.precision] / 10;
    const [own, other] = ([0, 1] as const)
      .map((value) => {
        const share = value ? chanceOfOne : 1 - chanceOfOne;
        return {
          value,
          probability: probability * share,
          group: groupAfter(group, value, value ? ones : group.shots - ones),
          first: qubit === undefined ? [] : [projectionStep(qubit, value, share)],
        };
      })
      .filter((each) => each.group.shots > 0 || (this.options.isExact && each.probability > least))
      .sort((a, b) => a.probability - b.probability);
    if (!own) return undefined;
    if (other) {
      if (this.options.isExact && ++this.branches > MAX_BRANCHES) throw tooManyBranches();
      const waiting = execution.clone();
      waiting.resolve(other.value);
      this.forks.push({
        ...other,
        execution: waiting,
        depth: this.done,
        copy: await this.copies.keep(this.forks.length),
      });
    }
    execution.resolve(own.value);
    this.path.push(...own.first);
    return { ...own, execution };
  }

  /** Returns to the latest fork, by its copy or else by a replay from the nearest. */
  private turnBack(): Branch | undefined {
    const base = this.forks.findLast(({ copy }) => copy);
    const fork = this.forks.pop();
    if (!fork) return undefined;
    if (base?.copy) this.copies.restore(base.copy);
    else this.state.reset();
    this.done = base?.depth ?? 0;
    this.path.length = fork.depth;
    this.path.push(...fork.first);
    return fork;
  }
}

function tooManyBranches(): LimitError {
  return new LimitError(
    `the outcomes that this circuit reads make more than ${MAX_BRANCHES} branches, which is the limit for an exact output.\n` +
      "  Ask for shots or an expectation value, with `method: 'trajectories'`.",
  );
}
