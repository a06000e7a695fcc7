import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { ArgumentError, LimitError } from '../../src/errors.js';
import { listing } from './listing.js';
import { expectClose, operatorOf } from './operator.js';

describe('gate methods', () => {
  it.each(['id', 'x', 'y', 'z', 'h', 's', 'sdg', 't', 'tdg', 'sx', 'sxdg'] as const)(
    '%s',
    (name) => {
      expect(listing(new Circuit(3)[name](2, { controls: [0] }))).toEqual([`${name} 2 if 0`]);
    },
  );

  it.each(['p', 'rx', 'ry', 'rz'] as const)('%s and its controlled form', (name) => {
    expect(listing(new Circuit(3)[name](0.5, 2))).toEqual([`${name}(0.5) 2`]);
    expect(listing(new Circuit(3)[`c${name}`](0.5, 2, 1))).toEqual([`${name}(0.5) 1 if 2`]);
  });

  it.each(['x', 'y', 'z', 'h', 's', 'sdg', 'sx'] as const)('c%s', (name) => {
    expect(listing(new Circuit(3)[`c${name}`](2, 1))).toEqual([`${name} 1 if 2`]);
  });

  it.each(['swap', 'iswap', 'dcx', 'ecr'] as const)('%s', (name) => {
    expect(listing(new Circuit(3)[name](2, 0))).toEqual([`${name} 2,0`]);
  });

  it.each(['rxx', 'ryy', 'rzz', 'rzx'] as const)('%s', (name) => {
    expect(listing(new Circuit(3)[name](0.5, 2, 0))).toEqual([`${name}(0.5) 2,0`]);
  });

  it.each<[string[], (circuit: Circuit) => Circuit]>([
    [['r(0.1,0.2) 3'], (circuit) => circuit.r(0.1, 0.2, 3)],
    [['u(0.1,0.2,0.3) 3'], (circuit) => circuit.u(0.1, 0.2, 0.3, 3)],
    [['gphase(0.1) if !2'], (circuit) => circuit.gphase(0.1, { openControls: [2] })],
    [['xx_plus_yy(0.1,0.2) 3,1'], (circuit) => circuit.xxPlusYY(0.1, 0.2, 3, 1)],
    [['xx_minus_yy(0.1,0.2) 3,1'], (circuit) => circuit.xxMinusYY(0.1, 0.2, 3, 1)],
    [['swap 0,1 if 3'], (circuit) => circuit.cswap(3, 0, 1)],
    [['x 1 if 3,0'], (circuit) => circuit.ccx(3, 0, 1)],
    [['z 1 if 3,0'], (circuit) => circuit.ccz(3, 0, 1)],
    [['x 126 if 3,0,2'], (circuit) => circuit.mcx([3, 0, 2], 126)],
    [['p(0.1) 1'], (circuit) => circuit.mcp(0.1, [], 1)],
    [['x 1 if 0,4,!2'], (circuit) => circuit.cx(0, 1, { controls: [4], openControls: [2] })],
    [
      ['u(1,2,3) 1 if 0,!5', 'gphase(4) if 0,!5'],
      (circuit) => circuit.cu(1, 2, 3, 4, 0, 1, { openControls: [5] }),
    ],
    [[], (circuit) => circuit.barrier().barrier(0, 1)],
  ])('adds %j', (expected, build) => {
    const circuit = new Circuit(127);
    expect(build(circuit)).toBe(circuit);
    expect(listing(circuit)).toEqual(expected);
  });
});

describe('registers', () => {
  it('grows an implicit register to the highest bit written', () => {
    expect(new Circuit(2).registers).toEqual([]);
    expect(new Circuit(2).measure(0, 0).registers).toEqual([{ name: 'c', size: 1 }]);
    expect(new Circuit(2).measure(0, 2).measure(1, 0).registers).toEqual([{ name: 'c', size: 3 }]);
  });

  it('measures everything into a new register each time', () => {
    const circuit = new Circuit(2).addRegister('flag', 1).measureAll().measureAll();
    expect(circuit.registers.map(({ name }) => name)).toEqual(['flag', 'meas', 'meas1']);
    expect(listing(circuit)).toEqual(['0 -> 1', '1 -> 2', '0 -> 3', '1 -> 4']);
  });
});

