import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { splitFinalMeasurements } from '../../src/circuit/final-measurements.js';
import { outcomeKeys } from '../../src/circuit/keys.js';

describe('splitFinalMeasurements', () => {
  it('lets gates on other qubits follow a measurement', () => {
    const { gates, measurements } = splitFinalMeasurements(
      new Circuit(2).h(0).measure(0, 1).x(1).measure(1, 0),
    );
    expect(gates.map(({ name }) => name)).toEqual(['h', 'x']);
    expect(measurements).toEqual([
      { kind: 'measure', qubit: 0, bit: 1 },
      { kind: 'measure', qubit: 1, bit: 0 },
    ]);
  });

  it('refuses a measured qubit as a target or as a control', () => {
    const message = 'instruction 1 (x) uses qubit 1 after it is measured';
    expect(() => splitFinalMeasurements(new Circuit(2).measure(1, 0).cx(0, 1))).toThrow(message);
    expect(() => splitFinalMeasurements(new Circuit(2).measure(1, 0).cx(1, 0))).toThrow(message);
  });
});

describe('outcomeKeys', () => {
  /** The key of each shot, where a shot is the list of the qubits that are 1. */
  function keys(circuit: Circuit, ...shots: number[][]): string[] {
    const keyOf = outcomeKeys(circuit, splitFinalMeasurements(circuit).measurements);
    return shots.map((ones) => keyOf((qubit) => (ones.includes(qubit) ? 1 : 0)));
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
