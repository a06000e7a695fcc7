import fc from 'fast-check';
import { expect, it } from 'vitest';
import { dataOf } from '../../src/circuit/circuit.js';
import { parseQasm } from '../../src/qasm/parse.js';

const real = fc.constantFrom('0.5', '-1.25', '2.5e-3', '-0.0', '1.0e999', '3', 'pi/2', '1/2', 't');
const qubit = fc.constantFrom('q[0]', 'q[1]', 'r[0]', 'q[7]');
const listOf = (item: fc.Arbitrary<string>, length: number) =>
  fc.array(item, { minLength: length, maxLength: length }).map((items) => items.join());
const call = fc
  .constantFrom<[string, number, number]>(
    ['h', 0, 1],
    ['cx', 0, 2],
    ['rz', 1, 1],
    ['u1', 1, 1],
    ['rzz', 1, 2],
    ['u2', 2, 1],
    ['u3', 3, 1],
    ['U', 3, 1],
    ['reset', 0, 1],
  )
  .chain(([name, angles, qubits]) =>
    fc
      .tuple(listOf(real, angles), listOf(qubit, qubits))
      .map(([own, on]) => `${name}${own && `(${own})`} ${on};`),
  );

/** The instructions, or the place and the cause of the error. */
function outcomeOf(text: string): unknown {
  try {
    return dataOf(parseQasm(text, { onWarning: () => {} })).instructions.map((step) => ({
      ...step,
      site: undefined,
    }));
  } catch (error) {
    return (error as Error).message.split('\n')[0];
  }
}

it.each([
  [2, 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; qreg r[1];', ['gate rzz(x) a,b { h a; }']],
  [
    3,
    'OPENQASM 3; include "stdgates.inc"; qubit[2] q; qubit[1] r; float t = 0.5; bit c;',
    ['t += 1;', 'gate rzz(x) a,b { h a; }', 'c = measure q[0]; if (c) end;', 'end;'],
  ],
])('reads repeated calls of version %i as the grammar does', (_, head, others) => {
  const isValid = (line: string) => Array.isArray(outcomeOf(`${head}\n${line}`));
  const line = fc.oneof(
    { weight: 60, arbitrary: call.filter(isValid) },
    { weight: 1, arbitrary: call },
    { weight: 2, arbitrary: fc.constantFrom(...others) },
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 80, size: 'max' }), (lines) => {
      const text = [head, ...lines].join('\n');
      // A space before its semicolon keeps a call from being copied.
      expect(outcomeOf(text)).toEqual(
        outcomeOf([head, ...lines.map((own) => own.replace(/;$/, ' ;'))].join('\n')),
      );
    }),
    { seed: 5, numRuns: 100 },
  );
});
