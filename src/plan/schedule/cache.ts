// Remembers schedules, so that a circuit that comes again with other angles is only bound again.

import type { Layout } from '../layout.js';
import type { Operation } from '../operation.js';
import type { Target } from '../target.js';
import { schedule } from './schedule.js';
import type { Scheduling, Step } from './steps.js';

/** The size of all the schedules that are kept, in operations. The oldest go first. */
const MAX_SIZE = 2 ** 16;

interface CachedSchedule {
  readonly signature: readonly number[];
  readonly operations: readonly Operation[];
  readonly size: number;
  readonly steps: readonly Step[];
  readonly after: Pick<Layout, 'positionOf' | 'asleep'>;
}

/**
 * A schedule is used again only for operations of exactly the same kinds on the same wires, so an
 * angle that happens to simplify the circuit just has it planned afresh.
 */
export class ScheduleCache {
  private readonly byHash = new Map<number, CachedSchedule>();
  private size = 0;

  *schedule(operations: Operation[], layout: Layout, target: Target): Scheduling {
    const signature = signatureOf(operations, layout, target);
    const hash = signature.reduce(
      (sum, part) => Math.imul(sum ^ part ^ (sum >>> 15), 0x2c1b3c6d),
      1,
    );
    const known = this.byHash.get(hash);
    if (
      known?.signature.length === signature.length &&
      known.signature.every((part, at) => part === signature[at])
    ) {
      const replacements = new Map(known.operations.map((op, at) => [op, operations[at]]));
      for (const step of known.steps) yield rebound(step, (op) => replacements.get(op) ?? op);
      return layout.with(known.after);
    }
    const steps: Step[] = [];
    const scheduling = schedule(operations, layout, target);
    let next = scheduling.next();
    for (; !next.done; next = scheduling.next()) yield (steps[steps.length] = next.value);
    const { positionOf, asleep } = next.value;
    const size = operations.reduce((sum, { matrix }) => sum + 1 + (matrix.length >> 5), 64);
    this.keep(hash, { signature, operations, size, steps, after: { positionOf, asleep } });
    return next.value;
  }

  private keep(hash: number, entry: CachedSchedule): void {
    this.size += entry.size - (this.byHash.get(hash)?.size ?? 0);
    this.byHash.set(hash, entry);
    for (const [oldest, { size }] of this.byHash) {
      if (this.size <= MAX_SIZE) break;
      this.byHash.delete(oldest);
      this.size -= size;
    }
  }
}

/** All that scheduling looks at. */
function signatureOf(operations: readonly Operation[], layout: Layout, target: Target): number[] {
  const { costs, links, ...shape } = target;
  const signature = [layout.qubits, layout.globalBits, layout.asleep, ...layout.positionOf];
  signature.push(
    +layout.isPaged,
    ...Object.values<unknown>({ ...links })
      .flat()
      .map(Number),
    -1,
  );
  signature.push(...Object.values(shape), ...Object.values<number>({ ...costs }));
  for (const { kind, reads, ones, targets } of operations) {
    signature.push(kind, reads, ones, targets.length);
    for (const wire of targets) signature.push(wire);
  }
  return signature;
}

function rebound(step: Step, replace: (op: Operation) => Operation): Step {
  switch (step.kind) {
    case 'wait':
      return { ...step, operations: step.operations.map(replace) };
    case 'wide':
      return { ...step, operation: replace(step.operation) };
    case 'pass': {
      const rounds = step.rounds.map((round) => ({
        ...round,
        folded: round.folded.map(replace),
        operations: round.operations.map(replace),
      }));
      return { ...step, rounds };
    }
    default:
      return step;
  }
}
