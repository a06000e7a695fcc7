// Runs all the shots of a circuit on one state, by a depth-first walk over their histories.
//
// Shots stay together until a stop gives them different outcomes: a fork. The outcome with the
// fewest shots goes first and the fork is forgotten when its last one starts, so each open fork has
// at most half the shots of the one before, and at most log2(shots) are open at once. To return to
// a fork, the walk restores a copy of the state, or replays the outcomes that led there.

import type { Execution } from '../circuit/execution.js';
import type { PlanOptions } from '../plan/plan.js';
import type { ChannelInstruction } from '../circuit/instruction.js';
import type { Copies, Copy } from './copies.js';
import type { Engine } from './engine.js';
import { firstKey, type HistoryKey } from './history.js';
import { between, type Report } from './progress.js';
import {
  applyOutcome,
  branchesOf,
  restoreLength,
  type Branch,
  type Chance,
  type ChanceStop,
} from './stops.js';
import type { StoredQubits } from './stored-qubits.js';
import { Trajectory } from './trajectory.js';

/** Gates are renumbered this many at a time, so that a long circuit is never in memory twice. */
const BATCH_GATES = 65_536;

export interface BranchingOptions {
  readonly stored: StoredQubits;
  readonly shots: number;
  readonly seed: number;
  /** Takes how far the shots have come through the circuit, on average. */
  readonly report?: Report;
  /** The room for copies of the state. By default it follows from the free memory. */
  readonly copyBytes?: number;
  /** How the gates are planned. */
  readonly planning?: PlanOptions;
  /** Called wherever there are several possible outcomes, whether or not the shots part. */
  readonly onChance?: (chance: Chance) => void;
}

/** The end of one history. The engine holds its state until the walk goes on. */
export interface Ending {
  readonly execution: Execution;
  readonly shots: number;
  /** What to sample the final measurements with. */
  readonly sampleKey: readonly number[];
  readonly key: HistoryKey;
}

interface Fork {
  /** How many stops came before it. */
  readonly depth: number;
  readonly stop: ChanceStop;
  /** At the stop, before its outcome is known. */
  readonly trajectory: Trajectory;
  readonly copy: Copy | undefined;
  /** The one to take next is last. */
  readonly waiting: Branch[];
}

/**
 * Yields each history that some shot has, once. With more than one shot the engine must hold
 * |0...0>, since a replay starts there. `start` is left as it is.
 */
export function histories(
  engine: Engine,
  start: Execution,
  options: BranchingOptions,
): AsyncGenerator<Ending> {
  return new Walk(engine, start, options).endings();
}

class Walk {
  /** The branch taken at each stop so far. */
  readonly #path: Branch[] = [];
  readonly #forks: Fork[] = [];
  readonly #copies: Copies;
  readonly #start: Trajectory;
  #trajectory: Trajectory;
  /** The sum, over all shots, of the share of the circuit that is behind each. */
  #distance = 0;

  constructor(
    private readonly engine: Engine,
    start: Execution,
    private readonly options: BranchingOptions,
  ) {
    this.#copies = engine.newCopies(options.copyBytes);
    const { shots, seed, onChance } = options;
    const onNoise = ({ qubits }: ChannelInstruction) =>
      onChance?.({ kind: 'noise', qubit: qubits[0] });
    this.#start = new Trajectory(start, shots, firstKey(seed), options.stored, onNoise);
    this.#trajectory = this.#start.clone();
  }

  async *endings(): AsyncGenerator<Ending> {
    try {
      do {
        for (let stop = await this.#advance(); stop; stop = await this.#advance()) {
          await this.#decide(stop);
        }
        const { execution, shots, key, isShort } = this.#trajectory;
        if (isShort) await restoreLength(this.engine);
        const sampleKey = this.#path.length === 0 ? [this.options.seed] : key;
        yield { execution, shots, sampleKey, key };
      } while (await this.#turnBack());
    } finally {
      this.#copies.drop();
    }
  }

  /** Runs the gates up to the next stop, or to the end. A replay gains no ground. */
  async #advance(isReplay = false): Promise<ChanceStop | undefined> {
    const { stored, planning, shots } = this.options;
    const trajectory = this.#trajectory;
    for (;;) {
      const [distance, from] = [this.#distance, trajectory.position];
      const { gates, stop } = trajectory.advance();
      if (!isReplay) this.#distance += trajectory.shots * (trajectory.position - from);
      const report = between(this.options.report, distance / shots, this.#distance / shots);
      for (let first = 0; first < gates.length; first += BATCH_GATES) {
        const end = Math.min(first + BATCH_GATES, gates.length);
        const part = between(report, first / gates.length, end / gates.length);
        await this.engine.apply(stored.renumber(gates.slice(first, end)), planning, part);
      }
      report?.(1);
      await this.engine.brake.rest();
      if (stop.kind !== 'pause') return stop.kind === 'end' ? undefined : stop;
    }
  }

  /** Shares the shots out among a stop's outcomes, and goes on with the fewest. */
  async #decide(stop: ChanceStop): Promise<void> {
    const branches = await branchesOf(this.engine, this.options.stored, stop, this.#trajectory);
    if (branches.filter(({ weight }) => weight > 0).length > 1) this.options.onChance?.(stop);
    const waiting = branches.filter(({ shots }) => shots > 0).sort((a, b) => b.shots - a.shots);
    const first = waiting.pop()!;
    if (waiting.length > 0) {
      this.#forks.push({
        depth: this.#path.length,
        stop,
        trajectory: this.#trajectory.clone(),
        copy: await this.#copies.save(this.#forks.length),
        waiting,
      });
    }
    await this.#take(stop, first);
  }

  /** Starts on the next branch of the latest fork, if there is one. */
  async #turnBack(): Promise<boolean> {
    const fork = this.#forks.at(-1);
    if (fork === undefined) return false;
    await this.#returnTo(fork);
    this.#path.length = fork.depth;
    const branch = fork.waiting.pop()!;
    if (fork.waiting.length === 0) this.#forks.pop();
    await this.#take(fork.stop, branch);
    return true;
  }

  /** A replay makes the same calls on the same layout, so it gives what a copy would have held. */
  async #returnTo({ depth }: Fork): Promise<void> {
    const base = this.#forks.findLast(({ copy }) => copy !== undefined);
    if (base?.copy) this.#copies.restore(base.copy);
    else await this.engine.reset();
    this.#trajectory = (base?.trajectory ?? this.#start).clone();
    let stop = base?.stop ?? (await this.#advance(true));
    for (const branch of this.#path.slice(base?.depth ?? 0, depth)) {
      await this.#follow(stop!, branch);
      stop = await this.#advance(true);
    }
  }

  #take(stop: ChanceStop, branch: Branch): Promise<void> {
    this.#path.push(branch);
    return this.#follow(stop, branch);
  }

  #follow(stop: ChanceStop, branch: Branch): Promise<void> {
    this.#trajectory.take(stop, branch);
    return applyOutcome(this.engine, this.options.stored, stop, branch);
  }
}