describe('composition', () => {
  it('maps targets, controls and measured qubits, and leaves both circuits alone', () => {
    const outer = new Circuit(4).h(0);
    const inner = new Circuit(2).x(1, { openControls: [0] }).measureAll();
    const both = outer.compose(inner, [3, 1]);
    expect(listing(both)).toEqual(['h 0', 'x 1 if !3', '3 -> 0', '1 -> 1']);
    expect(both.registers).toEqual([{ name: 'meas', size: 2 }]);
    expect([listing(outer), outer.registers]).toEqual([['h 0'], []]);
    expect(listing(inner)).toEqual(['x 1 if !0', '0 -> 0', '1 -> 1']);
  });

  it('appends in place, even to itself', () => {
    const circuit = new Circuit(2).cx(0, 1);
    expect(listing(circuit.append(circuit, [1, 0]))).toEqual(['x 1 if 0', 'x 0 if 1']);
  });

  it('keeps its own registers, growing an implicit one', () => {
    const other = new Circuit(2).measureAll();
    expect(new Circuit(2).measure(0, 0).append(other).registers).toEqual([{ name: 'c', size: 2 }]);
    expect(new Circuit(2).addRegister('a', 3).append(other).registers).toEqual([
      { name: 'a', size: 3 },
    ]);
  });
});

describe('inverse', () => {
  it('reverses the gates and keeps their names and the registers', () => {
    const inverse = new Circuit(2).addRegister('a', 1).s(0).crx(0.5, 0, 1).inverse();
    expect(listing(inverse)).toEqual(['rx(-0.5) 1 if 0', 'sdg 0']);
    expect(inverse.registers).toEqual([{ name: 'a', size: 1 }]);
  });

  it('undoes the circuit, global phase included', () => {
    const circuit = new Circuit(3).h(0).cu(1, 2, 3, 4, 0, 2).iswap(2, 1).gphase(0.3);
    circuit.unitary(
      [
        [0, [0, 1]],
        [1, 0],
      ],
      [1],
      { openControls: [2] },
    );
    expectClose(operatorOf(circuit.compose(circuit.inverse())), operatorOf(new Circuit(3)));
  });
});

describe('bad arguments', () => {
  const wrong = (value: unknown) => value as never;

  it.each<[string, (circuit: Circuit) => unknown]>([
    ['Circuit: the number of qubits must be a whole number from 1 up, not 0', () => new Circuit(0)],
    ['h: qubit 2 is out of range; the circuit has 2 qubits', (circuit) => circuit.h(2)],
    ['h: qubit -1 is out of range', (circuit) => circuit.h(-1)],
    ['not 0.3; any angles come first', (circuit) => circuit.rx(0, 0.3)],
    ['rx: an angle must be a finite number of radians, not NaN', (circuit) => circuit.rx(NaN, 0)],
    ['not null', (circuit) => circuit.rz(wrong(null), 0)],
    ['cu: an angle must be', (circuit) => circuit.cu(1, 2, 3, Infinity, 0, 1)],
    ['cx: qubit 1 is given twice', (circuit) => circuit.cx(1, 1)],
    ['x: qubit 0 is given twice', (circuit) => circuit.x(1, { controls: [0], openControls: [0] })],
    ['h: 1 is one argument too many', (circuit) => circuit.h(0, wrong(1))],
    ['x: there is no option control;', (circuit) => circuit.x(0, wrong({ control: [1] }))],
    ['mcx: controls must be an array of qubits', (circuit) => circuit.mcx(wrong(0), 1)],
    ['barrier: qubit 5 is out of range', (circuit) => circuit.barrier(5)],
    ['measure: bit 1 is out of range; the circuit has 1 bit,', (circuit) => circuit.measure(0, 1)],
    ['measure: a bit must be a whole number', (circuit) => circuit.measure(0, wrong(undefined))],
    ['addRegister: there is already a register a', (circuit) => circuit.addRegister('a', 1)],
    ["a register's size must be", (circuit) => circuit.addRegister('b', 0)],
    ["a register's name must be", (circuit) => circuit.addRegister(wrong(2), 2)],
    ['append: expected a Circuit, not null', (circuit) => circuit.append(wrong(null))],
    ['compose: the circuit to add has 3 qubits', (circuit) => circuit.compose(new Circuit(3))],
    ['the list has 1; give a place for each', (circuit) => circuit.append(new Circuit(2), [0])],
    ['append: qubit 0 is given twice', (circuit) => circuit.append(new Circuit(2), [0, 0])],
    ['append: bit 1 is out of range', (circuit) => circuit.append(new Circuit(2).measureAll())],
    ['qubit 0 cannot be undone', () => new Circuit(1).measureAll().inverse()],
  ])('says "%s" and changes nothing', (message, misuse) => {
    const circuit = new Circuit(2).addRegister('a', 1);
    expect(() => misuse(circuit)).toThrow(ArgumentError);
    expect(() => misuse(circuit)).toThrow(message);
    expect([circuit.instructions, circuit.registers]).toEqual([[], [{ name: 'a', size: 1 }]]);
  });

  it('has limits on qubits and bits', () => {
    expect(new Circuit(100_000).measure(0, 99_999).qubits).toBe(100_000);
    expect(() => new Circuit(100_001)).toThrow(LimitError);
    expect(() => new Circuit(1).measure(0, 100_000)).toThrow(LimitError);
    expect(() => new Circuit(1).addRegister('a', 100_001)).toThrow(LimitError);
  });
});
