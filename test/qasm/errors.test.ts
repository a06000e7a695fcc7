import { describe, expect, it } from 'vitest';
import { ProgramError } from '../../src/circuit/site.js';
import { ArgumentError } from '../../src/errors.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { failureOf, HEADER, HEADER_3, read } from './programs.js';

/** `marked` is a program with § at the place that the error must name. */
function expectRefusal(marked: string, message: string): void {
  const before = marked.slice(0, marked.indexOf('§')).split('\n');
  const error = failureOf(() => parseQasm(marked.replace('§', '')));
  expect(error).toBeInstanceOf(ProgramError);
  expect(error.message).toContain(message);
  expect(error).toMatchObject({
    line: before.length,
    column: before[before.length - 1].length + 1,
  });
}

describe('the message', () => {
  it('has the place, the cause, the line and a caret', () => {
    const text = 'OPENQASM 2.0;\r\ninclude "qelib1.inc";\rqreg q[2];\n\ncx\tq[2], q[0];\r\nh q;';
    expect(failureOf(() => parseQasm(text, { file: 'bell.qasm' }))).toMatchObject({
      code: 'QSIM_BAD_PROGRAM',
      file: 'bell.qasm',
      line: 5,
      column: 6,
      message: [
        'bell.qasm:5:6: error: q[2] is out of range; q has 2 qubits',
        '5 | cx q[2], q[0];',
        '  |      ^',
      ].join('\n'),
    });
  });

  it('clips long lines and names, and keeps the caret in place', () => {
    const padding = 'h q; '.repeat(1000);
    const { message } = failureOf(() => read(`qreg q[1]; ${padding}${'w'.repeat(1000)} q;`));
    const [, line, caret] = message.split('\n');
    expect(message.length).toBeLessThan(400);
    expect(line).toMatch(/^2 \| \.\.\..*w\.\.\.$/);
    expect(caret.indexOf('^')).toBe(line.indexOf('w'));
  });
});

