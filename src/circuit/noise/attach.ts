// Puts a model's channels after the gates that it names, and its readout errors on measurements.

import { describeValue, nearestWord } from '../../wording.js';
import type { CircuitData } from '../circuit-data.js';
import { markMidCircuit } from '../classical/mid-circuit.js';
import type { Call } from '../gates.js';
import { forEachInstruction, isMeasurement, mapBlocks, qubitsOf } from '../instruction.js';
import type { AnyGate, Instruction, Readout } from '../instruction.js';
import { STANDARD_NAMES, isStandardName } from './gate-names.js';
import { NoiseRules } from './rules.js';

/** The most gate names that a notice lists. */
const MAX_NAMES = 20;

export interface NoisyCircuit {
  readonly circuit: CircuitData;
  /** The readout error of each qubit that has one, whether or not the circuit measures it. */
  readonly readouts: ReadonlyMap<number, Readout>;
  readonly notices: readonly string[];
}

/** Checks the model, and gives the circuit with its noise. */
export function attachNoise(circuit: CircuitData, model: unknown): NoisyCircuit {
  const definedNames = new Set(circuit.declarations?.gateNames);
  forEachInstruction(circuit.instructions, (instruction) => {
    for (let call = callOf(instruction); call; call = call.inner)
      if (call.isDefined) definedNames.add(call.name);
  });
  const rules = new NoiseRules(model, definedNames);
  const attachment = new Attachment(rules);
  const hasIdleNoise = rules.isFor({ name: 'delay', qubits: [0] });
  const instructions = attachment.rewrite(
    hasIdleNoise ? withoutLateDelays(circuit.instructions) : circuit.instructions,
  );
  const readouts = new Map<number, Readout>();
  for (let qubit = 0; qubit < circuit.qubits; qubit++) {
    const readout = rules.readoutOf(qubit);
    if (readout) readouts.set(qubit, readout);
  }
  const notices = noticesOf(rules, attachment, [...definedNames]);
  return { circuit: { ...circuit, instructions }, readouts, notices };
}

function noticesOf(
  rules: NoiseRules,
  attachment: Attachment,
  defined: readonly string[],
): string[] {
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

  constructor(private readonly rules: NoiseRules) {}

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
        reversed.push({ ...last, readout: this.rules.readoutOf(last.qubit) });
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
