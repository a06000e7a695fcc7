// Puts a model's channels after the gates that it names, and its readout errors on measurements.

import { ArgumentError } from '../../errors.js';
import { describeValue, nearestWord } from '../../wording.js';
import type { CircuitData } from '../circuit-data.js';
import { markMidCircuit, replaceMeasurements } from '../classical/mid-circuit.js';
import type { Call } from '../gates.js';
import { forEachInstruction, isMeasurement, mapBlocks, qubitsOf } from '../instruction.js';
import type {
  AnyGate,
  ChannelInstruction,
  Instruction,
  JointReadout,
  Readout,
} from '../instruction.js';
import { isAerModel, readAerModel } from './aer-rules.js';
import { STANDARD_NAMES, isStandardName } from './gate-names.js';
import { NoiseRules, type Rules } from './rules.js';

/** The most gate names that a notice lists. */
const MAX_NAMES = 20;

/** How qubits are misread at the end, whether or not the circuit measures them. */
export interface ReadoutErrors {
  readonly readouts: ReadonlyMap<number, Readout>;
  readonly jointReadouts: readonly JointReadout[];
  /** The channels that act just before a qubit is measured. The circuit has those of mid-circuit measurements. */
  readonly measurementErrors: ReadonlyMap<number, readonly ChannelInstruction[]>;
}

export const NO_READOUT_ERRORS: ReadoutErrors = {
  readouts: new Map(),
  jointReadouts: [],
  measurementErrors: new Map(),
};

export interface NoisyCircuit extends ReadoutErrors {
  readonly circuit: CircuitData;
  readonly notices: readonly string[];
}

/** Checks the model, and gives the circuit with its noise. */
export function attachNoise(circuit: CircuitData, model: unknown): NoisyCircuit {
  const definedNames = new Set(circuit.declarations?.gateNames);
  forEachInstruction(circuit.instructions, (instruction) => {
    for (let call = callOf(instruction); call; call = call.inner)
      if (call.isDefined) definedNames.add(call.name);
  });
  const rules = isAerModel(model) ? readAerModel(model) : new NoiseRules(model, definedNames);
  const attachment = new Attachment(rules);
  const hasIdleNoise = rules.isFor({ name: 'delay', qubits: [0] });
  let instructions = attachment.rewrite(
    hasIdleNoise ? withoutLateDelays(circuit.instructions) : circuit.instructions,
  );
  const readouts = new Map<number, Readout>();
  const measurementErrors = new Map<number, ChannelInstruction[]>();
  for (let qubit = 0; qubit < circuit.qubits; qubit++) {
    const channels = rules.beforeMeasuring(qubit);
    if (channels.length > 0) measurementErrors.set(qubit, channels);
    const readout = rules.readoutOf(qubit);
    if (readout) readouts.set(qubit, readout);
  }
  const jointReadouts = rules.jointReadouts.flatMap((joint) => within(joint, circuit.qubits));
  if (measurementErrors.size > 0 || jointReadouts.length > 0) {
    instructions = replaceMeasurements(instructions, 'mid-circuit', (measurement) => {
      if (!measurement.isJoint)
        return [...(measurementErrors.get(measurement.qubit) ?? []), measurement];
      throw new ArgumentError(
        `qubit ${measurement.qubit} has a correlated readout error, which needs all its qubits to be read at once, ` +
          'but is measured in the middle of the circuit.\n  Give it a readout error of its own.',
      );
    });
  }
  attachment.hasNoise ||= measurementErrors.size > 0;
  const notices = noticesOf(rules, attachment, [...definedNames]);
  return {
    circuit: { ...circuit, instructions },
    readouts,
    jointReadouts,
    measurementErrors,
    notices,
  };
}

/** The error on those of its qubits that a circuit has. The others are 0, and are not recorded. */
function within({ qubits, rows }: JointReadout, width: number): JointReadout[] {
  const places = [...qubits.keys()].filter((place) => qubits[place] < width);
  const narrowed = (value: number) =>
    places.reduce((sum, place, at) => sum | (((value >> place) & 1) << at), 0);
  const absent = places.reduce((mask, place) => mask & ~(1 << place), -1);
  const sums = rows
    .filter((_, value) => !(value & absent))
    .map((row) => {
      const sum = new Array<number>(1 << places.length).fill(0);
      row.forEach((probability, value) => (sum[narrowed(value)] += probability));
      return sum;
    });
  return places.length > 0 ? [{ qubits: places.map((place) => qubits[place]), rows: sums }] : [];
}

