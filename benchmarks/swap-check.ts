// Compares swapIndexBits with cuStateVec's multi-device swap, on random pairs and masks.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { numberFlag, textFlag } from '#internal/cli/flags.js';
import { PLACEMENT_FLAGS } from '#internal/cli/placement-flags.js';
import { DeviceError } from '#internal/errors.js';
import { StateVector } from '#internal/run/state-vector.js';
import type { BitPair } from '#internal/statevec/index-bit-swap.js';
import { runBenchmark } from './command.js';

const FLAGS = {
  cases: numberFlag('N', '200 by default'),
  seed: numberFlag('S', '1 by default'),
  python: textFlag('PATH', 'The Python that has CuPy; $QSIM_BENCH_PYTHON or python3 by default'),
  backend: PLACEMENT_FLAGS.backend,
};

/** cuStateVec takes no more, and no pair of two local bits. */
const MOST_GLOBAL_BITS = 5;
const MOST_LOCAL_BITS = 13;

interface Case {
  readonly qubits: number;
  readonly shards: number;
  readonly pairs: BitPair[];
  readonly mask: BitPair[];
}

function randomCase(name: string): Case {
  const bytes = [...createHash('sha512').update(name).digest()];
  const below = (limit: number) => bytes.pop()! % limit;
  const take = (bits: number[]) => bits.splice(below(bits.length), 1)[0];
  const [globalBits, localBits] = [1 + below(MOST_GLOBAL_BITS), 1 + below(MOST_LOCAL_BITS)];
  const local = Array.from({ length: localBits }, (_, bit) => bit);
  const global = Array.from({ length: globalBits }, (_, bit) => localBits + bit);
  const pairs: BitPair[] = [];
  for (let left = 1 + below(globalBits); left > 0 && global.length > 0; left--) {
    const first = take(global);
    const others = global.length > 0 && below(3) === 0 ? global : local;
    if (others.length > 0) pairs.push([take(others), first]);
  }
  const rest = [...local, ...global];
  const length = Math.min(below(4), rest.length);
  const mask = Array.from({ length }, (): BitPair => [take(rest), below(2)]);
  return { qubits: localBits + globalBits, shards: 2 ** globalBits, pairs, mask };
}

/** For each case and index, the index whose amplitude cuStateVec leaves there. */
function askPeer(python: string, cases: readonly Case[]): number[][] {
  // This file runs from dist/benchmarks, and the script stays with the sources.
  const script = new URL('../../benchmarks/peers/custatevec_swap.py', import.meta.url);
  const input = cases.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  const { status, stdout, stderr, error } = spawnSync(python, [fileURLToPath(script)], {
    input,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new DeviceError(`cuStateVec did not run: ${stderr || error?.message}`);
  return stdout.split('\n', cases.length).map((line) => JSON.parse(line) as number[]);
}

await runBenchmark(FLAGS, async ({ cases: count = 200, seed = 1, python, backend = 'cuda' }) => {
  const cases = Array.from({ length: count }, (_, index) => randomCase(`${seed} ${index}`));
  const answers = askPeer(python ?? process.env.QSIM_BENCH_PYTHON ?? 'python3', cases);
  let agreed = 0;
  for (const [index, { qubits, shards, pairs, mask }] of cases.entries()) {
    const network = index & 1 ? 'full-mesh' : 'switch';
    const precision = index & 2 ? 'f64' : 'f32';
    const values = new Float64Array(2 * 2 ** qubits).map((_, at) => at);
    const state = await StateVector.fromArray(values, { backend, shards, network, precision });
    await state.swapIndexBits(pairs, { mask });
    const found = await state.toArray();
    await state.dispose();
    if (found.every((value, at) => value === 2 * answers[index][at >> 1] + (at & 1))) agreed++;
    else console.error(`differs: ${JSON.stringify({ ...cases[index], network, precision })}`);
  }
  console.log(`${agreed} of ${count} swaps agree with cuStateVec`);
  if (agreed < count) process.exitCode = 1;
});
