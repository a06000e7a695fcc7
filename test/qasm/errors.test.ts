import { describe, expect, it } from 'vitest';
import { ArgumentError } from '../../src/errors.js';
import { ProgramError } from '../../src/qasm/error.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { failureOf, HEADER, read } from './programs.js';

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
    ['§', 'the version line is missing'],
    ['§qubit[2] q;', "start with 'OPENQASM 2.0;'"],
    ['§include "stdgates.inc";', 'the version line is missing'],
    ['OPENQASM §3.0;', 'OpenQASM 3.0 is not supported'],
    ['OPENQASM §;', 'expected a version'],
    ['OPENQASM 2.0§\nqreg q[1];', "expected ';', found 'qreg'"],
    ['OPENQASM 2.0;§\n', 'the program has no qubits'],
    ['OPENQASM 2.0; qreg q[1]; §h q;', `add 'include "qelib1.inc";'`],
  ])('%j', expectRefusal);

  it.each([
    ['§reset q;', 'reset is not supported'],
    ['§if (c == 1) x q;', 'if is not supported'],
    ['measure q -> c;\n§cx q[1], r[0];', 'cx uses q[1] after it is measured on line 3'],
    ['§OPENQASM 2.0;', 'only once'],
    ['include §"mine.inc";', 'including "mine.inc" is not supported'],
    ['include §"mine.inc;\n"', 'this string never ends'],
    ['include §“qelib1.inc”;', 'straight quotes, found the character U+201C'],
    ['§/* h q;', 'this comment never ends'],
    ['§😀', 'expected a statement, found the character U+1F600'],
    ['h q§\n\n', "expected ',' or ';', found the end of the file"],
    ['cx q[0]§ q[1];', "expected ',' or ';', found 'q'"],
    ['h q[§-1];', 'a whole number as the index'],
    ['h q[§1.0];', 'a whole number as the index'],
    ['creg §q[1];', 'q is already declared on line 2'],
    ['qreg z[§0];', 'z is empty'],
    ['qreg §measure[1];', 'measure is a keyword'],
    ['h §z;', 'register z is not declared'],
    ['barrier q, §z;', 'register z is not declared'],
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
    ['rx(§theta) q;', 'theta is not defined'],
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
    ['gate g a { rx(§t) a; }', 't is not defined'],
    ['gate g a { §measure a -> c; }', "the '}' that ends g"],
    ['gate g a { h a;§', 'found the end of the file'],
  ])('%j', (marked, message) => {
    expectRefusal(`${HEADER}qreg q[2]; qreg r[3]; creg c[2];\n${marked}`, message);
  });

  it('checks its own arguments', () => {
    expect(() => parseQasm(Buffer.from(HEADER) as never)).toThrow(ArgumentError);
    expect(() => parseQasm(HEADER, 'bell.qasm' as never)).toThrow(ArgumentError);
    expect(() => parseQasm(HEADER, { filename: 'bell.qasm' } as never)).toThrow(ArgumentError);
  });
});