describe('refusals', () => {
  it.each([
    ['§', 'the program has no qubits'],
    ['OPENQASM §4.0;', 'OpenQASM 4.0 is not supported'],
    ['OPENQASM §;', 'expected a version'],
    ['OPENQASM 2.0§\nqreg q[1];', "expected ';', found 'qreg'"],
    ['OPENQASM 2.0;§\n', 'the program has no qubits'],
    ['OPENQASM 2.0; qreg q[1]; §h q;', `add 'include "qelib1.inc";'`],
  ])('%j', expectRefusal);

  it.each([
    ['§OPENQASM 2.0;', 'only once'],
    ['include §"mine.inc";', 'only when it has the option file'],
    ['include §"mine.inc;\n"', 'this string never ends'],
    ['include §“qelib1.inc”;', 'straight quotes, found the character U+201C'],
    ['§/* h q;', 'this comment never ends'],
    ['§😀', 'expected a statement, found the character U+1F600'],
    ['h q§\n\n', "expected ',' or ';', found the end of the file"],
    ['cx q[0]§ q[1];', "expected ',' or ';', found 'q'"],
    ['h q[§-1];', 'q[-1] is out of range'],
    ['h q[§1.0];', 'an index must be a whole number'],
    ['creg §q[1];', 'q is already declared on line 2'],
    ['qreg z[§-1];', 'a size must be at least 0'],
    ['qreg §measure[1];', 'measure is a keyword'],
    ['h §z;', 'z is not declared'],
    ['barrier q, §z;', 'z is not declared'],
    ['h §c[0];', 'c holds bits, and qubits are needed'],
    ['measure q -> §r;', 'r holds qubits, and bits are needed'],
    ['measure r -> §c;', 'cannot measure 3 qubits into 2 bits'],
    ['measure q[0] -> c[§2];', 'c has 2 bits'],
    ['§w q;', 'gate w is not defined; define it'],
    ['§H q;', 'did you mean h?'],
    ['§rx q;', 'rx takes 1 angle and is given 0'],
    ['§cx q[0];', 'cx takes 2 qubits and is given 1'],
    ['cx q, §r;', 'r has 3 qubits and q has 2'],
    ['cx r[1], §r;', 'r[1] is given to cx twice'],
    ['ccx r[0], r[1], §r[0];', 'r[0] is given to ccx twice'],
    ['rx(§theta) q;', 'theta is not declared'],
    ['rx(§constructor(1)) q;', 'constructor is not a function'],
    ['rx(2 * §) q;', 'expected a number'],
    ['rx(2§pi) q;', "expected ',' or ')', found 'pi'"],
    ['§rx(1/0) q;', 'an angle of rx is Infinity'],
    ['gate g(t) a { rx(ln(t)) a; } §g(-1) q;', 'an angle of rx (used by g) is NaN'],
    ['opaque o a; §o q;', 'o is opaque'],
    ['gate g a { §g a; }', 'gate g is not defined'],
    ['gate g a { } gate §g a { }', 'g is already defined on line 3'],
    ['gate §CX a, b { }', 'CX is already defined by OpenQASM'],
    ['gate g(a) §a { }', 'a names two arguments of g'],
    ['gate g a { h §q; }', 'q is not a qubit of gate g'],
    ['gate g a { h a[§0]; }', 'remove the index'],
    ['gate g a { cx a, §a; }', 'a is given to cx twice'],
    ['gate g a { rx(§t) a; }', 't is not declared'],
    ['gate g a { §measure a -> c; }', "the '}' that ends g"],
    ['gate g a { h a;§', 'found the end of the file'],
  ])('%j', (marked, message) => {
    expectRefusal(`${HEADER}qreg q[2]; qreg r[3]; creg c[2];\n${marked}`, message);
  });

  it.each([
    ['§defcal x $0 { play(drive, wave); }', 'defcal describes pulses'],
    ['§cal { }', 'cal describes pulses'],
    ['extern f(int[8], creg[2]) -> bit; c[0] = §f(1, c);', 'f is extern'],
    ['h §$0;', 'both declared and physical'],
    ['ctrl(2) @ §x q[0], q[1];', 'x with 2 controls takes 3 qubits and is given 2'],
    ['§ctrl(0) @ x q[0];', 'at least 1 control'],
    ['c = measure q; ctrl(§int(c)) @ x r[0], r[1];', 'must be known when the program is read'],
    [
      'input int n; qubit[§n + 1] w;',
      'depends on the input n; give it one with `params: { n: VALUE }`',
    ],
    ['input float t; §pow(t) @ x q;', 'depends on the input t'],
    ['h q[0:§2];', 'a range includes both its ends'],
    ['h r[§2:0];', 'this slice is empty'],
    ['h r[0:§0:2];', 'step cannot be 0'],
    ['h r[0, §1];', 'several elements are written {0, 1}'],
    ['let a = §q ++ q[0];', 'a part of itself'],
    ['int n = 1 §/ 0;', 'division by zero'],
    ['for int i in [0:2] h q[§i];', 'q[2] is out of range'],
    ['if (c == 1) x q[§2];', 'q[2] is out of range'],
    ['const int n = 1; §n = 2;', 'n is a constant'],
    ['§c = "101";', '2 bits cannot be given the value of 3'],
    ['rx(§q) q;', 'q holds qubits, which have no value'],
    ['rx(§10ns) q;', 'of type duration'],
    ['§rx(10dt / 1ns) q;', 'an angle of rx is NaN'],
    ['{ §qubit w; }', 'only outside any block'],
    ['{ int n; } rx(§n) q;', 'n is not declared'],
    ['§break;', 'outside any loop'],
    ['def f() { §break; } for int i in [0:1] f();', 'outside any loop'],
    ['§return;', 'outside any subroutine'],
    ['def f(qubit a) { } §f q[0];', 'f is a subroutine, not a gate'],
    ['def f(qubit[2] a) { } f(§r);', 'a takes 2 qubits and is given 3'],
    ['def f() -> int { } int n = §f();', 'f ends without a value'],
    ['def f() { §c = 1; } f();', 'outside this subroutine'],
    ['def f(readonly array[int, 1] a) { §a[0] = 1; } array[int, 1] b; f(b);', 'a is read-only'],
    ['array[int, 2] a = §{1, 2, 3};', 'an array of 2 elements is needed, and this has 3'],
    ['def f() -> bit { return measure §q[0]; } gate g a { rx(f()) a; } g r;', 'part of a gate'],
    ['switch (1) { case 1 { } case 2, §1 { } }', 'case 1 is given twice'],
    ['if (c) {\nh q;§', "the '}' for the '{' on line 3"],
  ])('version 3: %j', (marked, message) => {
    expectRefusal(`${HEADER_3}qubit[2] q; qubit[3] r; bit[2] c;\n${marked}`, message);
  });

  it.each([
    ['include "stdgates.inc"; qubit[2] q; §cnot q[0], q[1];', 'did you mean cx?'],
    ['qubit[2] q; §CNOT q[0], q[1];', 'did you mean cx?'],
    ['qubit q; §H q;', 'did you mean h?'],
    ['qubit q; §Reset q;', 'did you mean reset?'],
    ['qubit q; rx(§PI) q;', 'did you mean pi?'],
    ['qubit q; §rx(0,5) q;', 'if 0,5 has a decimal comma, write 0.5'],
    ['float t = 1§,25;', 'write 1.25'],
    ['OPENQASM 2§,0;', 'write 2.0'],
    ['include §“stdgates.inc”;', 'a curly quote'],
    ['qubit q; rx(§−1) q;', 'a typographic dash'],
    ['qubit q; h q§；', 'a variant of ;'],
    ['qubit q; rx(2§π) q;', 'a product needs *'],
    ['qubit q; rx(pi §^ 2) q;', 'a power is written **'],
    ['qubit q§[2];', 'as in qubit[2] q'],
    ['bit c; if (c§ = 1) end;', 'a comparison is written =='],
    ['qubit q; §# flip', 'a comment starts with //'],
    ['§openqasm 3;', 'in capitals'],
    ['OPENQASM 2.0; §qubit[2] q;', "start with 'OPENQASM 3;'"],
    ['# Bell\n§from qiskit import QuantumCircuit\nqc = QuantumCircuit(2)', 'looks like Python'],
    ['§qc.h(0)\nqc.cx(0, 1)', 'looks like Python'],
    ['§{\n "cells": []\n}', 'looks like JSON'],
  ])('names the cause of %j', expectRefusal);

  it('checks its own arguments', () => {
    expect(() => parseQasm(Buffer.from(HEADER) as never)).toThrow(ArgumentError);
    expect(() => parseQasm(HEADER, 'bell.qasm' as never)).toThrow(ArgumentError);
    expect(() => parseQasm(HEADER, { filename: 'bell.qasm' } as never)).toThrow(ArgumentError);
    expect(() => parseQasm(HEADER, { params: new Map() as never })).toThrow(ArgumentError);
    expect(() => parseQasm(HEADER, { onWarning: 1 as never })).toThrow(ArgumentError);
  });
});

