import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  ArgumentError,
  Circuit,
  ProgramError,
  StateVector,
  parseQasm,
  run,
} from '../../src/index.js';
import { toQasm } from '../../src/qasm/write/to-qasm.js';
import { buildCircuit } from '../support/build-circuit.js';
import { everyGate } from '../support/circuit-families.js';
import { DYNAMIC_BITS, buildDynamicCircuit, dynamicSteps } from '../support/dynamic-circuits.js';
import { UNITARY_SHAPES, randomState, range } from '../support/random.js';
import { allBranches, distributionOf } from '../support/reference-dynamic.js';
import { GATES, GATE_NAMES } from '../support/reference-gates.js';
import { distance, evolve, step, type Step } from '../support/reference.js';
import { sigmas } from '../support/statistics.js';
import { withState } from '../support/with-state.js';

const QUBITS = 6;
const SHOTS = 5000;
const throughText = (circuit: Circuit) => parseQasm(toQasm(circuit));
const countsOf = async (circuit: Circuit, params?: Record<string, number>) =>
  (await run(circuit, { shots: SHOTS, seed: 1, params })).counts;

async function expectSameOperator(steps: readonly Step[]): Promise<void> {
  const initial = randomState(QUBITS, steps.length);
  await withState(StateVector.fromArray(initial), async (state) => {
    await state.apply(throughText(buildCircuit(QUBITS, steps)));
    expect(distance(await state.toArray(), evolve(initial, steps))).toBeLessThan(1e-11);
  });
}

