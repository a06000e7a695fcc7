import { describe, expect, it } from 'vitest';
import { formatResult } from '../../src/cli/format/result.js';
import type { RunResult } from '../../src/methods/results.js';
import { packed } from '../support/internals.js';
import { range } from '../support/random.js';

const RESULT: RunResult = {
  qubits: 2,
  precision: 'f64',
  backend: 'cuda',
  method: 'state-vector',
  shards: [0, 1].map((index) => ({
    index,
    device: `cuda:${index}`,
    memory: 'device',
    rank: 0,
    bytes: 32,
  })),
  stats: { passes: 1, exchanges: 0, exchangedBytes: 0 },
  timings: { parseMs: 1, allocateMs: 1, simulateMs: 1, sampleMs: 1, totalMs: 4.25 },
};

const linesOf = (fields: Partial<RunResult>) =>
  formatResult(packed({ ...RESULT, ...fields })).split('\n');

describe('formatResult', () => {
  it('draws counts in the order of their keys, and says where the state was', () => {
    expect(linesOf({ counts: { '11': 800, '00': 199, '10': 1 }, shots: 1000, seed: 7 })).toEqual([
      `00  199   19.9%  ${'█'.repeat(10)}`,
      '10    1    0.1%  ▏',
      `11  800   80.0%  ${'█'.repeat(40)}`,
      '',
      '2 qubits in f64 (64 B), 2 shards on cuda:0, cuda:1; 1,000 shots, seed 7; 4.3 ms',
    ]);
  });

  it('shows only the most frequent of very many outcomes', () => {
    const keyOf = (index: number) => index.toString(2).padStart(18, '0');
    const counts = Object.fromEntries(range(200_000).map((index) => [keyOf(index), 1]));
    counts[keyOf(777)] = 200_001;
    const lines = linesOf({ counts });
    expect(lines).toHaveLength(35);
    expect(lines[0]).toContain(`${keyOf(777)}  200001   50.0%`);
    expect(lines[32]).toBe(
      '... and 199,968 more outcomes with 50.0% of the shots; --json lists all',
    );
  });

  it('lists amplitudes with their bits and probabilities', () => {
    const timings = { ...RESULT.timings, totalMs: 1234 };
    expect(linesOf({ amplitudes: [[1, 0, -0.5]], timings })).toEqual([
      'index  bits  re          im  probability',
      '    1    01   0  -0.5000000    0.2500000',
      '',
      '2 qubits in f64 (64 B), 2 shards on cuda:0, cuda:1; 1.23 s',
    ]);
  });
});
