import { formatTable } from '#internal/cli/format/table.js';
import { sampleIndices } from '#internal/statevec/observe/sample.js';
import { floorOf, type Floor } from '../floor.js';
import { denseGates, withShardedState } from '../measure.js';
import { repeat, timeOnce, timingOf, type Timing } from '../repeat.js';
import { FLOOR_HEADINGS, floorCells, type Section } from './section.js';

/** The floor is one read of the state. */
export const sampling: Section<Timing & Floor & { shots: number }> = {
  async *measure(settings) {
    const { qubits, placement, shots } = settings;
    let { seed } = settings;
    const times = await withShardedState(qubits, placement, async (sharded) => {
      await sharded.apply(denseGates(qubits));
      return repeat(settings, () => timeOnce(() => sampleIndices(sharded, shots, seed++)));
    });
    const floor = await floorOf(2 ** qubits, qubits, placement, settings);
    yield { shots, ...timingOf(times), ...floor };
  },

  format(rows) {
    const cells = rows.map((row) => [String(row.shots), ...floorCells(row)]);
    return `Sampling a dense state\n${formatTable([['shots', ...FLOOR_HEADINGS], ...cells])}`;
  },
};
