// Leaves out the instructions that cannot affect what a run gives.
//
// It walks from the end to the start, and knows for each qubit how much of its state still matters.

import { samplesAllQubits } from '../../circuit/classical/execution.js';
import { constant, leavesOf, type Expression } from '../../circuit/classical/expression.js';
import {
  idsOf,
  markMidCircuit,
  unmarked,
  withoutMarks,
} from '../../circuit/classical/mid-circuit.js';
import { factsOf } from '../../circuit/gates.js';
import {
  expressionsOf,
  forEachInstruction,
  placeOf,
  isMeasurement,
  mapBlocks,
  qubitsOf,
} from '../../circuit/instruction.js';
import type {
  AnyGate,
  ChannelInstruction,
  ComputedChannel,
  Instruction,
} from '../../circuit/instruction.js';
import { errorRateOf, transferOf } from '../../circuit/noise/channel.js';
import { marginalMixture } from '../../circuit/noise/mixtures.js';
import type { Readings } from '../../circuit/readings/readings.js';
import { takesAmplitudes } from '../../circuit/readings/snapshots.js';
import { watchedQubits, type RunRequest } from '../request.js';

/** Nothing of a qubit matters, or only its populations, or all of it. */
const [NOTHING, POPULATIONS, ALL] = [0, 1, 2];

/** The operators that have a result for any bits. */
const SAFE = new Set('== != < <= > >= ! && || & | ^ ~ join unsigned signed'.split(' '));

/** The same request for a circuit that may be shorter. */
export function withinLightCone(request: RunRequest): RunRequest {
  const { circuit, outputs, shots } = request;
  const watched = watchedQubits(request);
  if (
    new Set(watched).size === circuit.qubits ||
    (shots && samplesAllQubits(circuit)) ||
    takesAmplitudes(circuit)
  )
    return request;
  const cone = new LightCone(circuit.qubits, shots !== undefined);
  for (const qubit of watched) cone.needs[qubit] = POPULATIONS;
  cone.read(outputs);
  const instructions = cone.block(markMidCircuit(circuit.instructions));
  if (!cone.isShorter) return request;
  return {
    ...request,
    circuit: { ...circuit, instructions },
    hasIdleChance: request.hasIdleChance || cone.hasIdleChance,
  };
}

export class LightCone {
  /** What matters of each qubit, where the walk is. */
  needs: Uint8Array;
  isShorter = false;
  /** Whether something that was left out could have made shots branch. */
  hasIdleChance = false;

  /** The bits and variables that something that matters reads. */
  private readonly wanted = new Set<number>();

  constructor(
    qubits: number,
    private readonly hasCounts: boolean,
  ) {
    this.needs = new Uint8Array(qubits);
  }

  /** Notes that these are read where the walk is. */
  read({ probabilities = [], densityMatrix = [], entropy = [], observables }: Readings): void {
    for (const qubit of probabilities) this.raise(qubit, POPULATIONS);
    for (const qubit of [...densityMatrix, ...entropy]) this.raise(qubit, ALL);
    for (const terms of observables) {
      for (const { paulis, qubits } of terms)
        qubits.forEach((qubit, at) => this.raise(qubit, paulis[at] === 'Z' ? POPULATIONS : ALL));
    }
  }

  /** Walks back over instructions whose measurements are marked, and gives those that matter. */
  block(block: readonly Instruction[]): Instruction[] {
    const kept: Instruction[] = [];
    for (let at = block.length - 1; at >= 0; at--) {
      const step = this.step(block[at]);
      if (step) kept.push(step);
      if (step && step.kind !== 'gate' && !isIdle(step)) this.want(step);
      this.isShorter ||= step === undefined;
    }
    return kept.reverse();
  }

