// Turns a request's circuit and outputs into the statements of a batch program.

import type { CircuitData } from '../../../circuit/circuit-data.js';
import { samplesAllQubits } from '../../../circuit/classical/execution.js';
import { leavesOf } from '../../../circuit/classical/expression.js';
import { inRunningOrder } from '../../../circuit/classical/mid-circuit.js';
import { countBits } from '../../../circuit/instruction.js';
import { parametersOfPoints } from '../../../circuit/parameters/points.js';
import { range } from '../../../plan/bits.js';
import { needsOneState } from '../../request.js';
import type { Workload } from '../workload.js';
import { ExpressionWriter } from './expressions.js';
import { InstructionWriter } from './instructions.js';
import { NONE, Statement, Statements, Unsupported, signOfString } from './statements.js';
import type { AngleUse, Encoded } from './statements.js';

/**
 * `circuit` is the request's, with its structure bound.
 * @throws Unsupported
 */
export function encode(
  workload: Workload,
  circuit: CircuitData,
  isClifford: boolean,
  angleUses?: AngleUse[],
): Encoded {
  const { request, stored } = workload;
  const { gradient } = request.outputs;
  const inputs = parametersOfPoints(request.points);
  const out = new Statements(inputs.length + countBits(circuit.registers), angleUses);
  const expressions = new ExpressionWriter(out, inputs, gradient ?? []);
  const instructions = new InstructionWriter(out, expressions, stored, {
    isClifford,
    hasGradient: gradient !== undefined,
    startsFromZero: request.load === undefined,
  });
  instructions.write(inRunningOrder(circuit.instructions));
  const variables =
    request.shots === undefined
      ? []
      : writeRecord(out, workload, circuit, expressions, instructions);
  writeStateOutputs(out, workload);
  if (gradient) {
    out.words.push(Statement.gradient, request.outputs.weights ? 1 : 0);
    out.list(gradient.map((name) => expressions.slotOfParameter(name)));
  }
  // A count of bits is checked as a slot is, so there must be one slot more than any register has.
  const slots = out.newSlot() + 1;
  const flags = [isClifford, needsOneState(request.outputs), gradient].map((flag) =>
    flag ? 1 : 0,
  );
  [stored.count, inputs.length, slots - inputs.length, slots, ...flags].forEach(
    (word, at) => (out.words[at] = word),
  );
  return { words: out.words, numbers: out.numbers, variables };
}

function writeRecord(
  out: Statements,
  { request, stored }: Workload,
  circuit: CircuitData,
  expressions: ExpressionWriter,
  instructions: InstructionWriter,
): Encoded['variables'] {
  const key = samplesAllQubits(circuit)
    ? range(circuit.qubits).map((qubit) => {
        const slot = out.newSlot();
        expressions.write(
          'real',
          slot,
          instructions.addFinal(stored.positionOf(qubit), request.readouts.get(qubit)),
        );
        return slot;
      })
    : range(countBits(circuit.registers)).map((bit) => expressions.slotOfBit(bit));
  const indices = new Set<number>();
  for (const leaf of circuit.outputs.flatMap(({ parts }) => parts.flatMap(leavesOf))) {
    if (leaf.kind === 'bits') throw new Unsupported();
    if (leaf.kind === 'variable') indices.add(leaf.index);
  }
  const variables = Array.from(indices, (index) => ({
    index,
    ...expressions.variable(index),
  })).sort((a, b) => Number(a.isReal) - Number(b.isReal));
  if (variables.some(({ isRounded }) => isRounded)) throw new Unsupported();
  out.words.push(Statement.record, key.length, variables.filter(({ isReal }) => !isReal).length);
  out.list(key.concat(variables.map(({ operand }) => operand)));
  for (const { position = NONE, readout } of instructions.finals) {
    const chances = [readout?.zeroToOne ?? 0, readout?.oneToZero ?? 0].map((chance) =>
      out.number(chance),
    );
    out.words.push(Statement.final, position, readout ? 1 : 0, ...chances);
  }
  return variables;
}

function writeStateOutputs(out: Statements, { sums, marginal, indices }: Workload): void {
  for (let observable = 0; observable < sums.count; observable++) {
    const { strings, weights } = sums.termsOf(observable);
    out.words.push(Statement.observable, strings.length);
    strings.forEach(({ flips, signs }, at) => {
      out.words.push(flips, signs, out.number(weights[at] * signOfString(flips, signs)));
    });
  }
  if (marginal) {
    out.words.push(Statement.probabilities);
    out.list(marginal);
  }
  if (indices === 'all' || indices.length > 0) {
    out.words.push(Statement.amplitudes);
    out.list(indices === 'all' ? [] : indices);
  }
}
