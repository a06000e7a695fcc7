// Remembers schedules, so that a circuit that comes again with other angles is only bound again.

import type { Layout } from './layout.js';
import type { Operation } from './operation.js';
import type { Step } from './steps.js';

/** The most operations whose schedules are kept. Later ones are planned each time. */
const MOST_OPERATIONS = 2 ** 17;

interface Schedule {
  readonly signature: readonly number[];
  readonly operations: readonly Operation[];
  readonly steps: readonly Step[];
  /** The layout that the steps leave. */
  readonly positionOf: readonly number[];
  readonly asleep: number;
}

/**
 * For one state. A schedule is used again only for operations of exactly the same kinds on the same
 * wires, so an angle that happens to simplify the circuit just has it planned afresh.
 */
export class Schedules {
  private readonly byHash = new Map<number, Schedule>();
  private kept = 0;

  *stepsFor(operations: Operation[], layout: Layout, plan: () => Iterable<Step>): Generator<Step> {
    const signature = signatureOf(operations, layout);
    const hash = signature.reduce(
      (sum, part) => Math.imul(sum ^ part ^ (sum >>> 15), 0x2c1b3c6d),
      1,
    );
    const known = this.byHash.get(hash);
    if (
      known?.signature.length === signature.length &&
      known.signature.every((part, at) => part === signature[at])
    ) {
      layout.positionOf = [...known.positionOf];
      layout.asleep = known.asleep;
      const replacements = new Map(known.operations.map((op, at) => [op, operations[at]]));
      for (const step of known.steps) yield rebound(step, (op) => replacements.get(op) ?? op);
      return;
    }
    const steps: Step[] = [];
    for (const step of plan()) {
      steps.push(step);
      yield step;
    }
    if (this.kept + operations.length > MOST_OPERATIONS) return;
    this.kept += operations.length;
    this.byHash.set(hash, {
      signature,
      operations,
      steps,
      positionOf: [...layout.positionOf],
      asleep: layout.asleep,
    });
  }
}

/** All that scheduling looks at. */
function signatureOf(operations: readonly Operation[], layout: Layout): number[] {
  const signature = [...layout.positionOf, layout.asleep];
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
