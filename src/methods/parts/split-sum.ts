// Splits sums of local terms into their light cones, where several small states cost less than a large one.

import { markMidCircuit } from '../../circuit/classical/mid-circuit.js';
import { forEachInstruction, qubitsOf, type Instruction } from '../../circuit/instruction.js';
import { NO_READINGS, type PauliTerm } from '../../circuit/readings/readings.js';
import { hasSnapshots } from '../../circuit/readings/snapshots.js';
import { DEFAULT_SHOTS, readsState, type RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';
import { LightCone } from './light-cone.js';
import type { Division } from './part.js';

/** Rough nanoseconds: for a part, for each of its steps, for each amplitude of a step, and to walk past a step. */
const [PART, STEP, AMPLITUDE, WALK] = [100_000, 1000, 0.3, 50];
/** A circuit on fewer qubits is never split. */
const LEAST_QUBITS = 8;

interface Cone {
  readonly qubits: ReadonlySet<number>;
  readonly cost: number;
}

/** The terms of one part, by the number of their observable. */
type Terms = Map<number, PauliTerm[]>;

export function splitSum(request: RunRequest): Division | undefined {
  const { circuit, outputs, shots, load } = request;
  const { observables } = outputs;
  if (circuit.qubits < LEAST_QUBITS || shots || load !== undefined || request.isOneCone)
    return undefined;
  const terms = observables.flatMap((own, observable) => own.map((term) => ({ term, observable })));
  if (terms.length < 2) return undefined;
  // No split can pay for the walks that would find it.
  const leastCost = 4 * WALK * terms.length * circuit.instructions.length + 2 * PART;
  if (costOf(circuit.instructions, circuit.qubits) < leastCost) return undefined;
  if (readsState({ ...outputs, observables: [], gradient: undefined }) || hasSnapshots(circuit))
    return undefined;

  const instructions = markMidCircuit(circuit.instructions);
  const coneOf = (own: readonly PauliTerm[]): Cone => {
    const cone = new LightCone(circuit.qubits, false);
    cone.read({ ...NO_READINGS, observables: [own] });
    const [kept, qubits] = [cone.block(instructions), new Set<number>()];
    forEachInstruction(kept, (step) => {
      if ('targets' in step || step.kind === 'channel')
        for (const qubit of qubitsOf(step)) qubits.add(qubit);
    });
    return { qubits, cost: costOf(kept, qubits.size) };
  };
  const whole = coneOf(observables.flat());
  if (whole.cost < leastCost) return undefined;
  const cones = [];
  for (const each of terms.sort((a, b) => b.term.qubits.length - a.term.qubits.length)) {
    cones.push({ ...each, ...coneOf([each.term]) });
    if (cones.at(-1)!.qubits.size >= whole.qubits.size - 1) return undefined;
  }

  // A term joins a part whose cone has all the qubits of its own.
  const groups: (Cone & { terms: Terms })[] = [];
  for (const { term, observable, qubits, cost } of cones.sort(
    (a, b) => b.qubits.size - a.qubits.size,
  )) {
    const own = [...qubits];
    let group = groups.find((other) => own.every((qubit) => other.qubits.has(qubit)));
    if (!group) groups.push((group = { qubits, cost, terms: new Map() }));
    if (!group.terms.get(observable)?.push(term)) group.terms.set(observable, [term]);
  }
  if (groups.length < 2 || 2 * groups.reduce((sum, { cost }) => sum + cost, 0) > whole.cost)
    return undefined;
  const requests = groups.map((group, at) => partOf(request, group.terms, at));
  return {
    requests,
    merge: (table, parts) =>
      addUp(
        table,
        parts,
        groups.map((group) => [...group.terms.keys()]),
      ),
  };
}

function costOf(instructions: readonly Instruction[], qubits: number): number {
  // Noise takes a density matrix, or many histories.
  const copies = instructions.some(({ kind }) => kind === 'channel')
    ? Math.min(2 ** qubits, DEFAULT_SHOTS)
    : 1;
  return PART + instructions.length * (STEP + AMPLITUDE * copies * 2 ** Math.min(qubits, 200));
}

function partOf(request: RunRequest, terms: Terms, number: number): RunRequest {
  const { outputs, points, stream = 0 } = request;
  const [own, all] = [[...terms.keys()], outputs.observables.length];
  const weights =
    outputs.weights &&
    new Float64Array(points.count * own.length).map(
      (_, at) => outputs.weights![Math.floor(at / own.length) * all + own[at % own.length]],
    );
  return {
    ...request,
    stream: stream + number * 2 ** 24,
    isOneCone: true,
    outputs: { ...outputs, observables: [...terms.values()], weights },
  };
}

/** `numbers` has, for each part, the observable that each of its own belongs to. */
function addUp(
  table: ResultTable,
  parts: readonly ResultTable[],
  numbers: readonly number[][],
): void {
  const { points, outputs } = table.request;
  const names = outputs.gradient?.length ?? 0;
  for (let point = 0; point < points.count; point++) {
    const [values, errors, gradient] = [table.expectation, table.standardError, table.gradient].map(
      (array) => table.rowOf(array, point),
    );
    if (parts.some((part) => part.hasErrorAt(point))) errors.fill(0);
    for (const [number, part] of parts.entries()) {
      const own = numbers[number];
      own.forEach((observable, at) => {
        values[observable] += part.expectation[point * own.length + at];
        errors[observable] = Math.hypot(
          errors[observable],
          part.standardError[point * own.length + at] || 0,
        );
      });
      part.rowOf(part.gradient, point).forEach((derivative, at) => {
        gradient[(outputs.weights ? 0 : own[Math.floor(at / names)] * names) + (at % names)] +=
          derivative;
      });
    }
  }
}
