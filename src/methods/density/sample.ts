import { shareAmong } from '../shots/random.js';

/** Shots are handed on this many at a time. */
const BATCH_SHOTS = 2 ** 20;

/** The outcome of each shot, in batches. Each batch is in rising order, which no count depends on. */
export function* sampleOutcomes(
  probabilities: Float64Array,
  shots: number,
  key: number,
): Generator<Float64Array> {
  let total = 0;
  const bounds = [0, ...Array.from(probabilities, (probability) => (total += probability))];
  for (let first = 0; first < shots; first += BATCH_SHOTS) {
    const outcomes = new Float64Array(Math.min(BATCH_SHOTS, shots - first));
    // No walk gets to so many events.
    const group = { shots: outcomes.length, key, events: 2 ** 40 + first };
    let filled = 0;
    for (const [branch, count] of shareAmong(group, outcomes.length, probabilities.length, bounds))
      outcomes.fill(branch - 1, filled, (filled += count));
    yield outcomes;
  }
}
