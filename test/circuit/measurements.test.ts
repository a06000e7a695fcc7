import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { oneShot } from './one-shot.js';

describe('a measurement', () => {
  it('stays final when gates on other qubits follow', () => {
    const { gates, stops, finalQubits } = oneShot(
      new Circuit(2).h(0).measure(0, 1).x(1).measure(1, 0),
    );
    expect(gates.map(({ name }) => name)).toEqual(['h', 'x']);
    expect({ stops, finalQubits }).toEqual({ stops: [], finalQubits: [0, 1] });
  });

  it('is drawn once its qubit is a target or a control', () => {
    expect(oneShot(new Circuit(2).measure(1, 0).cx(0, 1)).stops).toEqual(['measure 1']);
    expect(oneShot(new Circuit(2).measure(1, 0).cx(1, 0)).stops).toEqual(['measure 1']);
  });
});

describe('a key', () => {
  /** The key of each shot, where a shot is the list of the qubits that are 1. */
  function keys(circuit: Circuit, ...shots: number[][]): string[] {
    return shots.map((ones) => oneShot(circuit, (qubit) => (ones.includes(qubit) ? 1 : 0)).key);
  }

  it('uses all the qubits when nothing is measured', () => {
    expect(keys(new Circuit(3).addRegister('a', 1), [0], [1, 2])).toEqual(['001', '110']);
  });

  it('puts the last register first, and keeps the bits that are never written', () => {
    const circuit = new Circuit(2).addRegister('a', 2).addRegister('b', 1).addRegister('c', 3);
    circuit.measure(0, 1).measure(1, 3);
    expect(keys(circuit, [0], [1], [])).toEqual(['000 0 10', '001 0 00', '000 0 00']);
  });

  it('lets the last write win, and reads one qubit into two bits', () => {
    const circuit = new Circuit(2).measure(0, 0).measure(1, 0).measure(1, 1);
    expect(keys(circuit, [0], [1])).toEqual(['00', '11']);
  });

  it('is not bound by the width of a number', () => {
    expect(keys(new Circuit(127).measureAll(), [126])).toEqual([`1${'0'.repeat(126)}`]);
  });
});
