// One shot's classical side: which gates run, and when an outcome must be known.

import { plural } from '../../wording.js';
import type { CircuitData } from '../circuit-data.js';
import { withAngles } from '../computed-gate.js';
import type { Gate } from '../gates.js';
import { countBits, forEachInstruction, isMeasurement, placeOf } from '../instruction.js';
import type {
  AnyMeasurement,
  Assignment,
  ChannelInstruction,
  ComputedChannel,
  ComputedGate,
  Instruction,
  Loop,
  Readout,
  Register,
  Snapshot,
} from '../instruction.js';
import { missingValue } from '../parameters/binding.js';
import { errorAt, limitErrorAt } from '../site.js';
import { evaluate, leavesOf, type Expression, type Leaf, type Variable } from './expression.js';
import { inRunningOrder } from './mid-circuit.js';
import { isTrue, type Scalar } from './operators.js';
import { ShotMemory, isSingle } from './shot-memory.js';
import { bitAt, formatOutput, wordsFor } from './shot-record.js';
import type { RecordTemplate, ShotRecord } from './shot-record.js';

/** The most turns that one shot may take, over all the loops that are left in its circuit. */
const MAX_SHOT_TURNS = 20_000;

/** After this many instructions, `advance` pauses at the next turn of a loop. */
const PAUSE_AFTER = 65_536;

/** What a shot does to the state between two interruptions. */
export type Action = Gate | ChannelInstruction;

/** A shot is at a snapshot, whose label it has passed so many times before. */
export interface SnapshotVisit {
  readonly kind: 'snapshot';
  readonly snapshot: Snapshot;
  readonly earlier: number;
}

/** Why `advance` returned. One with a qubit must be answered by `resolve`. */
export type Interruption =
  | { readonly kind: 'measure' | 'reset'; readonly qubit: number; readonly isRead?: boolean }
  | { readonly kind: 'readout'; readonly qubit: number; readonly probability: number }
  | SnapshotVisit
  | { readonly kind: 'pause' }
  | { readonly kind: 'end' };

/** Gives the parameters of a circuit that is not bound, and sees what is worked out from them. */
export interface Tracer {
  readonly values: ReadonlyMap<string, Scalar>;
  /** One that goes on by itself from the same variables. */
  clone(): Tracer;
  /** Called while the variable still has its old value. */
  assigning(variable: number, value: Expression, evaluate: (part: Expression) => Scalar): void;
  computed(
    action: Action,
    values: readonly Expression[],
    evaluate: (part: Expression) => Scalar,
  ): void;
}

// What is known of a qubit. After 0 or 1 is seen, it has that value until a gate targets it.
const UNKNOWN = 0;
const DEFERRED = 1;
const SEEN_ZERO = 2;
const SEEN_ONE = 3;

interface BlockCursor {
  readonly instructions: readonly Instruction[];
  position: number;
  /** Whether it is a loop's body. The frame below it then stays on the loop. */
  readonly isTurn: boolean;
}

/**
 * Walks a circuit for one shot, and assumes nothing about the state that it starts from. Final
 * measurements are deferred, and never interrupt the walk. Every other one does.
 */
export class Execution {
  readonly samplesAllQubits: boolean;
  private readonly circuit: CircuitData;
  private readonly frames: BlockCursor[];
  private readonly memory: ShotMemory;
  private readonly qubits: Uint8Array;
  private turns: number;
  /** How often it has passed each snapshot's label. */
  private visits: Map<string, number> | undefined;
  private asked: Interruption | undefined;
  /** What `resolve` has said about the next instruction: its outcome, and then whether that is misread. */
  private answers: readonly (0 | 1)[] = [];

  /** Starts a circuit whose parameters are bound, or copies an execution. */
  constructor(
    from: CircuitData | Execution,
    private readonly tracer?: Tracer,
  ) {
    if (from instanceof Execution) {
      this.samplesAllQubits = from.samplesAllQubits;
      this.circuit = from.circuit;
      this.frames = from.frames.map((frame) => ({ ...frame }));
      this.memory = from.memory.clone();
      this.qubits = from.qubits.slice();
      this.turns = from.turns;
      this.visits = from.visits && new Map(from.visits);
      this.asked = from.asked;
      this.answers = from.answers;
      return;
    }
    const unbound = from.parameters.at(0);
    if (unbound && !tracer) throw missingValue(unbound);
    this.samplesAllQubits = samplesAllQubits(from);
    this.circuit = from;
    this.frames = [{ instructions: inRunningOrder(from.instructions), position: 0, isTurn: false }];
    this.memory = new ShotMemory(countBits(from.registers));
    this.qubits = new Uint8Array(from.qubits);
    this.turns = 0;
  }

