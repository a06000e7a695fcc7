// The requests of `runAll`: one for each circuit, from options that they share.

import { dataOf, type Circuit } from '../circuit/circuit.js';
import { checkParameterObject } from '../circuit/parameters/binding.js';
import { ArgumentError, about } from '../errors.js';
import type { RunRequest } from '../methods/request.js';
import { seedOfPoint } from '../methods/shots/random.js';
import { copyList } from '../options.js';
import { describeValue } from '../wording.js';
import { checkSeed } from './arguments.js';
import { checkRunOptionNames, readRequest, type RunOptions } from './read-request.js';

export function readRequests(circuits: readonly Circuit[], options: RunOptions): RunRequest[] {
  if (!Array.isArray(circuits)) {
    throw new ArgumentError(`runAll needs an array of circuits, not ${describeValue(circuits)}.`);
  }
  checkRunOptionNames(options);
  if (options.save !== undefined) {
    throw new ArgumentError('runAll has many final states; save one of them with a single run.');
  }
  const { params = {} } = options;
  checkParameterObject(params);
  const [seed, unused] = [checkSeed(options.seed), new Set(Object.keys(params))];
  const requests = copyList<Circuit>(circuits).map((circuit, at) => {
    const title = `circuit ${at + 1}`;
    try {
      const data = dataOf(circuit, 'runAll');
      const names = data.parameters
        .flatMap(({ name }) => namesCovering(name))
        .filter((name) => Object.hasOwn(params, name));
      for (const name of names) unused.delete(name);
      const own = Object.fromEntries(names.map((name) => [name, params[name]]));
      return {
        ...readRequest(data, { ...options, params: own, seed: seedOfPoint(seed, at) }),
        title,
      };
    } catch (error) {
      throw about(title, error);
    }
  });
  const [unknown] = unused;
  if (unknown === undefined || requests.length === 0) return requests;
  throw new ArgumentError(
    `none of the circuits has a parameter ${describeValue(unknown)}; leave it out of \`params\`.`,
  );
}

/** The names under which a value for `w[1][2]` may come: `w`, `w[1]` and its own. */
function namesCovering(name: string): string[] {
  return [...Array.from(name.matchAll(/\[/g), ({ index }) => name.slice(0, index)), name];
}
