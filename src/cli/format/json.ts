// Results as JSON, a piece at a time, since the whole may be longer than the longest string.

import type { PackedResult } from '../../methods/results.js';

export function* formatJson(results: PackedResult | readonly PackedResult[]): Generator<string> {
  if ('qubits' in results) {
    yield* formatOne(results);
    return;
  }
  for (const [at, result] of results.entries()) {
    yield at === 0 ? '[' : ',';
    yield* formatOne(result);
  }
  yield ']';
}

function* formatOne(result: PackedResult): Generator<string> {
  let separator = '{';
  for (const [name, value] of Object.entries(result)) {
    yield `${separator}"${name}":`;
    separator = ',';
    if (name === 'memory') {
      for (const [at, key] of result.memory!.entries()) yield `${at === 0 ? '[' : ','}"${key}"`;
      yield ']';
      continue;
    }
    const counts = name === 'counts' && result.counts;
    if (!counts) {
      yield JSON.stringify(value);
      continue;
    }
    for (let at = 0; at < counts.size; at++) {
      yield `${at === 0 ? '{' : ','}"${counts.keyAt(at)}":${counts.shotsAt(at)}`;
    }
    yield '}';
  }
  yield '}';
}