  private step(step: Instruction): Instruction | undefined {
    if (step.kind === 'gate' || step.kind === 'computed-gate')
      return this.gate(step) ? step : undefined;
    if (step.kind === 'channel' || step.kind === 'computed-channel') return this.channel(step);
    if (step.kind === 'snapshot') this.read(step.readings!);
    if (step.kind === 'while') {
      forEachInstruction(step.body, (inner) => {
        for (const qubit of qubitsOf(inner)) this.raise(qubit, ALL);
        this.want(inner);
      });
      return mapBlocks(step, withoutMarks);
    }
    if (step.kind === 'if') {
      // It stays even if nothing is left of it, since its condition makes measurements mid-circuit ones.
      const after = this.needs.slice();
      const body = this.block(step.body);
      const inBody = this.needs;
      this.needs = after;
      const otherwise = this.block(step.otherwise);
      inBody.forEach((need, qubit) => this.raise(qubit, need));
      return { ...step, body, otherwise };
    }
    if (step.kind === 'reset') {
      const need = this.needs[step.qubit];
      this.needs[step.qubit] = NOTHING;
      return need === NOTHING ? this.idle() : step;
    }
    if (!isMeasurement(step)) return step;
    const target = placeOf(step);
    if (this.hasCounts || (step.isRead && this.wanted.has(idsOf(target)[0]))) {
      this.raise(step.qubit, POPULATIONS);
    } else if (step.isMidCircuit && this.needs[step.qubit] !== ALL) {
      this.idle();
      this.isShorter = true;
      // An idle condition must not come to read an earlier outcome in its place.
      return step.isRead ? { kind: 'assign', target, value: constant(0n) } : undefined;
    }
    return unmarked(step);
  }

  private want(step: Instruction): void {
    for (const leaf of expressionsOf(step).flatMap(leavesOf))
      for (const id of leaf.kind === 'parameter' ? [] : idsOf(leaf)) this.wanted.add(id);
  }

  /** A gate commutes with what matters if it is diagonal on each qubit whose populations do. */
  private gate({ name, targets, controls }: AnyGate): boolean {
    const { needs } = this;
    const onTargets = factsOf(name).isDiagonal ? POPULATIONS : ALL;
    const matters =
      targets.some((qubit) => needs[qubit] + onTargets > ALL) ||
      controls.some(({ qubit }) => needs[qubit] === ALL);
    if (!matters) return false;
    for (const qubit of targets) this.raise(qubit, onTargets);
    for (const { qubit } of controls) this.raise(qubit, POPULATIONS);
    return true;
  }

  private channel(step: ChannelInstruction | ComputedChannel): Instruction | undefined {
    const places = [...step.qubits.keys()].filter((at) => this.needs[step.qubits[at]] !== NOTHING);
    if (places.length === 0)
      return step.kind === 'channel' && errorRateOf(step.channel) === 0 ? undefined : this.idle();
    // The noise of a delay is a relaxation, which like a Pauli string takes populations from populations.
    if (step.kind === 'computed-channel') return step;
    const { channel, qubits } = step;
    if (channel.kind === 'mixture' && !channel.matrices) {
      if (places.length === qubits.length) return step;
      this.isShorter = true;
      this.hasIdleChance ||= channel.chance > 0;
      return {
        kind: 'channel',
        channel: marginalMixture(channel, places),
        qubits: places.map((at) => qubits[at]),
      };
    }
    // The last row of one qubit's transfer matrix says what Z takes from I, X, Y and Z.
    const mixes =
      qubits.length > 1 ||
      transferOf(channel)
        .slice(13, 15)
        .some((entry) => entry !== 0);
    if (mixes) for (const qubit of qubits) this.raise(qubit, ALL);
    return step;
  }

  private idle(): undefined {
    this.hasIdleChance = true;
    return undefined;
  }

  private raise(qubit: number, need: number): void {
    if (this.needs[qubit] < need) this.needs[qubit] = need;
  }
}

/** A condition that runs nothing, and that cannot fail whatever its bits are. */
function isIdle(step: Instruction): boolean {
  const isSafe = (part: Expression): boolean =>
    part.kind !== 'operation' || (SAFE.has(part.operator) && part.operands.every(isSafe));
  return (
    step.kind === 'if' && step.body.length + step.otherwise.length === 0 && isSafe(step.condition)
  );
}
