// A random case as a table of points, with every output, and the check of what comes back.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { joinedRanks } from '../../src/platform/launcher.js';
import type { TableOptions } from '../../src/run/read-request.js';
import { StateVector } from '../../src/run/state-vector.js';
import type { TableResult } from '../../src/run/sweep-table.js';
import { range } from '../support/random.js';
import { expectationOf } from '../support/reference-observables.js';
import { distance } from '../support/reference.js';
import { describeTarget, type Target } from '../support/targets.js';
import { differencesOf, probabilitiesOf, stateOf } from '../support/variational-cases.js';
import type { Case } from '../support/variational-cases.js';
import { withState } from '../support/with-state.js';

const WEIGHTS = [0.5, -2, 0, 0, 1, 3];

/** The columns are not in the circuit's order. */
export function tableOf({ points }: Case) {
  return { names: ['c', 'a', 'b'], values: points.flatMap(({ a, b, c }) => [c, a, b]) };
}

export function tableOptionsOf({ observables, someQubits, points }: Case): TableOptions {
  return {
    observable: observables,
    probabilities: someQubits,
    amplitudes: [1, 0],
    mostLikely: 2,
    states: true,
    gradient: ['c', 'a'],
    weights: WEIGHTS.slice(0, 2 * points.length),
  };
}

type Found = Pick<
  TableResult,
  'expectation' | 'gradient' | 'probabilities' | 'amplitudes' | 'states' | 'mostLikely'
>;

export function expectTable(
  found: Found,
  test: Case,
  start: Float64Array | undefined,
  target: Target,
): void {
  const label = describeTarget(target) + JSON.stringify(test);
  const states = test.points.map((point) => stateOf(test, point, start));
  const scale =
    (target.options.precision === 'f32' ? 1e-4 : 1e-11) * probabilitiesOf(states[0], [])[0];
  const expectClose = (
    values: ArrayLike<number> | undefined,
    of: (state: Float64Array) => Iterable<number>,
  ) =>
    expect(
      distance(
        values!,
        states.flatMap((state) => [...of(state)]),
      ),
      label,
    ).toBeLessThan(scale);
  expectClose(found.states, (state) => state);
  expectClose(found.amplitudes, (state) => [state[2], state[3], state[0], state[1]]);
  expectClose(found.expectation, (state) =>
    test.observables.map((terms) => expectationOf(state, terms)),
  );
  expectClose(found.probabilities, (state) => probabilitiesOf(state, test.someQubits));
  expectClose(
    found.mostLikely!.map(([[, probability]]) => probability),
    (state) => probabilitiesOf(state, range(test.qubits)).sort().slice(-1),
  );
  const gradient = test.points.flatMap((point, at) => {
    const each = differencesOf(test, point, start);
    return [2, 0].map(
      (name) => WEIGHTS[2 * at] * each[name] + WEIGHTS[2 * at + 1] * each[3 + name],
    );
  });
  expect(distance(found.gradient!, gradient), label).toBeLessThan(Math.max(50 * scale, 1e-4));
}

/** Ranks share the file of rank 0. */
export async function withSavedState(
  amplitudes: Float64Array,
  use: (path: string) => Promise<void>,
): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'qsim-start-'));
  const [path] = (await (await joinedRanks())?.channel.gather(join(folder, 'start.qsim'))) ?? [
    join(folder, 'start.qsim'),
  ];
  try {
    await withState(StateVector.fromArray(amplitudes, { backend: 'cpu' }), (state) =>
      state.save(path),
    );
    await use(path);
  } finally {
    await (await joinedRanks())?.channel.gather(0);
    await rm(folder, { recursive: true });
  }
}
