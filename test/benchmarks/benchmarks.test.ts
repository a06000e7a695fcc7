import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { FAMILY_NAMES, benchmarkProgram } from '../../benchmarks/circuits.js';
import { findMismatch } from '../../benchmarks/cross-check.js';
import { geometricMean, median } from '../../benchmarks/statistics.js';
import { runNode } from '../support/processes.js';

it('keeps the circuits that published figures were measured on', () => {
  const programs = FAMILY_NAMES.map((family) => benchmarkProgram(family, 30, 1)).join('');
  // The last digits of an angle may depend on the platform's arc cosine.
  const rounded = programs.replace(/\d\.\d+/g, (angle) => Number(angle).toFixed(6));
  expect(createHash('sha256').update(rounded).digest('hex').slice(0, 16)).toBe('4e5b468cb7624c03');
});

it('takes medians and geometric means', () => {
  expect([median([9, 1, 10]), median([4, 1, 2, 30])]).toEqual([9, 3]);
  expect(geometricMean([2, 8])).toBeCloseTo(4);
});

describe('the cross-check', () => {
  const check = (...theirs: number[]) => findMismatch([0, 5], [0.6, 0, 0, 0.8], theirs, 'f32');

  it('allows rounding', () => {
    expect(check(0.600001, 0, 0, 0.8)).toBeUndefined();
  });

  it('finds a wrong phase, a NaN and a missing amplitude', () => {
    expect(check(0.6, 0, 0, -0.8)).toBe('amplitude 5 is (0, 0.8) here and (0, -0.8) there');
    expect(check(NaN, 0, 0, 0.8)).toContain('amplitude 0');
    expect(check(0.6, 0)).toContain('amplitude 5');
  });
});

it('measures the peak of memory on 1 shard and on 4', async () => {
  const { status, stdout } = await runNode(['dist/benchmarks/memory.js', '--qubits', '18']);
  expect(stdout).toMatch(/^ +1 +0 +4 MiB .*\n +4 +\d+ +4 MiB /m);
  expect(status).toBe(0);
});
