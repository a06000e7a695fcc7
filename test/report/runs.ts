// Reports of made-up runs, for sizes and names that a quick run does not reach.

import { Circuit } from '../../src/circuit/circuit.js';
import type { Span } from '../../src/control/timeline.js';
import type { PackedResult, RunResult } from '../../src/methods/results.js';
import type { ReportContents } from '../../src/report/report.js';
import { packed } from '../support/internals.js';

export function resultWith(fields: Partial<RunResult> = {}): PackedResult {
  return packed({
    qubits: 2,
    precision: 'f64',
    backend: 'cpu',
    method: 'state-vector',
    shards: [{ index: 0, device: 'cpu', memory: 'host', rank: 0, bytes: 64 }],
    stats: { passes: 1, exchanges: 0, exchangedBytes: 0 },
    timings: { parseMs: 1, allocateMs: 2, simulateMs: 3, sampleMs: 4, totalMs: 10 },
    ...fields,
  });
}

export function reportWith(fields: Partial<ReportContents> = {}): ReportContents {
  return {
    file: 'bell.qasm',
    command: ['run', 'bell.qasm'],
    circuit: new Circuit(2).h(0).cx(0, 1).measureAll(),
    results: [resultWith()],
    seed: 7,
    spans: [],
    ...fields,
  };
}

/** Passes and exchanges by turns, each busy for 1 ms in every 4. */
export function manySpans(count: number): Span[] {
  return Array.from({ length: count }, (_, at) => ({
    kind: at % 2 === 0 ? 'pass' : 'exchange',
    startMs: 2 * at,
    endMs: 2 * at + 1,
    busyMs: 1,
    count: 1,
    bytes: at % 2 === 0 ? 0 : 1024,
  }));
}

/** Shards dealt out in order to ranks that have a GPU each. */
export function manyShards(count: number, ranks: number): RunResult['shards'] {
  return Array.from({ length: count }, (_, index) => {
    const rank = Math.floor((index * ranks) / count);
    return { index, device: `cuda:${rank % 8}`, memory: 'device', rank, bytes: 2 ** 30 };
  });
}
