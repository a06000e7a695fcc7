// An optimiser asks for the same short run again and again: with other `params`, or with a circuit
// that it has built anew with other angles. Planning such a run takes longer than simulating it, so
// the plans of a few that came twice are kept. A kept plan gives the very program that planning would.

import { inRunningOrder } from '../../circuit/classical/mid-circuit.js';
import type { Gate } from '../../circuit/gates.js';
import type { Instruction } from '../../circuit/instruction.js';
import { rowsOfPoints } from '../../circuit/parameters/points.js';
import { structuralExpressions } from '../../circuit/parameters/structure.js';
import { restUnlessStopped } from '../../control/cancellation.js';
import { InlineCrew, type BatchChoice } from '../../devices/crew.js';
import type { BatchPlacement } from '../../placement/choose-for-batch.js';
import {
  chooseInstructionSet,
  engineFor,
  type Engine,
  type NativeProgram,
} from '../../platform/index.js';
import { MAX_BATCH_QUBITS } from '../qubits-to-store.js';
import { readsState, type RunRequest } from '../request.js';
import { ResultTable } from '../result-table.js';
import { Collector, collectJob } from './collector.js';
import { isCliffordAngle } from './encode/clifford.js';
import { encode } from './encode/encode.js';
import { foldLadders } from './encode/ladders.js';
import { Unsupported, type AngleUse } from './encode/statements.js';
import type { Piece } from './jobs.js';
import { areAlike, areStepsAlike, copyStep, fingerprintOf, type PlainStep } from './likeness.js';
import type { Program, ProgramCache } from './programs.js';
import type { Workload } from './workload.js';

const MAX_KEPT = 8;
const MAX_INSTRUCTIONS = 2 ** 14;

export class KeptPlans {
  /** The latest first, in both. */
  private plans: KeptPlan[] = [];
  private seenOnce: { readonly fingerprint: number; readonly request: RunRequest }[] = [];

  constructor(private readonly programs: ProgramCache) {}

  /** `workload` has answered all of `request`, and was short enough for the caller's thread. */
  offer(request: RunRequest, workload: Workload, choice: BatchChoice): void {
    const { circuit, load, notices } = request;
    const isPlain =
      choice.placement.backend !== 'cuda' &&
      !choice.isOnRanks &&
      choice.notices.length + notices.length === 0 &&
      workload.histories.most === 1 &&
      !workload.request.hasIdleChance &&
      load === undefined &&
      circuit.qubits <= MAX_BATCH_QUBITS &&
      circuit.outputs.length === 0 &&
      circuit.instructions.length <= MAX_INSTRUCTIONS;
    const fingerprint = isPlain ? fingerprintOf(circuit.instructions) : undefined;
    if (fingerprint === undefined) return;
    const at = this.seenOnce.findIndex(
      (seen) => seen.fingerprint === fingerprint && areAlike(seen.request, request),
    );
    if (at < 0) return putFirst(this.seenOnce, { fingerprint, request });
    this.seenOnce.splice(at, 1);
    if (structuralExpressions(circuit).length > 0) return;
    try {
      putFirst(this.plans, new KeptPlan(request, workload, choice.placement, this.programs));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  }

  /** Nothing, if no plan fits the request or its program met a fault. */
  answer(request: RunRequest): Promise<ResultTable | undefined> | undefined {
    const at = this.plans.findIndex((plan) => plan.fits(request));
    if (at > 0) putFirst(this.plans, this.plans.splice(at, 1)[0]);
    return at < 0 ? undefined : this.plans[0].answer(request);
  }

  clear(): void {
    [this.plans, this.seenOnce] = [[], []];
  }
}

function putFirst<Item>(recent: Item[], item: Item): void {
  if (recent.unshift(item) > MAX_KEPT) recent.pop();
}

class KeptPlan {
  private readonly engine: Engine;
  private readonly steps: readonly PlainStep[];
  private readonly mayDiffer: (a: number, b: number) => boolean;
  /** The program for the angles of `steps`, and its statements as the addon takes them. */
  private readonly program: Program;
  private readonly words: Uint32Array;
  private readonly numbers: Float64Array;
  /** Each with the place of its gate among the steps. */
  private readonly uses: readonly { readonly at: number; readonly write: AngleUse['write'] }[];

