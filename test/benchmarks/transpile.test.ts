import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FAMILY_NAMES } from '../../benchmarks/circuits.js';
import { BASES, transpile } from '../../benchmarks/transpile.js';
import { familyWorkload, inBasis } from '../../benchmarks/workloads.js';
import { Circuit } from '../../src/circuit/circuit.js';
import type { Gate } from '../../src/circuit/gates.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { oneShot } from '../circuit/one-shot.js';
import { operatorOf } from '../circuit/operator.js';

const gatesOf = (circuit: Circuit) => oneShot(circuit).gates;
const program = (body: string) => `OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; ${body}`;
const statementsOf = (text: string) => text.split('];\n').slice(1, -1);

/** The largest difference between entries, once `actual` has the global phase of `expected`. */
function errorUpToPhase(actual: Float64Array, expected: Float64Array): number {
  let [re, im] = [0, 0];
  for (let at = 0; at < actual.length; at += 2) {
    re += actual[at] * expected[at] + actual[at + 1] * expected[at + 1];
    im += actual[at] * expected[at + 1] - actual[at + 1] * expected[at];
  }
  const [cos, sin] = [Math.cos(Math.atan2(im, re)), Math.sin(Math.atan2(im, re))];
  let largest = 0;
  for (let at = 0; at < actual.length; at += 2) {
    const realError = actual[at] * cos - actual[at + 1] * sin - expected[at];
    const imaginaryError = actual[at] * sin + actual[at + 1] * cos - expected[at + 1];
    largest = Math.max(largest, Math.hypot(realError, imaginaryError));
  }
  return largest;
}

/** Names, and their numbers of angles and qubits. */
const SHAPES = [
  ['x y h s t sx', 0, 1],
  ['rx ry rz', 1, 1],
  ['u3', 3, 1],
  ['cx cy cz ch csx swap', 0, 2],
  ['cp crx cry crz rxx rzz', 1, 2],
  ['cu', 4, 2],
  ['ccx cswap rccx', 0, 3],
] as const;

const angle = fc.oneof(
  fc.integer({ min: -8, max: 8 }).map((quarters) => (quarters * Math.PI) / 4),
  fc.integer({ min: -7e6, max: 7e6 }).map((millionths) => millionths / 1e6),
  fc.constant(1e-8),
);
const statement = fc.oneof(
  ...SHAPES.map(([names, angles, qubits]) =>
    fc
      .tuple(
        fc.constantFrom(...names.split(' ')),
        fc.array(angle, { minLength: angles, maxLength: angles }),
        fc.shuffledSubarray(['q[0]', 'q[1]', 'q[2]'], { minLength: qubits, maxLength: qubits }),
      )
      .map(([name, params, operands]) => `${name}(${params.join()}) ${operands.join()};`),
  ),
);

describe.each(BASES)('transpiling to %s', (basis) => {
  const errorOf = (circuit: Circuit) => {
    const rewritten = parseQasm(transpile(circuit.qubits, gatesOf(circuit), basis));
    return errorUpToPhase(operatorOf(rewritten), operatorOf(circuit));
  };

  it('keeps the operator up to a global phase', () => {
    const property = fc.property(fc.array(statement), (statements) => {
      expect(errorOf(parseQasm(program(statements.join(' '))))).toBeLessThan(1e-10);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
    expect(errorOf(new Circuit(2).ryy(0.7, 1, 0))).toBeLessThan(1e-12);
  });

  it.each(FAMILY_NAMES)('leaves %s with only the basis, in runs of at most five', (family) => {
    const workload = familyWorkload(family, 8, 1);
    const runs = Array<number>(8).fill(0);
    for (const line of statementsOf(transpile(8, workload.gates, basis))) {
      expect(line).toMatch(new RegExp(`^(rz\\(.+\\)|sx|x|${basis}) q`));
      const qubits = Array.from(line.matchAll(/q\[(\d)/g), (match) => Number(match[1]));
      for (const qubit of qubits) runs[qubit] = qubits.length === 1 ? runs[qubit] + 1 : 0;
      expect(Math.max(...runs)).toBeLessThanOrEqual(5);
    }
    const isPair = (gate: Gate) => gate.controls.length === 1;
    expect(inBasis(workload, basis).gates.filter(isPair)).toHaveLength(
      inBasis(workload, 'cx').gates.filter(isPair).length,
    );
  });
});

it.each([
  ['h q[0]; h q[0];', ''],
  ['t q[0]; s q[0];', 'rz'],
  ['x q[0];', 'x'],
  ['sx q[0];', 'sx'],
  ['h q[0];', 'rz sx rz'],
  ['u3(1, 2, 3) q[0];', 'rz sx rz sx rz'],
  ['rzz(1) q[0], q[1];', 'cx rz cx'],
])('writes %s as briefly as it can', (body, names) => {
  const text = transpile(3, gatesOf(parseQasm(program(body))), 'cx');
  expect(statementsOf(text).map((line) => /^\w+/.exec(line)![0])).toEqual(
    names.match(/\w+/g) ?? [],
  );
});

it('refuses a gate that it has no rule for', () => {
  const gates = gatesOf(new Circuit(2).iswap(0, 1));
  expect(() => transpile(2, gates, 'cx')).toThrow('cannot rewrite iswap');
});
