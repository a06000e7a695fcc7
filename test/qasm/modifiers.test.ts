import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import type { Gate } from '../../src/circuit/gates.js';
import { principalPower, supportOf } from '../../src/qasm/gates/matrix-power.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { listing } from '../circuit/listing.js';
import { expectClose, operatorOf } from '../circuit/operator.js';
import { scaled, seedFor } from '../conformance/settings.js';
import { UNITARY_SHAPES, randomUnitary, range } from '../support/random.js';
import { read3 } from './programs.js';

/** The matrix of statements on the qubits a to c, with the gate `w` defined. */
function operator(statements: string, include = 'include "stdgates.inc";') {
  const text = `${include} qubit a; qubit b; qubit c;
    gate w(t) m, n { h m; cx m, n; rz(t) n; gphase(0.2); } ${statements}`;
  return operatorOf(parseQasm(text));
}

describe('modifiers', () => {
  it('take their controls from the left', () => {
    const circuit = read3(
      'qubit[5] q; negctrl @ inv @ ctrl(2) @ cp(1) q[4], q[0], q[2], q[1], q[3];',
    );
    expect(listing(circuit)).toEqual(['p(-1) 3 if !4,0,2,1']);
  });

  it.each([
    ['ctrl @ gphase(0.3) a;', 'p(0.3) a;'],
    ['gphase(0.3) a, b;', 'gphase(0.3);'],
    ['negctrl @ w(1) c, a, b;', 'x c; ctrl @ w(1) c, a, b; x c;'],
    ['w(1) a, b; inv @ w(1) a, b;', ''],
    ['pow(-2) @ w(1) a, b;', 'inv @ w(1) a, b; inv @ w(1) a, b;'],
    ['pow(40) @ w(1) a, b;', 'for int i in [1:40] w(1) a, b;'],
    ['pow(0) @ w(1) a, b;', ''],
    ['pow(0.5) @ x a;', 'sx a;'],
    ['pow(0.5) @ cz a, b;', 'ctrl @ s a, b;'],
    ['pow(0.5) @ inv @ z a;', 's a;'],
    ['inv @ pow(0.5) @ z a;', 'sdg a;'],
    ['pow(0.5) @ p(-pi) a;', 's a;'],
    ['pow(0.5) @ p(1.5 * pi) a;', 'p(-pi / 4) a;'],
    ['pow(0.5) @ rz(2 * pi) a;', 'gphase(pi / 2);'],
    ['pow(0.5) @ pow(3) @ s a;', 'tdg a;'],
    ['pow(0.25) @ ctrl @ gphase(5) a;', 'p((5 - tau) / 4) a;'],
    ['pow(3) @ pow(1.0 / 3) @ ctrl @ w(1) c, a, b;', 'ctrl @ w(1) c, a, b;'],
    ['gate g m { for int i in [1:3] { rx(i) m; h m; } } g a; inv @ g a;', ''],
    ['U(1, 2, 3) a;', 'gphase(3); rz(3) a; ry(1) a; rz(2) a;'],
    ['u3(1, 2, 3) a;', 'rz(3) a; ry(1) a; rz(2) a;'],
    ['u2(2, 3) a;', 'u3(pi / 2, 2, 3) a;'],
  ])('%s is %s', (statements, expected) => {
    expectClose(operator(statements), operator(expected));
  });
});

describe("Braket's gates", () => {
  it.each([
    [
      'cnot a, b; ccnot a, b, c; v a; vi b; si c; ti a; i b; cv a, b;',
      'cx a, b; ccx a, b, c; sx a; inv @ sx b; sdg c; tdg a; ctrl @ sx a, b;',
    ],
    ['zz(1) a, b;', 'cx a, b; rz(1) b; cx a, b;'],
    ['xy(1) a, b;', 'xx(-0.5) a, b; yy(-0.5) a, b;'],
    ['pswap(pi / 2) a, b;', 'iswap a, b;'],
    ['cphaseshift01(1) a, b;', 'x a; cp(1) a, b; x a;'],
    ['gpi(1) a;', 'p(-1) a; x a; p(1) a;'],
    ['gpi2(1) a;', 'rz(-1) a; rx(pi / 2) a; rz(1) a;'],
    ['ms(1, 2, pi) a, b;', 'gpi(1) a; gpi(2) b; gphase(-pi / 2);'],
  ])('%s is %s', (statements, expected) => {
    expectClose(operator(statements, ''), operator(expected, ''));
  });
});

describe('principalPower', () => {
  // V diag(phases) V† has a known power. Few distinct phases make the eigenvalues repeat, and the
  // pair around 0.7 looks equal to the first sweeps.
  const phase = fc.oneof(
    fc.constantFrom(0, Math.PI, 0.2, 1.2, 1e-9),
    fc.double({ min: -3, max: 3, noNaN: true }),
  );

  it('is the power of each eigenvalue', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 4 }),
        fc.constantFrom(...UNITARY_SHAPES),
        fc.integer(),
        fc.array(phase, { minLength: 16, maxLength: 16 }),
        fc.double({ min: -3, max: 3, noNaN: true }),
        (qubits, shape, seed, phases, exponent) => {
          const basis = new Circuit(qubits).unitary(
            randomUnitary(shape, qubits, seed),
            range(qubits),
          );
          const withPhases = (factor: number) => {
            const rows = range(2 ** qubits).map((row) =>
              range(2 ** qubits).map((column) =>
                row === column
                  ? [Math.cos(factor * phases[row]), Math.sin(factor * phases[row])]
                  : 0,
              ),
            );
            return basis.inverse().unitary(rows, range(qubits)).append(basis);
          };
          const gates = withPhases(1).instructions as Gate[];
          const { matrix = [] } = principalPower(gates, supportOf(gates), exponent);
          expectClose(matrix, operatorOf(withPhases(exponent)));
        },
      ),
      { seed: seedFor('principal power'), numRuns: scaled(200) },
    );
  });
});
