import type { Report } from '../statevec/progress.js';
import type { Chance } from '../statevec/stops.js';
import { ShotMeans } from './means.js';
import type { Found, Point, Reader } from './readings.js';

/** The readings of one point, over all its histories. */
export class Findings {
  readonly #expectations = new ShotMeans();
  #found: Found = {};
  #couldBranch = false;

  constructor(private readonly reader: Reader) {}

  readonly onChance = (chance: Chance): void => {
    this.reader.onChance?.(chance);
    this.#couldBranch = true;
  };

  /** Reads the state in which the engine has ended a history of so many shots. */
  async read(point: Point, shots: number, report?: Report): Promise<void> {
    this.#found = await this.reader.read(point, report);
    this.#expectations.add([this.#found.expectation ?? []].flat(), shots);
  }

  finish(): Found {
    const { expectation } = this.#found;
    if (!this.#couldBranch || expectation === undefined) return this.#found;
    const shaped = (values: number[]) => (Array.isArray(expectation) ? values : values[0]);
    return {
      expectation: shaped(this.#expectations.means),
      standardError: shaped(this.#expectations.standardErrors()),
    };
  }
}