function noticesOf(rules: Rules, attachment: Attachment, defined: readonly string[]): string[] {
  const used = [...attachment.names].sort();
  const isKnown = (name: string) =>
    rules.isGate(name) ||
    isStandardName(name.toLowerCase()) ||
    [...used, ...defined, ...STANDARD_NAMES].some(
      (each) => each.toLowerCase() === name.toLowerCase(),
    );
  const notices = rules.names
    .filter((name) => !isKnown(name))
    .map((name) => {
      const nearest = nearestWord(name, [...used, ...defined, ...STANDARD_NAMES]);
      return `a noise rule is for ${describeValue(name)}, which is no gate of qsim or of the circuit; the nearest is ${nearest}`;
    });
  if (rules.names.length === 0 || attachment.hasNoise) return notices;
  const names = used.slice(0, MAX_NAMES).join(', ') || 'none';
  return [
    ...notices,
    `no noise rule fits a gate of the circuit and its qubits; the gates are ${names}`,
  ];
}

/**
 * A schedule pads each qubit with delays up to its end. Noise after a final measurement changes no
 * result, and must not make that measurement a mid-circuit one.
 */
function withoutLateDelays(instructions: readonly Instruction[]): Instruction[] {
  const lastUse = new Map<number, { at: number; isFinal: boolean }>();
  markMidCircuit(instructions).forEach((outer, at) =>
    forEachInstruction([outer], (step) => {
      const isFinal = isMeasurement(step) && step === outer && !step.isMidCircuit;
      if (step.kind !== 'delay')
        for (const qubit of qubitsOf(step)) lastUse.set(qubit, { at, isFinal });
    }),
  );
  return instructions.map((step, at) => {
    if (step.kind !== 'delay') return step;
    const isOver = (qubit: number) => lastUse.get(qubit)?.isFinal && lastUse.get(qubit)!.at < at;
    return { ...step, qubits: step.qubits.filter((qubit) => !isOver(qubit)) };
  });
}

class Attachment {
  /** Every name under which the rules were searched. */
  readonly names = new Set<string>();
  hasNoise = false;

  constructor(private readonly rules: Rules) {}

  /** Goes backwards, since it is the last instruction of a call that says where the call began. */
  readonly rewrite = (instructions: readonly Instruction[]): Instruction[] => {
    const reversed: Instruction[] = [];
    const addNoise = (name: string, channels: readonly Instruction[]) => {
      this.names.add(name);
      this.hasNoise ||= channels.length > 0;
      for (const channel of channels.toReversed()) reversed.push(channel);
    };
    for (let end = instructions.length; end > 0;) {
      const last = instructions[end - 1];
      const call = this.callEndingWith(last, instructions[end - 2]);
      if (call) {
        addNoise(call.name, this.rules.after(call));
        for (const start = end - call.gates; end > start; end--)
          reversed.push(instructions[end - 1]);
        continue;
      }
      end--;
      if (last.kind === 'delay') {
        for (const qubit of last.qubits) addNoise('delay', this.rules.during(last, qubit));
      } else if (isMeasurement(last)) {
        const isJoint = this.rules.jointReadouts.some(({ qubits }) => qubits.includes(last.qubit));
        reversed.push({ ...last, readout: this.rules.readoutOf(last.qubit), isJoint });
      } else {
        reversed.push(mapBlocks(last, this.rewrite));
      }
    }
    return reversed.reverse();
  };

  /** A defined gate that no rule names counts as the gates of its body. */
  private callEndingWith(last: Instruction, before: Instruction | undefined): Call | undefined {
    for (let call = callOf(last); call; call = call.inner) {
      if (!call.isDefined || this.rules.isFor(call)) return call;
      this.names.add(call.name);
    }
    if (last.kind === 'reset') return { name: 'reset', qubits: [last.qubit], gates: 1 };
    if (!('targets' in last)) return undefined;
    const isPair = before !== undefined && 'targets' in before && isPhaseOfCu(last, before);
    return isPair ? { ...plainCall(before), gates: 2 } : plainCall(last);
  }
}

/** A gate under Qiskit's name for it: `x` with controls is `cx`, `ccx` or `mcx`. */
function plainCall(gate: AnyGate): Call {
  const { name, controls } = gate;
  const hasOwnName = controls.length < 2 || (controls.length === 2 && ['x', 'z'].includes(name));
  return {
    name: (hasOwnName ? 'c'.repeat(controls.length) : 'mc') + name,
    qubits: qubitsOf(gate),
    gates: 1,
  };
}

/** A controlled `u` is stored with its phase as a second gate. */
function isPhaseOfCu(phase: AnyGate, gate: AnyGate): boolean {
  if (phase.name !== 'gphase' || gate.name !== 'u' || gate.call !== undefined) return false;
  const [own, other] = [phase, gate].map(({ controls }) => JSON.stringify(controls));
  return phase.controls.length > 0 && own === other;
}

function callOf(instruction: Instruction): Call | undefined {
  return 'call' in instruction ? instruction.call : undefined;
}