  /** The share of the circuit's own instructions that is behind it. A loop counts as one. */
  get position(): number {
    const outermost = this.frames.at(0);
    return outermost ? outermost.position / Math.max(outermost.instructions.length, 1) : 1;
  }

  /** An independent copy, which may be made between an interruption and its `resolve`. */
  clone(): Execution {
    return new Execution(this, this.tracer?.clone());
  }

  /** The gates up to the next interruption. A mistake that the shot reaches is thrown with its place. */
  advance(): { gates: Action[]; end: Interruption } {
    const gates: Action[] = [];
    return { gates, end: (this.asked = this.walk(gates)) };
  }

  /**
   * Gives what the last interruption's qubit was seen to be, or for a readout, 1 if it was misread. A
   * reset's X comes with the next gates.
   */
  resolve(outcome: 0 | 1): void {
    if (!this.asked || !('qubit' in this.asked)) throw new Error('no outcome was asked for');
    const { kind, qubit } = this.asked;
    this.answers = [...this.answers, outcome];
    if (kind !== 'readout') {
      this.qubits[qubit] = SEEN_ZERO + outcome;
      this.memory.settle(qubit, outcome);
    }
    this.asked = undefined;
  }

  /** After the end: the qubits whose measurements are still deferred, in rising order. */
  get finalQubits(): readonly number[] {
    return [...this.qubits.keys()].filter((qubit) => this.qubits[qubit] === DEFERRED);
  }

  /**
   * After the end: how its shots are recorded. A circuit that is sampled on all its qubits has no
   * measurements to carry their readout errors, and takes those from `readouts`.
   */
  template(readouts?: ReadonlyMap<number, Readout>): RecordTemplate {
    const { qubits } = this.circuit;
    const template = this.memory.template(this.openVariables(), this.firstVariableBit);
    if (!this.samplesAllQubits) return template;
    const own = Array.from(readouts ?? [], ([qubit, readout]) => ({ ...readout, bits: [qubit] }));
    return {
      known: template.known,
      open: [
        ...Array.from({ length: qubits }, (_, qubit) => ({ bit: qubit, qubit })),
        ...template.open,
      ],
      readouts: [...own, ...template.readouts],
    };
  }

  /** After the end: the text of each of the circuit's outputs, for a record of that template. */
  outputsOf(record: ShotRecord): string[] {
    const open = this.openVariables().map(({ index }) => index);
    const read = (leaf: Leaf): Scalar => {
      const at = leaf.kind === 'variable' ? open.indexOf(leaf.index) : -1;
      return at < 0 ? this.evaluate(leaf) : BigInt(bitAt(record, this.firstVariableBit + at));
    };
    return this.circuit.outputs.map((output) =>
      formatOutput(
        output,
        output.parts.map((part) => evaluate(part, read)),
      ),
    );
  }

  /** In a record, the variables start at the first word that the key does not use. */
  private get firstVariableBit(): number {
    const { qubits, registers } = this.circuit;
    return 32 * wordsFor(Math.max(countBits(registers), this.samplesAllQubits ? qubits : 0));
  }

  /** The variables of the outputs that hold a final measurement. */
  private openVariables(): Variable[] {
    return this.circuit.outputs
      .flatMap(({ parts }) => parts.flatMap(leavesOf))
      .filter((leaf): leaf is Variable => leaf.kind === 'variable' && this.memory.isOpen(leaf));
  }

  /** An instruction that needs an outcome changes nothing, and is taken again after `resolve`. */
  private walk(gates: Action[]): Interruption {
    for (let steps = 0; this.frames.length > 0; steps++) {
      const frame = this.frames[this.frames.length - 1];
      if (frame.position === frame.instructions.length) {
        this.frames.pop();
        continue;
      }
      const instruction = frame.instructions[frame.position];
      switch (instruction.kind) {
        case 'gate':
        case 'computed-gate': {
          gates.push(instruction.kind === 'gate' ? instruction : this.compute(instruction));
          for (const target of instruction.targets) this.qubits[target] = UNKNOWN;
          break;
        }
        case 'channel':
        case 'computed-channel': {
          gates.push(
            instruction.kind === 'channel' ? instruction : this.computeChannel(instruction),
          );
          for (const each of instruction.qubits) this.qubits[each] = UNKNOWN;
          break;
        }
        case 'delay':
          break;
        case 'snapshot': {
          const earlier = (this.visits ??= new Map<string, number>()).get(instruction.label) ?? 0;
          this.visits.set(instruction.label, earlier + 1);
          frame.position++;
          return { kind: 'snapshot', snapshot: instruction, earlier };
        }
        case 'measure':
        case 'measure-variable': {
          const question = this.measure(instruction);
          if (question) return question;
          break;
        }
        case 'reset': {
          const { qubit } = instruction;
          if (this.answers.length === 0) return { kind: 'reset', qubit };
          this.answers = [];
          if (this.qubits[qubit] === SEEN_ONE) {
            gates.push({ kind: 'gate', name: 'x', params: [], targets: [qubit], controls: [] });
          }
          this.qubits[qubit] = SEEN_ZERO;
          break;
        }
        case 'assign':
          this.assign(instruction);
          break;
        case 'if': {
          const holds = isTrue(this.evaluate(instruction.condition));
          const instructions = holds ? instruction.body : instruction.otherwise;
          this.frames.push({ instructions, position: 0, isTurn: false });
          break;
        }
        case 'while':
          if (steps >= PAUSE_AFTER) return { kind: 'pause' };
          if (!isTrue(this.evaluate(instruction.condition))) break;
          this.startTurn(instruction);
          continue;
        case 'break':
        case 'continue':
          this.frames.length = this.frames.findLastIndex(({ isTurn }) => isTurn);
          if (instruction.kind === 'break') this.frames[this.frames.length - 1].position++;
          continue;
        case 'fail':
          throw errorAt(instruction.site, instruction.problem);
      }
      frame.position++;
    }
    return { kind: 'end' };
  }