  constructor(
    private readonly request: RunRequest,
    private readonly workload: Workload,
    private readonly placement: BatchPlacement,
    programs: ProgramCache,
  ) {
    this.engine = engineFor(placement.backend);
    const { circuit } = workload.request;
    const uses: AngleUse[] = [];
    const source = encode(workload, circuit, workload.isClifford, uses);
    this.program = programs.compile(source, circuit.parameters.length > 0, placement, false);
    this.words = Uint32Array.from(source.words);
    this.numbers = Float64Array.from(source.numbers);

    const steps = request.circuit.instructions as readonly PlainStep[];
    const places = new Map(steps.map((step, at) => [step, at]));
    this.steps = steps.map(copyStep);
    this.uses = uses.map(({ gate, write }) => ({ at: places.get(gate)!, write }));
    // The uses of a gate object that stands in several places cannot be told apart.
    const isRigid =
      uses.length > 0 &&
      steps.some(
        (step, at) => step.kind === 'gate' && step.params.length > 0 && places.get(step) !== at,
      );
    // Whole quarter turns may make a circuit a tableau's, or let a ladder fold further.
    const ordered = inRunningOrder(circuit.instructions);
    const mindsQuarterTurns = !readsState(request.outputs) || foldLadders(ordered) !== ordered;
    this.mayDiffer = (a, b) =>
      !isRigid && !(mindsQuarterTurns && (isCliffordAngle(a) || isCliffordAngle(b)));
  }

  fits(request: RunRequest): boolean {
    const { steps, mayDiffer } = this;
    const { instructions } = request.circuit;
    if (steps.length !== instructions.length) return false;
    for (let at = 0; at < steps.length; at++)
      if (!areStepsAlike(steps[at], instructions[at], mayDiffer)) return false;
    return (
      areAlike(this.request, request) &&
      this.engine === engineFor(request.placement.backend) &&
      this.placement.instructionSet === chooseInstructionSet(request.placement.backend)
    );
  }

  async answer(request: RunRequest): Promise<ResultTable | undefined> {
    const startedAt = performance.now();
    const table = new ResultTable(request);
    const workload = { ...this.workload, request, table };
    const { points, outputs, seed, stream = 0 } = request;
    const [{ count }, { shots }] = [points, workload];
    const native = this.programFor(request.circuit.instructions);
    const crew = new InlineCrew(this.placement);
    crew.give([
      {
        program: native.handle,
        range: Float64Array.of(seed, 0, count, shots, 0, shots, 1, stream),
        values: rowsOfPoints(points, 0, count),
        weights: outputs.weights,
      },
    ]);
    const done = await crew.take();
    const piece: Piece = {
      workload,
      program: { native, source: this.program.source },
      first: 0,
      count,
      from: 0,
      to: shots,
      chunks: 1,
      seconds: 0,
      share: 1,
    };
    const collector = new Collector(workload, this.placement);
    const collectors = new Map([[workload, collector]]);
    await collectJob([piece], done, collectors, performance.now() - startedAt, rest);
    await rest();
    return collector.next === count ? table : undefined;
  }

  private programFor(instructions: readonly Instruction[]): NativeProgram {
    const { words, numbers, uses, program } = this;
    for (let use = 0; use < uses.length; use++)
      uses[use].write(instructions[uses[use].at] as Gate, numbers);
    const own = program.source.numbers;
    let same = 0;
    while (same < own.length && Object.is(own[same], numbers[same])) same++;
    return same === own.length
      ? program.native
      : this.engine.batch.compile(words, numbers, this.placement, false);
  }
}

const rest = () => restUnlessStopped(undefined);
