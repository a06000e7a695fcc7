import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { FAMILY_NAMES } from '../../benchmarks/circuits.js';
import type { Report } from '../../benchmarks/report.js';
import { SECTION_NAMES } from '../../benchmarks/sections/section.js';
import { wasmSystem } from '../../src/platform/wasm-in-node.js';
import { runNode } from '../support/processes.js';

const folder = await mkdtemp(join(tmpdir(), 'qsim-benchmarks-'));
afterAll(() => rm(folder, { recursive: true }));
const at = (name: string) => join(folder, name);

const QUICK = '--qubits 8 --runs 1 --min-time 0 --precision f32';
const speed = (flags: string, ...more: string[]) =>
  runNode(['dist/benchmarks/speed.js', ...`${QUICK} ${flags}`.split(' '), ...more]);
const readReport = async (name: string) => JSON.parse(await readFile(at(name), 'utf8')) as Report;

/** Stands in for a Python with a peer: notes each request in NAME.log, and runs `reply`. */
async function pretendPython(name: string, reply: string): Promise<string> {
  const loop = `while read -r line; do echo "$line" >>"$0.log"; ${reply}; done`;
  await writeFile(at(name), `#!/bin/sh\necho ready\n${loop}\n`, { mode: 0o755 });
  return at(name);
}
const answer = (amplitudes: number[]) =>
  `echo '${JSON.stringify({ ms: 40, runs: 1, fusion: '2', msByFusion: {}, amplitudes })}'`;

// Two qubits are in use. Amplitudes are compared at 0, 1 and 3, and then at sampled indices, which are all 3.
const BOTH_ONES = [0, 0, 0, 0, 1, 0];
const program = at('ones.qasm');
await writeFile(
  program,
  'OPENQASM 2.0; include "qelib1.inc"; qreg q[127]; creg c[2];' +
    'x q[5]; cx q[5], q[90]; measure q[5] -> c[0];',
);

it('measures every section into one file, from which the same tables are made later', async () => {
  const flags = '--sections all --no-peers --start zero,dense --shots 100 --shard-counts 1,2';
  const { status, stdout, stderr } = await speed(flags, '--json', at('all.json'));
  const hasWasm = wasmSystem().isBuilt;
  expect({ status, stderr }).toEqual({
    status: 0,
    stderr: hasWasm ? '' : 'note: the section wasm is left out: run npm run build:wasm\n',
  });
  expect(stdout).toMatch(/^ +qft +8( +\d+){3}( +[\d.]+){3}$/m);

  const { sections } = await readReport('all.json');
  // Aer's scripts define the tasks of two sections, so without peers there are none.
  expect(Object.keys(sections)).toEqual(
    SECTION_NAMES.filter(
      (name) => name !== 'tasks' && name !== 'python' && (name !== 'wasm' || hasWasm),
    ),
  );
  expect(sections.circuits?.map(({ circuit, start }) => `${circuit} ${start}`)).toEqual(
    FAMILY_NAMES.flatMap((family) => [`${family} zero`, `${family} dense`]),
  );
  expect(sections.shards?.at(-1)).toMatchObject({ shards: 2 });
  expect((await speed('--from', at('all.json'))).stdout).toBe(stdout);
});

describe('with a peer', () => {
  it('runs it once for each circuit and basis, in the first Python that has it', async () => {
    const pythons = [at('absent'), await pretendPython('right', answer(BOTH_ONES))].join();
    const { status } = await speed(
      '--peers aer --start zero,dense --basis original,cx',
      ...['--files', program, '--python', pythons, '--json', at('peer.json')],
    );
    expect(status).toBe(0);
    expect((await readFile(at('right.log'), 'utf8')).match(/\n/g)).toHaveLength(2);
    const rows = (await readReport('peer.json')).sections.circuits!;
    expect(rows).toHaveLength(4);
    for (const { ms, peers } of rows) expect(peers['Qiskit Aer'].speedUp).toBe(40 / ms);

    const files = [at('peer.json'), at('peer.json')].join();
    await speed('--basis cx', '--from', files, '--chart', at('chart.svg'));
    const chart = await readFile(at('chart.svg'), 'utf8');
    expect(chart.match(/>CPU, 2 qubits.*?</g)).toEqual(
      Array(2).fill('>CPU, 2 qubits, f32, transpiled to cx<'),
    );
    expect(chart).toContain('>40.0 ms<');
  });

  it('hands it the transpiled gates', async () => {
    const python = await pretendPython('listener', 'exit');
    await speed('--peers aer --only qft --basis cz', '--python', python);
    const { gates } = JSON.parse(await readFile(at('listener.log'), 'utf8')) as {
      gates: { name: string; controls: number[] }[];
    };
    const names = gates.map(({ name, controls }) => 'c'.repeat(controls.length) + name);
    expect(new Set(names)).toEqual(new Set(['rz', 'sx', 'cz']));
  });

  it('goes on if it is not installed', async () => {
    const { status, stderr } = await speed('--only qft', '--python', at('absent'));
    expect(stderr).toMatch(/Google's qsim is left out: .*\n.*Qiskit Aer is left out/);
    expect(status).toBe(0);
  });

  it('fails if it has other amplitudes', async () => {
    const python = await pretendPython('wrong', answer(BOTH_ONES.map((part) => -part)));
    const { status, stderr } = await speed('--files', program, '--python', python);
    expect(stderr).toContain("ones disagrees with Google's qsim");
    expect(status).toBe(1);
  });

  it('fails if it crashes, but measures the rest', async () => {
    const python = await pretendPython('crash', 'echo out of memory >&2; exit 1');
    const { status, stdout, stderr } = await speed('--peers aer --only qft,qv', '--python', python);
    expect(stderr).toMatch(/Aer failed on qft: out of memory\n.*Aer failed on qv: out of memory/);
    expect(stdout).toMatch(/^ +qv +8 /m);
    expect(status).toBe(1);
  });
});

it.each([
  [['--qubit-counts', '9'], '--qubit-counts must be even'],
  [['--files', at('absent')], 'there is no such file'],
  [['--files', program, '--sections', 'accuracy'], 'leave out --files'],
  [['--from', 'package.json'], 'it was not written by --json'],
  [['--json', at('absent/results.json')], 'cannot write'],
])('refuses %j', async (words, message) => {
  const { status, stderr } = await speed('--no-peers', ...words);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});
