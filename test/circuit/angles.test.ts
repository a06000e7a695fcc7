import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Circuit, parseQasm, run, StateVector } from '../../src/index.js';
import { toQasm } from '../../src/qasm/write/to-qasm.js';
import { ordinaryAngle } from '../support/circuit-families.js';
import { randomState } from '../support/random.js';
import { pauliRotated, type Term } from '../support/reference-observables.js';
import { distance } from '../support/reference.js';
import { withState } from '../support/with-state.js';
import { withValues } from '../support/internals.js';

const START = randomState(5, 1);

function applied(circuit: Circuit, params?: Record<string, number>) {
  return withState(StateVector.fromArray(START), async (state) => {
    await state.apply(circuit, { params });
    return state.toArray();
  });
}

describe('an angle given as text', () => {
  it.each([
    ['a - b - 1', -2],
    ['a / b * 6', 4],
    ['-a ** 2 + 2 ** -1 + a ** b ** 0', -1.5],
    ['sqrt(2 * (a + 6)) * cos(pi)', -4],
  ])('works out %s', (text, value) => {
    const bound = withValues(new Circuit(1).rx(text, 0).rz('a + b', 0), { a: 2, b: 3 });
    expect(bound.instructions[0]).toEqual(new Circuit(1).rx(value, 0).instructions[0]);
  });

  it('declares its parameters in order, and only if the call succeeds', () => {
    const circuit = new Circuit(2).u('θ', 'pi / 2', 'b * θ', 0).append(new Circuit(1).p('a', 0));
    expect(() => circuit.rx('c', 2)).toThrow('out of range');
    expect(() => circuit.cu('c', 0, 0, 'd +', 0, 1)).toThrow('cu: in the angle "d +", expected');
    expect(() => circuit.measure(0, 0).ifEquals(0, 1, (then) => then.rx('c', 0).x(2))).toThrow();
    expect(circuit.parameters).toEqual(['θ', 'b', 'a']);
  });

  it('survives inverse and toQasm', async () => {
    const circuit = new Circuit(5).u('a', 'sin(b) / 2', '1 / 2 - a', 0).crx('b ** 2', 0, 3);
    const undone = parseQasm(toQasm(circuit)).append(circuit.inverse());
    expect(distance(await applied(undone, { a: 0.3, b: 0.8 }), START)).toBeLessThan(1e-12);
  });

  it.each([
    ['2 a', 'expected +, -, *, / or ** at column 3'],
    ['sinh(a)', 'sinh is not a function'],
    ['1 / 0', 'must be a finite number of radians'],
    ['('.repeat(1e5), 'more than 1000 characters'],
  ])('is refused (%#)', (text, problem) => {
    expect(() => new Circuit(1).rx(text, 0)).toThrow(problem);
  });

  it('must be finite when it is bound', async () => {
    const running = run(new Circuit(1).rx('1 / a', 0), { params: { a: 0 } });
    await expect(running).rejects.toThrow('an angle of rx is Infinity');
  });
});

describe('a Pauli rotation', () => {
  const labels = fc.string({ unit: fc.constantFrom(...'IIXYZ'), minLength: 4, maxLength: 4 });

  it('is exp(-iθ P / 2) where its control holds, global phase included', async () => {
    const property = fc.asyncProperty(labels, ordinaryAngle, async (label, t) => {
      const text = [...label].map((letter, at) => `${letter}${3 - at}`).join(' ');
      const expected = pauliRotated(START, label, t);
      const plain = await applied(new Circuit(5).pauliRotation(t, text));
      expect(distance(plain, expected)).toBeLessThan(1e-12);
      const controlled = new Circuit(5).pauliRotation('t', text, { controls: [4] });
      expected.set(START.subarray(0, 32));
      expect(distance(await applied(controlled, { t }), expected)).toBeLessThan(1e-12);
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  it.each([1, 2, 4] as const)('makes Trotter steps of order %i', async (order) => {
    // prettier-ignore
    const terms: Term[] = [['XXIII', 0.7], ['IYZYI', -0.4], ['ZIIIX', 0.9], ['IZIIY', 0.5], ['I', 1]];
    // Many small steps there and back, good to about 1e-8.
    let exact = START;
    for (let turn = 0; turn < 2000; turn++) {
      for (const [label, weight] of [...terms, ...terms.toReversed()]) {
        exact = pauliRotated(exact, label, weight / 2000);
      }
    }
    const errorOf = async (steps: number) =>
      distance(await applied(new Circuit(5).evolve('t', terms, { steps, order }), { t: 1 }), exact);
    expect(Math.log2((await errorOf(4)) / (await errorOf(8)))).toBeCloseTo(order, 0);
  });

  it.each<[string, (circuit: Circuit) => unknown]>([
    ['evolve takes a sum', (circuit) => circuit.pauliRotation(1, 'X0 + Z1')],
    ['qubit 1 is given twice', (circuit) => circuit.pauliRotation(1, 'X0 Z1', { controls: [1] })],
    ['order must be 1, 2 or 4', (circuit) => circuit.evolve('t', 'X0', { order: 3 as 1 })],
    ['steps must be a whole number', (circuit) => circuit.evolve('t', 'X0', { steps: 0 })],
    ['the limit is 10,000,000 gates', (circuit) => circuit.evolve('t', 'X0', { steps: 1e9 })],
    ['there is no option step', (circuit) => circuit.evolve('t', 'X0', { step: 2 } as object)],
  ])('says that %s', (problem, add) => {
    const circuit = new Circuit(2);
    expect(() => add(circuit)).toThrow(problem);
    expect([circuit.instructions, circuit.parameters]).toEqual([[], []]);
  });
});
