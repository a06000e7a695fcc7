// One shot's classical side: which gates run, and when an outcome must be known.

import { plural } from '../wording.js';
import { declaredParameters, type Circuit } from './circuit.js';
import { withAngles } from './computed-gate.js';
import { evaluate, type Bits, type Expression, type Variable } from './expression.js';
import type { Gate } from './gate.js';
import {
  countBits,
  forEachInstruction,
  type Assignment,
  type ComputedGate,
  type Instruction,
  type Loop,
  type Measurement,
  type VariableMeasurement,
} from './instruction.js';
import { isTrue, type Scalar } from './operators.js';
import { missingValue } from './parameters.js';
import {
  OutcomeNeeded,
  ReadingNeeded,
  ShotMemory,
  type KeyReading,
  type Reading,
} from './shot-memory.js';
import { errorAt, limitErrorAt } from './site.js';

/** The most turns that one shot may take, over all the loops that are left in its circuit. */
const MAX_SHOT_TURNS = 20_000;

/** After this many instructions, `advance` pauses at the next turn of a loop. */
const PAUSE_AFTER = 65_536;

/** Why `advance` returned. One with a qubit must be answered by `resolve`. */
export type Stop =
  | { readonly kind: 'measure' | 'reset'; readonly qubit: number }
  | { readonly kind: 'readout'; readonly qubit: number; readonly probability: number }
  | { readonly kind: 'pause' }
  | { readonly kind: 'end' };

/** Gives the parameters of a circuit that is not bound, and sees what is worked out from them. */
export interface Tracer {
  readonly values: ReadonlyMap<string, Scalar>;
  /** Called while the variable still has its old value. */
  assigning(variable: number, value: Expression, evaluate: (part: Expression) => Scalar): void;
  computed(gate: Gate, angles: readonly Expression[], evaluate: (part: Expression) => Scalar): void;
}

// What is known of a qubit. After 0 or 1 is seen, it has that value until a gate targets it.
const UNKNOWN = 0;
const DEFERRED = 1;
const SEEN_ZERO = 2;
const SEEN_ONE = 3;

interface Frame {
  readonly instructions: readonly Instruction[];
  position: number;
  /** Whether it is a loop's body. The frame below it then stays on the loop. */
  readonly isTurn: boolean;
}

/**
 * Walks a circuit for one shot, and assumes nothing about the state that it starts from. A
 * measurement is deferred until its qubit is touched or its bit is read, so final ones never stop
 * the walk. Nor does one whose outcome follows from an earlier one.
 */
export class Execution {
  /** Whether keys are of all the qubits, because the circuit gives its bits no values. */
  readonly samplesAllQubits: boolean;
  readonly #circuit: Circuit;
  readonly #frames: Frame[];
  readonly #memory: ShotMemory;
  readonly #qubits: Uint8Array;
  #turns: number;
  #asked: number | Reading | undefined;
  #keyOf: ((bitOf: (qubit: number) => 0 | 1) => string) | undefined;

  /** Starts a circuit whose parameters are bound, or copies an execution. */
  constructor(
    from: Circuit | Execution,
    private readonly tracer?: Tracer,
  ) {
    if (from instanceof Execution) {
      this.samplesAllQubits = from.samplesAllQubits;
      this.#circuit = from.#circuit;
      this.#frames = from.#frames.map((frame) => ({ ...frame }));
      this.#memory = from.#memory.clone();
      this.#qubits = from.#qubits.slice();
      this.#turns = from.#turns;
      this.#asked = from.#asked;
      return;
    }
    const unbound = declaredParameters(from).at(0);
    if (unbound && !tracer) throw missingValue(unbound);
    this.samplesAllQubits = from.registers.length === 0 || !measuresOrAssigns(from);
    this.#circuit = from;
    this.#frames = [{ instructions: from.instructions, position: 0, isTurn: false }];
    this.#memory = new ShotMemory(countBits(from.registers));
    this.#qubits = new Uint8Array(from.qubits);
    this.#turns = 0;
  }