describe('a circuit that is written and read back', () => {
  it.each(GATE_NAMES)('has the exact matrix of %s, under any controls', async (name) => {
    const { controls, targets, angles } = GATES[name];
    const plain = step(
      name,
      [2, 0, 3, 1].slice(0, controls + targets),
      ...[0.3, -1, 2.5, 4e-9].slice(0, angles),
    );
    await expectSameOperator([plain]);
    await expectSameOperator([{ ...plain, controls: [5], openControls: [4] }]);
    await expectSameOperator([{ ...plain, openControls: [4, 5] }]);
  });

  it.each(UNITARY_SHAPES)('has the exact matrix of a %s unitary', async (shape) => {
    for (const width of [1, 2, 3, 4, 5]) {
      const qubits = [3, 0, 4, 1, 2].slice(0, width);
      await expectSameOperator([
        { gate: 'unitary', shape, seed: width, qubits, openControls: [5] },
      ]);
    }
  });

  it('has the same operator, whatever its gates', () =>
    fc.assert(fc.asyncProperty(everyGate(range(QUBITS)), expectSameOperator), {
      seed: 1,
      numRuns: 30,
    }));

  it('has the same distribution, whatever it measures and resets', () =>
    fc.assert(
      fc.asyncProperty(dynamicSteps(3, 4), async (steps) => {
        const counts = (await countsOf(throughText(buildDynamicCircuit(3, steps)))) ?? {};
        const distribution = distributionOf(allBranches(3, DYNAMIC_BITS, steps));
        for (const key of Object.keys({ ...counts, ...distribution })) {
          expect(sigmas(counts[key] ?? 0, SHOTS, distribution[key] ?? 0)).toBeLessThan(5);
        }
      }),
      { seed: 1, numRuns: 30 },
    ));

  it('refuses a parameter that is named by a keyword, and keeps one that is named as a gate', () => {
    expect(() => toQasm(new Circuit(1).rx('angle', 0))).toThrow(/angle is a keyword/);
    const circuit = new Circuit(1).t(0).rx('t * sin(rx)', 0);
    expect(parseQasm(toQasm(circuit)).parameters).toEqual(['t', 'rx']);
  });

  it('keeps registers whose names OpenQASM does not allow, and conditions across them', async () => {
    const inner = parseQasm(
      'include "stdgates.inc"; qubit[2] q; bit[4] c; c = "0110"; if (c == 6) x q[1];',
    );
    const circuit = new Circuit(2);
    for (const name of ['q', 'if', '2 words', 'r'])
      circuit.addRegister(name, name === 'if' ? 2 : 1);
    circuit.append(inner).r(Math.PI, 1, 0).measure(1, 4);
    expect(await countsOf(throughText(circuit))).toEqual({ '1 0 11 0': SHOTS });
  });

  it.each([
    [
      'loops',
      'int n = 0; while (n < 5) { n += 1; h q[0]; c[0] = measure q[0]; if (c[0]) continue; if (n > 2) break; x q[1]; } c[1] = measure q[1];',
    ],
    [
      'subroutines',
      'def toss(qubit a) -> bit { h a; return measure a; } if (toss(q[0]) ^ toss(q[1])) x q[2]; c[2] = measure q[2];',
    ],
    ['bit operators', 'h q; c = measure q; c = rotl(~c, 1) ^ (c >> 2); c[0] = popcount(c) > 1;'],
    [
      'integers of a width',
      'h q; c = measure q; int[3] n = int[3](c); uint[3] m = n * 3 - 1; if (n < 0 || m % 3 == 1) c = bit[3](m / 2);',
    ],
    [
      'reals',
      'h q; c = measure q; float[32] f = sqrt(uint[3](c)) / 3; angle a = 9 * f; reset q; ry(a - 2 ** f) q[0]; rx(floor(4 * f)) q[1]; c = measure q;',
    ],
    [
      'a chosen qubit',
      'h q[0]; c[0] = measure q[0]; int n = int(c[0]) - 2; x q[n]; c = measure q; c[0] = c[n];',
    ],
    [
      'a mistake that no shot makes',
      'c[0] = measure q[0]; int n = int(c[0]); cx q[n], q[1]; h q; c = measure q;',
    ],
    [
      'wide integers',
      'h q; c = measure q; uint[99] w = uint[99](c) << 80; c[0] = popcount(w) == 2;',
    ],
    [
      'complex numbers',
      'h q; c = measure q; complex z = sqrt(-1.0 + (int[3](c) % 2) * 1.0im); reset q; ry(imag(z) + real(z)) q; c = measure q;',
    ],
    [
      'a switch',
      'h q; c = measure q; switch (int[3](c)) { case 1, 2 { x q[0]; } default { h q[1]; } } c = measure q;',
    ],
  ])('keeps %s', async (_, body) => {
    const circuit = parseQasm(`include "stdgates.inc"; qubit[3] q; bit[3] c; ${body}`);
    const counts = await countsOf(circuit);
    expect(Object.keys(counts ?? {}).length).toBeGreaterThan(1);
    expect(await countsOf(throughText(circuit))).toEqual(counts);
  });

  it('fails in the shots in which the original does', async () => {
    const circuit = parseQasm(
      'include "stdgates.inc"; qubit[2] q; h q; bit c = measure q[0]; cx q[int(c)], q[1];',
    );
    const copy = throughText(circuit);
    await expect(run(circuit, { seed: 1 })).rejects.toThrow(ProgramError);
    await expect(run(copy, { seed: 1 })).rejects.toThrow(ProgramError);
  });

  it('keeps its parameters and their types', async () => {
    const circuit = parseQasm(`
      include "stdgates.inc"; input float θ; input uint[2] n; input int[3] q; qubit[2] a;
      ry(θ / 2 + n / 2.0) a[0]; ctrl @ U(-θ, q, 1) a[0], a[1]; if (n > 1) h a[0];`);
    const copy = throughText(circuit);
    expect(copy.parameters).toEqual(['θ', 'n', 'q']);
    const options = { params: { θ: 0.7, n: 3, q: -4 }, amplitudes: [0, 1, 2, 3] };
    const [before, after] = [await run(circuit, options), await run(copy, options)];
    const partsOf = ({ amplitudes = [] }: typeof before) =>
      amplitudes.flatMap(([, re, im]) => [re, im]);
    expect(distance(partsOf(after), partsOf(before))).toBeLessThan(1e-12);
    await expect(countsOf(copy, { θ: 0, n: 4, q: 0 })).rejects.toThrow(/from 0 to 3/);
  });
});

it('writes a plain circuit plainly', () => {
  const circuit = new Circuit(2).h(0).cx(0, 1).rzz(1, 0, 1).measure(0, 0).measure(1, 1);
  circuit
    .ifEquals('c', 2, (then) => then.reset(1))
    .ifEquals(0, 0, (then) => then.z(0, { openControls: [1] }));
  expect(toQasm(circuit)).toBe(`OPENQASM 3.0;
include "stdgates.inc";
gate rzz(p0) a, b { cx a, b; rz(p0) b; cx a, b; }
qubit[2] q;
bit[2] c;
h q[0];
cx q[0], q[1];
rzz(1.0) q[0], q[1];
c[0] = measure q[0];
c[1] = measure q[1];
if (c == 2) {
  reset q[1];
}
if (!c[0]) {
  negctrl @ z q[1], q[0];
}
`);
});

it('refuses to write what is not a circuit', () => {
  expect(() => toQasm('h q;' as never)).toThrow(ArgumentError);
});