describe('warnings', () => {
  function warningsOf(text: string): string[] {
    const warnings: string[] = [];
    parseQasm(text, { file: 'a.qasm', onWarning: (message) => warnings.push(message) });
    return warnings;
  }

  it.each([
    ['rx(1/2*pi) q;', /^a\.qasm:2:5: warning: this division of integers drops its remainder/],
    ['rx(-(3/2) + 1) q;', /drops its remainder/],
    ['pow(1/2) @ x q;', /drops its remainder/],
    ['float t = 1/3;', /drops its remainder/],
    ['for int i in [0:9] rx(i/4*pi) q;', /drops its remainder/],
    ['bit[2] c; if (int[2](c) == 3) x q;', /int\[2\] has a sign/],
    ['#pragma braket result state_vector', /result pragma is ignored/],
  ])('%s gets one', (statement, pattern) => {
    expect(warningsOf(`qubit q;\n${statement}`)).toEqual([expect.stringMatching(pattern)]);
  });

  it.each([
    'qubit q; rx(pi*1/2) q; rx(4/2*pi) q; rx(int(1/2)) q; int n = 1/2; rx(n) q;',
    'qubit[3] q; x q[3/2];',
    `${HEADER}qreg q[1]; rx(1/2*pi) q;`,
  ])('%j gets none', (text) => {
    expect(warningsOf(text)).toEqual([]);
  });
});