  /** The share of the circuit's own instructions that is behind it. A loop counts as one. */
  get position(): number {
    const outermost = this.#frames.at(0);
    return outermost ? outermost.position / Math.max(outermost.instructions.length, 1) : 1;
  }

  /** An independent copy, which may be made between a stop and its `resolve`. */
  clone(): Execution {
    return new Execution(this);
  }

  /** The gates up to the next stop. A mistake that the shot reaches is thrown with its place. */
  advance(): { gates: Gate[]; stop: Stop } {
    const gates: Gate[] = [];
    let stop: Stop;
    try {
      stop = this.#walk(gates);
    } catch (error) {
      if (error instanceof ReadingNeeded) {
        const { reading, probability } = error;
        this.#asked = reading;
        return { gates, stop: { kind: 'readout', qubit: reading.qubit, probability } };
      }
      if (!(error instanceof OutcomeNeeded)) throw error;
      stop = { kind: 'measure', qubit: error.qubit };
    }
    this.#asked = 'qubit' in stop ? stop.qubit : undefined;
    return { gates, stop };
  }

  /**
   * Gives what the last stop's qubit was seen to be, or for a readout, 1 if it was misread. A
   * reset's X comes with the next gates.
   */
  resolve(outcome: 0 | 1): void {
    if (this.#asked === undefined) throw new Error('no outcome was asked for');
    if (typeof this.#asked === 'number') {
      this.#qubits[this.#asked] = SEEN_ZERO + outcome;
      this.#memory.settle(this.#asked, outcome);
    } else {
      this.#memory.settleReading(this.#asked, outcome === 1);
    }
    this.#asked = undefined;
  }

  /** After the end: the qubits whose measurements are still deferred, in rising order. */
  get finalQubits(): readonly number[] {
    return [...this.#qubits.keys()].filter((qubit) => this.#qubits[qubit] === DEFERRED);
  }

  /** After the end: the readout errors that nothing has depended on, which `keyOf` leaves out. */
  get finalReadings(): readonly KeyReading[] {
    return this.#memory.keyReadings(this.#circuit.registers);
  }

  /**
   * After the end: the key in the counts, as Qiskit writes it. `bitOf` is asked about final qubits
   * only, unless `samplesAllQubits`.
   */
  keyOf(bitOf: (qubit: number) => 0 | 1): string {
    this.#keyOf ??= this.samplesAllQubits
      ? keysOfAllQubits(this.#circuit.qubits)
      : this.#memory.keys(this.#circuit.registers);
    return this.#keyOf(bitOf);
  }

  /** An instruction that needs an outcome changes nothing, and is taken again after `resolve`. */
  #walk(gates: Gate[]): Stop {
    for (let steps = 0; this.#frames.length > 0; steps++) {
      const frame = this.#frames[this.#frames.length - 1];
      if (frame.position === frame.instructions.length) {
        this.#frames.pop();
        continue;
      }
      const instruction = frame.instructions[frame.position];
      switch (instruction.kind) {
        case 'gate':
        case 'computed-gate': {
          const qubit = this.#findDeferred(instruction);
          if (qubit !== undefined) return { kind: 'measure', qubit };
          gates.push(instruction.kind === 'gate' ? instruction : this.#compute(instruction));
          for (const target of instruction.targets) this.#qubits[target] = UNKNOWN;
          break;
        }
        case 'measure':
          this.#measure(instruction, { kind: 'bits', first: instruction.bit, size: 1 });
          break;
        case 'measure-variable':
          this.#measure(instruction, { kind: 'variable', index: instruction.variable });
          break;
        case 'reset': {
          const { qubit } = instruction;
          if (this.#qubits[qubit] < SEEN_ZERO) return { kind: 'reset', qubit };
          if (this.#qubits[qubit] === SEEN_ONE) {
            gates.push({ kind: 'gate', name: 'x', params: [], targets: [qubit], controls: [] });
          }
          this.#qubits[qubit] = SEEN_ZERO;
          break;
        }
        case 'assign':
          this.#assign(instruction);
          break;
        case 'if': {
          const holds = isTrue(this.#evaluate(instruction.condition));
          const instructions = holds ? instruction.body : instruction.otherwise;
          this.#frames.push({ instructions, position: 0, isTurn: false });
          break;
        }
        case 'while':
          if (steps >= PAUSE_AFTER) return { kind: 'pause' };
          if (!isTrue(this.#evaluate(instruction.condition))) break;
          this.#startTurn(instruction);
          continue;
        case 'break':
        case 'continue':
          this.#frames.length = this.#frames.findLastIndex(({ isTurn }) => isTurn);
          if (instruction.kind === 'break') this.#frames[this.#frames.length - 1].position++;
          continue;
        case 'fail':
          throw errorAt(instruction.site, instruction.problem);
      }
      frame.position++;
    }
    return { kind: 'end' };
  }

  #findDeferred({ targets, controls }: Gate | ComputedGate): number | undefined {
    for (const target of targets) if (this.#qubits[target] === DEFERRED) return target;
    for (const { qubit } of controls) if (this.#qubits[qubit] === DEFERRED) return qubit;
    return undefined;
  }

  #compute(gate: ComputedGate): Gate {
    const angles = gate.params.map((param) => this.#evaluate(param));
    const plain = withAngles(gate, angles);
    this.tracer?.computed(plain, gate.params, (part) => this.#evaluate(part));
    return plain;
  }

  #measure({ qubit, readout }: Measurement | VariableMeasurement, place: Bits | Variable): void {
    if (this.#qubits[qubit] >= SEEN_ZERO) {
      this.#memory.write(place, BigInt(this.#qubits[qubit] - SEEN_ZERO));
    } else {
      this.#qubits[qubit] = DEFERRED;
      this.#memory.defer(place, qubit);
    }
    this.#memory.setReading(place, readout && { ...readout, qubit });
  }

  /** A copy of an outcome waits with it, so a subroutine may return a final measurement. */
  #assign({ target, value }: Assignment): void {
    if (this.#memory.copyDeferred(target, value)) return;
    if (target.kind === 'variable') {
      this.tracer?.assigning(target.index, value, (part) => this.#evaluate(part));
    }
    this.#memory.write(target, this.#evaluate(value));
  }

  #startTurn({ body, site }: Loop): void {
    if (++this.#turns > MAX_SHOT_TURNS) {
      throw limitErrorAt(
        site,
        `this loop does not end; the limit is ${plural(MAX_SHOT_TURNS, 'loop turn')} in a shot`,
      );
    }
    this.#frames.push({ instructions: body, position: 0, isTurn: true });
  }

  #evaluate(expression: Expression): Scalar {
    return evaluate(expression, (leaf) => {
      if (leaf.kind !== 'parameter') return this.#memory.read(leaf);
      if (!this.tracer) throw missingValue(leaf);
      return this.tracer.values.get(leaf.name)!;
    });
  }
}

function measuresOrAssigns(circuit: Circuit): boolean {
  let found = false;
  forEachInstruction(circuit.instructions, (instruction) => {
    if (instruction.kind === 'assign') found ||= instruction.target.kind === 'bits';
    else found ||= instruction.kind === 'measure' || instruction.kind === 'measure-variable';
  });
  return found;
}

function keysOfAllQubits(size: number): (bitOf: (qubit: number) => 0 | 1) => string {
  const memory = new ShotMemory(size);
  for (let qubit = 0; qubit < size; qubit++) {
    memory.defer({ kind: 'bits', first: qubit, size: 1 }, qubit);
  }
  return memory.keys([{ name: 'qubits', size }]);
}
