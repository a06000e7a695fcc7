// Puts a model's channels after the gates that it names, and its readout errors on measurements.

import { assembleCircuit, declaredParameters, type Circuit } from '../circuit.js';
import type { Call } from '../gate.js';
import type { AnyGate, Instruction } from '../instruction.js';
import type { KeyReading } from '../shot-memory.js';
import { NoiseRules } from './rules.js';

/** The most gate names that a notice lists. */
const MOST_NAMES = 20;

export interface NoisyCircuit {
  readonly circuit: Circuit;
  /** For a circuit that measures nothing, and so is sampled on all its qubits. */
  readonly qubitReadings: readonly KeyReading[];
  readonly notices: readonly string[];
}

/** Checks the model. The new circuit is for running only, since some of its gates are channels. */
export function attachNoise(circuit: Circuit, model: unknown): NoisyCircuit {
  const rules = new NoiseRules(model);
  const attachment = new Attachment(rules);
  const instructions = attachment.rewrite(circuit.instructions);
  const names = [...attachment.names].sort().slice(0, MOST_NAMES).join(', ') || 'none';
  const notice = `no noise rule fits a gate of the circuit and its qubits; the gates are ${names}`;
  const { qubits, registers } = circuit;
  return {
    circuit: assembleCircuit(qubits, registers, instructions, declaredParameters(circuit)),
    qubitReadings: Array.from({ length: qubits }, (_, qubit) => {
      const readout = rules.readoutOf(qubit);
      return readout ? [{ ...readout, positions: [qubits - 1 - qubit] }] : [];
    }).flat(),
    notices: rules.hasGateRules && !attachment.hasNoise ? [notice] : [],
  };
}

class Attachment {
  /** Every name under which the rules were searched. */
  readonly names = new Set<string>();
  hasNoise = false;

  constructor(private readonly rules: NoiseRules) {}

  /** Goes backwards, since it is the last gate of a call that says where the call began. */
  rewrite(instructions: readonly Instruction[]): Instruction[] {
    const reversed: Instruction[] = [];
    for (let end = instructions.length; end > 0;) {
      const last = instructions[end - 1];
      const call = this.#callEndingWith(last, instructions[end - 2]);
      if (call === undefined) {
        reversed.push(this.#rewriteOther(last));
        end--;
        continue;
      }
      this.names.add(call.name);
      for (const noise of this.rules.after(call.name, call.qubits).toReversed()) {
        reversed.push(noise);
        this.hasNoise = true;
      }
      for (const start = end - call.gates; end > start; end--) reversed.push(instructions[end - 1]);
    }
    return reversed.reverse();
  }

  /** A defined gate that no rule names counts as the gates of its body. */
  #callEndingWith(last: Instruction, before: Instruction | undefined): Call | undefined {
    if (last.kind === 'reset') return { name: 'reset', qubits: [last.qubit], gates: 1 };
    if (!('targets' in last)) return undefined;
    for (let { call } = last; call; call = call.inner) {
      if (!call.isDefined || this.rules.names(call.name)) return call;
      this.names.add(call.name);
    }
    const isPair = before !== undefined && 'targets' in before && isPhaseOfCu(last, before);
    return isPair ? { ...plainCall(before), gates: 2 } : plainCall(last);
  }

  #rewriteOther(instruction: Instruction): Instruction {
    switch (instruction.kind) {
      case 'measure':
      case 'measure-variable':
        return { ...instruction, readout: this.rules.readoutOf(instruction.qubit) };
      case 'while':
        return { ...instruction, body: this.rewrite(instruction.body) };
      case 'if': {
        const { body, otherwise } = instruction;
        return { ...instruction, body: this.rewrite(body), otherwise: this.rewrite(otherwise) };
      }
      default:
        return instruction;
    }
  }
}

/** A gate under Qiskit's name for it: `x` with controls is `cx`, `ccx` or `mcx`. */
function plainCall({ name, controls, targets }: AnyGate): Call {
  const hasOwnName = controls.length < 2 || (controls.length === 2 && ['x', 'z'].includes(name));
  return {
    name: (hasOwnName ? 'c'.repeat(controls.length) : 'mc') + name,
    qubits: [...controls.map(({ qubit }) => qubit), ...targets],
    gates: 1,
  };
}

/** A controlled `u` is stored with its phase as a second gate. */
function isPhaseOfCu(phase: AnyGate, gate: AnyGate): boolean {
  if (phase.name !== 'gphase' || gate.name !== 'u' || gate.call !== undefined) return false;
  const [own, other] = [phase, gate].map(({ controls }) => JSON.stringify(controls));
  return phase.controls.length > 0 && own === other;
}
