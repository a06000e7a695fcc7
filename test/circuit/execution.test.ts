import { describe, expect, it } from 'vitest';
import { Circuit, dataOf } from '../../src/circuit/circuit.js';
import { Execution } from '../../src/circuit/classical/execution.js';
import type { Gate } from '../../src/circuit/gates.js';
import { ArgumentError } from '../../src/errors.js';
import { keyOf } from '../support/internals.js';
import { listing } from './listing.js';
import { oneShot, type Oracle } from './one-shot.js';

const gatesOf = (circuit: Circuit, oracle?: Oracle) =>
  listing({ instructions: oneShot(circuit, oracle).gates });

describe('Execution', () => {
  it('never stops for a final measurement', () => {
    const circuit = new Circuit(3).h(0).measure(0, 1).x(1).measure(1, 0).measure(0, 2);
    expect(oneShot(circuit, (qubit) => (qubit === 0 ? 1 : 0))).toMatchObject({
      stops: [],
      finalQubits: [0, 1],
      key: '110',
    });
  });

  it.each([
    ['a target', (circuit: Circuit) => circuit.x(0)],
    ['a control', (circuit: Circuit) => circuit.cx(0, 1)],
    ['a condition', (circuit: Circuit) => circuit.ifEquals(0, 1, (then) => then.x(1))],
    ['a gate, though its bit is overwritten', (circuit: Circuit) => circuit.measure(1, 0).h(0)],
  ])('stops when a measurement is followed by %s', (_, add) => {
    expect(oneShot(add(new Circuit(2).measure(0, 0))).stops).toEqual(['measure 0']);
  });

  it('flips a qubit that a reset sees as 1', () => {
    const circuit = new Circuit(1).h(0).measure(0, 0).reset(0).measure(0, 1);
    expect(oneShot(circuit, () => 1)).toMatchObject({ stops: ['measure 0', 'reset 0'], key: '01' });
    expect(gatesOf(circuit, () => 1)).toEqual(['h 0', 'x 0']);
    expect(gatesOf(circuit, () => 0)).toEqual(['h 0']);
  });

  it('forks into independent copies', () => {
    const circuit = new Circuit(2)
      .measure(0, 0)
      .ifEquals(0, 1, new Circuit(2).x(1), new Circuit(2).z(1));
    const zero = new Execution(dataOf(circuit));
    zero.advance();
    const one = zero.clone();
    one.resolve(1);
    zero.resolve(0);
    expect(
      [zero, one].map((each) => [
        (each.advance().gates[0] as Gate).name,
        keyOf(circuit, each, () => 0),
      ]),
    ).toEqual([
      ['z', '0'],
      ['x', '1'],
    ]);
  });

  it('gives the key of all qubits when no bit gets a value', () => {
    const circuit = new Circuit(3).addRegister('a', 1).h(0);
    expect(oneShot(circuit, (qubit) => (qubit === 0 ? 1 : 0)).key).toBe('001');
  });
});

describe('ifEquals', () => {
  it('compares a register of any width', () => {
    const circuit = new Circuit(2).addRegister('a', 1).addRegister('wide', 70);
    circuit.measure(0, 1).measure(0, 70);
    circuit
      .ifEquals('wide', 2n ** 69n + 1n, (then) => then.x(1))
      .ifEquals('wide', 2n ** 69n, (then) => then.y(1));
    expect(gatesOf(circuit)).toEqual(['x 1']);
  });

  it('nests, takes closures, and moves with append', () => {
    const inner = new Circuit(2).measure(0, 0);
    inner.ifEquals(0, 1, () => inner.h(0).ifEquals(1, 0, (then) => then.reset(1)));
    const circuit = new Circuit(6).append(inner, [4, 2]);
    expect(oneShot(circuit).stops).toEqual(['measure 4', 'reset 2']);
    expect(gatesOf(circuit)).toEqual(['h 4', 'x 2']);
  });

  it.each([
    ['b', 0, () => {}, 'there is no register "b"'],
    ['a', 4, () => {}, '2 bits cannot equal 4'],
    [0, -1, () => {}, '1 bit cannot equal -1'],
    [0, 1, (then: Circuit) => then.x(0).addRegister('d', 1).x(9), 'qubit 9 is out of range'],
    [0, 1, () => new Circuit(1).x(0), 'to the circuit that it is given'],
    [0, 1, 'x' as never, 'expected a Circuit'],
  ])('refuses %j and %j, and changes nothing', (subject, value, body, message) => {
    const circuit = new Circuit(1).addRegister('a', 2);
    expect(() => circuit.ifEquals(subject, value, body)).toThrow(message);
    expect([circuit.instructions.length, circuit.registers.length]).toEqual([0, 1]);
  });

  it('has no inverse, and nor has a reset', () => {
    expect(() => new Circuit(1).ifEquals(0, 1, new Circuit(1)).inverse()).toThrow(ArgumentError);
    expect(() => new Circuit(1).reset(0).inverse()).toThrow('the reset of qubit 0');
  });
});
