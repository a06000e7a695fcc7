import { describe, expect, it } from 'vitest';
import type { Gate } from '../../src/circuit/gates.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { listing } from '../circuit/listing.js';
import { HEADER, read } from './programs.js';

describe('statements', () => {
  it('numbers qubits and bits across registers in the order declared', () => {
    const circuit = read(`qreg a[2]; creg x[1]; qreg b[3]; creg y[2];
      cx a[1], b[2]; measure b[0] -> y[1]; measure a -> y;`);
    expect(circuit.qubits).toBe(5);
    expect(circuit.registers).toEqual([
      { name: 'x', size: 1 },
      { name: 'y', size: 2 },
    ]);
    expect(listing(circuit)).toEqual(['x 4 if 1', '2 -> 2', '0 -> 1', '1 -> 2']);
  });

  it('broadcasts over whole registers', () => {
    expect(listing(read('qreg a[2]; qreg b[2]; h b; cx a, b; cz a[1], b;'))).toEqual([
      'h 2',
      'h 3',
      'x 2 if 0',
      'x 3 if 1',
      'z 2 if 1',
      'z 3 if 1',
    ]);
  });

  it('allows barriers, and gates on other qubits, after a measurement', () => {
    const circuit = read('qreg q[2]; creg c[1]; measure q[0] -> c[0]; barrier q; barrier; h q[1];');
    expect(listing(circuit)).toEqual(['0 -> 0', 'h 1']);
  });

  it('gives a circuit that can be added to', () => {
    expect(listing(read('qreg q[1]; creg c[1];').h(0).measureAll())).toEqual(['h 0', '0 -> 1']);
  });

  it('has U and CX without an include', () => {
    const circuit = parseQasm('OPENQASM 2.0; qreg q[2]; U(1,2,3) q[0]; CX q[0],q[1];');
    expect(listing(circuit)).toEqual(['u(1,2,3) 0', 'x 1 if 0']);
  });

  it.each([
    ['no version line', '// Bell\ninclude "qelib1.inc"; qreg q[1]; h q;'],
    ['a byte-order mark', `\uFEFF${HEADER}qreg q[1]; h q;`],
    ['CR and CRLF', `${HEADER}qreg q[1]; // one\r h q; // two\r\n`],
    ['comments', `${HEADER}qreg /* x q; \n */ q[1]; h q; // größer; x q;`],
    ['free spacing', `${HEADER}qreg\tq [ 1 ] ;; h ( )\nq[0]\n;`],
    ['no version line, in version 3', 'qubit q; h q;'],
    ['non-breaking spaces', `${HEADER}qreg\u00A0q[1];\u200B\u3000h\u202Fq;`],
    ['names in any script', `${HEADER}qreg 量子[1]; gate адамар क्यू { h क्यू; } адамар 量子;`],
    ['an accent saved in two ways', 'qubit \u00E9; h e\u0301;'],
    ['names that JavaScript objects have', `${HEADER}qreg __proto__[1]; h __proto__;`],
  ])('reads a file with %s', (_, text) => {
    expect(listing(parseQasm(text))).toEqual(['h 0']);
  });
});

describe('definitions', () => {
  it('passes angles and qubits through nested gates', () => {
    const circuit = read(`qreg q[3];
      gate inner(a, b) x, y { crz(a - b) y, x; barrier x, y; }
      gate outer(b) y, x { inner(2 * b, 1) x, y; h x; }
      outer(3) q[2], q[0];`);
    expect(listing(circuit)).toEqual(['rz(5) 0 if 2', 'h 0']);
  });

  it("lets a program's own gate hide an included one from then on", () => {
    const circuit = read(`qreg q[1]; gate early a { h a; } gate h a { x a; h a; }
      include "qelib1.inc"; early q; h q;`);
    expect(listing(circuit)).toEqual(['h 0', 'x 0', 'h 0']);
  });

  it('lets a call leave out angles only if the body uses none', () => {
    expect(listing(read('qreg q[1]; gate g(t) a { rx(2) a; } gate f a { g a; } f q;'))).toEqual([
      'rx(2) 0',
    ]);
    expect(() => read('qreg q[1]; gate g(t) a { rx(t) a; } g q;')).toThrow('g takes 1 angle');
  });

  it('allows empty gates, and opaque ones that are never applied', () => {
    const circuit = read('qreg q[1]; gate g() a { } opaque o(t) a; gate f a { o(1) a; } g q;');
    expect(circuit.instructions).toMatchObject([{ kind: 'delay', qubits: [] }]);
  });
});

describe('angles', () => {
  it.each([
    ['1/2*pi', Math.PI / 2],
    ['1+2*3', 7],
    ['(1+2)*3', 9],
    ['8-2-1', 5],
    ['8/2/2', 2],
    ['-2^2', -4],
    ['2^3^2', 512],
    ['2^-1*4', 2],
    ['2*-3', -6],
    ['1--+1', 2],
    ['1e-3', 0.001],
    ['1.E+2', 100],
    ['.5+010', 10.5],
    ['sin(pi/6)+2*cos(pi)+4*tan(pi/4)', 2.5],
    ['asin(1)+2*acos(-1)+4*atan(1)', 3.5 * Math.PI],
    ['ln(exp(2))+sqrt(9)', 5],
  ])('%s is %d', (expression, value) => {
    const [gate] = read(`qreg q[1]; rz(${expression}) q;`).instructions as Gate[];
    expect(gate.params[0]).toBeCloseTo(value, 12);
  });
});
