// Compares whole states, global phase included, with a gate-by-gate computation in f64 that shares
// only the parser and the gates' matrices with qsim.

import { formatTable } from '#internal/cli/format/table.js';
import type { Precision } from '#internal/placement/precision.js';
import { readRange } from '#internal/statevec/access.js';
import { simulateGateByGate } from '../gate-by-gate.js';
import { withShardedState } from '../measure.js';
import { reportFault, type Section } from './section.js';

const MOST_QUBITS = 20;
const LARGEST_ERROR: Readonly<Record<Precision, number>> = { f32: 1e-5, f64: 1e-11 };

/** With the norm of the error in each precision, global phase included. */
interface AccuracyRow extends Readonly<Record<Precision, number>> {
  readonly circuit: string;
  readonly basis: string;
  readonly qubits: number;
}

export const accuracy: Section<AccuracyRow> = {
  async *measure(settings) {
    const size = Math.min(settings.qubits, MOST_QUBITS);
    for (const { name, basis, qubits, gates } of settings.workloads(size)) {
      const expected = simulateGateByGate(qubits, gates);
      const errorIn = async (precision: Precision) => {
        const placement = await settings.placeWith(qubits, { precision });
        const actual = await withShardedState(qubits, placement, async (sharded) => {
          await sharded.apply(gates);
          return readRange(sharded, 0, 2 ** qubits);
        });
        const squares = expected.reduce((sum, part, at) => sum + (part - actual[at]) ** 2, 0);
        const error = Math.sqrt(squares);
        if (!(error < LARGEST_ERROR[precision])) {
          reportFault(`${name} (${basis}) is off by ${error.toExponential(1)} in ${precision}.`);
        }
        return error;
      };
      yield { circuit: name, basis, qubits, f32: await errorIn('f32'), f64: await errorIn('f64') };
    }
  },

  format(rows) {
    return `The norm of the error at ${rows[0].qubits} qubits\n${formatTable([
      ['circuit', 'basis', 'f32', 'f64'],
      ...rows.map(({ circuit, basis, f32, f64 }) => [
        circuit,
        basis,
        // JSON has no NaN, and saves it as null.
        ...[f32, f64].map((error) => (Number.isFinite(error) ? error.toExponential(1) : 'NaN')),
      ]),
    ])}`;
  },
};
