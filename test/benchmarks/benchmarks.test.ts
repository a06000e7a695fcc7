import { createHash } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { FAMILY_NAMES, benchmarkProgram } from '../../benchmarks/circuits.js';
import { findMismatch } from '../../benchmarks/cross-check.js';
import { geometricMean, median } from '../../benchmarks/statistics.js';
import { runNode } from '../support/processes.js';

const folder = await mkdtemp(join(tmpdir(), 'qsim-benchmarks-'));
afterAll(() => rm(folder, { recursive: true }));

const speed = (...words: string[]) =>
  runNode(['dist/benchmarks/speed.js', '--qubits', '8', '--runs', '1', ...words]);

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

describe('the speed benchmark', () => {
  it('times all seven families, and writes JSON', async () => {
    const file = join(folder, 'speed.json');
    const { status, stdout } = await speed(
      '--no-peers',
      '--dense',
      '--shards',
      '2',
      '--json',
      file,
    );
    expect(status).toBe(0);
    expect(stdout).toMatch(/^ +qft +\d+ +\d+ +\d+ +[\d.]+$/m);
    const { rows } = JSON.parse(await readFile(file, 'utf8')) as { rows: { circuit: string }[] };
    expect(rows.map(({ circuit }) => circuit)).toEqual(FAMILY_NAMES);
  });

  it('goes on without a peer that is not installed', async () => {
    const python = join(folder, 'absent');
    const { status, stderr } = await speed(
      '--only',
      'qft',
      '--precision',
      'f32',
      '--python',
      python,
    );
    expect(stderr).toContain("Google's qsim is left out");
    expect(status).toBe(0);
  });

  it('fails if a peer has other amplitudes', async () => {
    const python = join(folder, 'wrong-peer');
    const answer = JSON.stringify({ ms: 1, msByFusion: {}, amplitudes: Array(32).fill(0) });
    await writeFile(python, `#!/bin/sh\ncat >/dev/null\necho '${answer}'\n`, { mode: 0o755 });
    const { status, stderr } = await speed(
      '--only',
      'qft',
      '--precision',
      'f32',
      '--python',
      python,
    );
    expect(stderr).toContain("qft disagrees with Google's qsim");
    expect(status).toBe(1);
  });
});

it('measures the peak of memory on 1 shard and on 4', async () => {
  const { status, stdout } = await runNode(['dist/benchmarks/memory.js', '--qubits', '18']);
  expect(stdout).toMatch(/^ +1 +0 +4 MiB .*\n +4 +\d+ +4 MiB /m);
  expect(status).toBe(0);
});
