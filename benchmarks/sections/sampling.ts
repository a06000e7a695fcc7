import { formatTable } from '#internal/cli/table.js';
import { floorOf, type Floor } from '../floor.js';
import { denseGates, withEngine } from '../measure.js';
import { repeat, timeOnce, timingOf, type Timing } from '../repeat.js';
import { FLOOR_HEADINGS, floorCells, type Section } from './section.js';

/** The floor is one read of the state. */
export const sampling: Section<Timing & Floor & { shots: number }> = {
  async *measure(settings) {
    const { qubits, placement, shots } = settings;
    let { seed } = settings;
    const times = await withEngine(qubits, placement, async (engine) => {
      await engine.apply(denseGates(qubits));
      return repeat(settings, () => timeOnce(() => engine.sampleIndices(shots, seed++)));
    });
    const floor = await floorOf(2 ** qubits, qubits, placement, settings);
    yield { shots, ...timingOf(times), ...floor };
  },

  format(rows) {
    const cells = rows.map((row) => [String(row.shots), ...floorCells(row)]);
    return `Sampling a dense state\n${formatTable([['shots', ...FLOOR_HEADINGS], ...cells])}`;
  },
};