  private compute(gate: ComputedGate): Gate {
    const angles = gate.params.map((param) => this.evaluate(param));
    const plain = withAngles(gate, angles);
    this.tracer?.computed(plain, gate.params, (part) => this.evaluate(part));
    return plain;
  }

  private computeChannel({ qubits, seconds, channelFor, generator }: ComputedChannel): Action {
    const channel = channelFor(Number(this.evaluate(seconds)));
    const plain: Action = { kind: 'channel', channel, qubits, generator };
    this.tracer?.computed(plain, [seconds], (part) => this.evaluate(part));
    return plain;
  }

  /** Gives what it needs to know first, if anything. */
  private measure(measurement: AnyMeasurement): Interruption | undefined {
    const { qubit, readout, isMidCircuit, isRead, isJoint } = measurement;
    // A joint readout error is drawn on the qubits' values, so even one that is known has to wait.
    const isSeen = this.qubits[qubit] >= SEEN_ZERO && !isJoint;
    const isOne = this.qubits[qubit] === SEEN_ONE;
    if (isMidCircuit && this.answers.length === 0) return { kind: 'measure', qubit, isRead };
    if (isRead && readout && this.answers.length === 1) {
      return { kind: 'readout', qubit, probability: isOne ? readout.oneToZero : readout.zeroToOne };
    }
    const place = placeOf(measurement);
    this.memory.write(place, isOne === (this.answers[1] === 1) ? 0n : 1n);
    this.memory.defer(
      place,
      isSeen ? undefined : qubit,
      readout && !isRead ? { ...readout } : undefined,
    );
    if (!isSeen) this.qubits[qubit] = DEFERRED;
    this.answers = [];
    return undefined;
  }

  /** A copy of an outcome waits with it, so a subroutine may return a final measurement. */
  private assign({ target, value }: Assignment): void {
    if (target.kind === 'variable') {
      this.tracer?.assigning(target.index, value, (part) => this.evaluate(part));
    }
    if (isSingle(target) && isSingle(value)) this.memory.copy(target, value);
    else this.memory.write(target, this.evaluate(value));
  }

  private startTurn({ body, site }: Loop): void {
    if (++this.turns > MAX_SHOT_TURNS) {
      throw limitErrorAt(
        site,
        `this loop does not end; the limit is ${plural(MAX_SHOT_TURNS, 'loop turn')} in a shot`,
      );
    }
    this.frames.push({ instructions: body, position: 0, isTurn: true });
  }

  private evaluate(expression: Expression): Scalar {
    return evaluate(expression, (leaf) => {
      if (leaf.kind !== 'parameter') return this.memory.read(leaf);
      if (!this.tracer) throw missingValue(leaf);
      return this.tracer.values.get(leaf.name)!;
    });
  }
}

/** The registers that the keys of a circuit's counts show. */
export function keyRegisters(circuit: CircuitData): readonly Register[] {
  return samplesAllQubits(circuit) ? [{ name: 'qubits', size: circuit.qubits }] : circuit.registers;
}

/** Whether keys are of all the qubits, because the circuit gives its bits no values. */
export function samplesAllQubits(circuit: CircuitData): boolean {
  if (circuit.registers.length === 0) return true;
  let writesBits = false;
  forEachInstruction(circuit.instructions, (step) => {
    if (step.kind === 'assign') writesBits ||= step.target.kind === 'bits';
    else writesBits ||= isMeasurement(step);
  });
  return !writesBits;
}
