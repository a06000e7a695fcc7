// Measures how long a run goes on after it is told to stop. Over the limit makes the exit status 1.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Circuit } from '#internal/circuit/circuit.js';
import { numberFlag } from '#internal/cli/flags.js';
import { formatTable } from '#internal/cli/format/table.js';
import { PLACEMENT_FLAGS } from '#internal/cli/placement-flags.js';
import type { PlacementOptions } from '#internal/placement/options.js';
import type { RunOptions } from '#internal/run/read-request.js';
import { run, sweep } from '#internal/run/run.js';
import { runBenchmark } from './command.js';
import { denseCircuit } from './dense-state.js';

const FLAGS = {
  qubits: numberFlag('N', 'Of the large state; 27 by default'),
  after: numberFlag('MS', 'How long each run goes before it is stopped; 1500 by default'),
  limit: numberFlag('MS', 'The longest that stopping may take; 1000 by default'),
  ...PLACEMENT_FLAGS,
};

type Work = (signal: AbortSignal) => Promise<unknown>;

function repeated(circuit: Circuit, times: number): Circuit {
  const whole = new Circuit(circuit.qubits);
  for (let time = 0; time < times; time++) whole.append(circuit);
  return whole;
}

/** Runs that each take far longer than they are given, for a reason of their own. */
function longRuns(
  qubits: number,
  placement: PlacementOptions,
  folder: string,
): Record<string, () => Work> {
  const running =
    (circuit: Circuit, options: RunOptions = {}): Work =>
    (signal) =>
      run(circuit, { ...placement, ...options, signal });
  const noise = {
    version: 1,
    gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.1 }],
  } as const;
  return {
    'long passes': () => running(repeated(denseCircuit(qubits), 5000)),
    'a million gates': () => running(repeated(denseCircuit(20), 17_000)),
    'many shots': () => running(denseCircuit(10), { shots: 2e9 }),
    'many outcomes': () => running(denseCircuit(22), { shots: 2e9 }),
    noise: () =>
      running(repeated(denseCircuit(12), 20), { noise, shots: 1e6, method: 'trajectories' }),
    'density matrix': () =>
      running(repeated(denseCircuit(qubits >> 1), 2000), { noise, method: 'density-matrix' }),
    entropies: () => {
      const circuit = repeated(denseCircuit(22), 12);
      const entropy = Array.from({ length: 11 }, (_, at) => 2 * at);
      for (let time = 0; time < 20; time++) circuit.snapshot('half', { entropy });
      return running(circuit);
    },
    'many shots that branch': () => {
      const circuit = new Circuit(2);
      for (let bit = 0; bit < 40; bit++) circuit.rx(1, 0).cx(0, 1).measure(1, bit);
      return running(circuit, { noise, shots: 2e9, method: 'trajectories' });
    },
    gradients: () => {
      const circuit = repeated(denseCircuit(20).rx('a', 0), 20);
      const observable = Array<string>(2000).fill('Z0');
      return running(circuit, { observable, gradient: true, params: { a: 1 } });
    },
    'a sweep': () => {
      const points = Array.from({ length: 100_000 }, (_, a) => ({ a }));
      return (signal) => sweep(denseCircuit(12).rx('a', 0), points, { ...placement, signal });
    },
    'a sweep of deep circuits': () => {
      const points = Array.from({ length: 10_000 }, (_, a) => ({ a }));
      const circuit = repeated(denseCircuit(17).rx('a', 0), 500);
      return (signal) => sweep(circuit, points, { ...placement, observable: 'Z0', signal });
    },
    saves: () => async (signal) => {
      for (;;)
        await running(new Circuit(Math.min(qubits, 25)), { save: join(folder, 'state') })(signal);
    },
  };
}

/** The longest time for which a signal would have gone unseen, and the time from one to the end. */
async function measureSignal(work: Work, afterMs: number): Promise<number[]> {
  const controller = new AbortController();
  let [tickedAt, deafMs] = [performance.now(), 0];
  const tick = () => {
    deafMs = Math.max(deafMs, performance.now() - tickedAt);
    tickedAt = performance.now();
  };
  const ticker = setInterval(tick, 1);
  const ended = work(controller.signal).catch((error: unknown) => error);
  await setTimeout(afterMs);
  tick();
  clearInterval(ticker);
  controller.abort();
  const outcome = await ended;
  if (outcome !== controller.signal.reason)
    throw new Error('it was not stopped', { cause: outcome });
  return [deafMs, performance.now() - tickedAt];
}

/** From Ctrl-C to the exit of `qsim run`. */
async function measureInterrupt(program: string, afterMs: number): Promise<number[]> {
  const command = fileURLToPath(new URL('../cli/main.js', import.meta.url));
  const child = spawn(process.execPath, [command, 'run', '-'], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(child, 'exit');
  child.stdin.end(program);
  await setTimeout(afterMs);
  const sentAt = performance.now();
  child.kill('SIGINT');
  await exited;
  if (child.exitCode !== 130)
    throw new Error(`it ended with ${child.exitCode ?? child.signalCode}`);
  return [0, performance.now() - sentAt];
}

await runBenchmark(FLAGS, async ({ qubits = 27, after = 1500, limit = 1000, ...placement }) => {
  const times = new Map<string, number[]>();
  const folder = await mkdtemp(join(tmpdir(), 'qsim-stop-'));
  try {
    for (const [name, prepare] of Object.entries(longRuns(qubits, placement, folder))) {
      times.set(name, await measureSignal(prepare(), after));
    }
  } finally {
    await rm(folder, { recursive: true });
  }
  const program = (width: number, layers: number) =>
    `include "qelib1.inc"; qreg a[${width}]; qreg b[${width}];\n${'rx(1) a; ry(1) b; cx a, b; cx a[0], a[1];\n'.repeat(layers)}`;
  times.set('Ctrl-C in a run', await measureInterrupt(program(qubits >> 1, 2000), after));
  times.set('Ctrl-C in reading', await measureInterrupt(program(2, 300_000), after));

  const rows = [...times].map(([name, each]) => [name, ...each.map((ms) => ms.toFixed(0))]);
  console.log(
    formatTable([['work', 'longest unseen, ms', 'stopping, ms'], ...rows], { leftAligned: 1 }),
  );
  if ([...times.values()].some(([deafMs, stopMs]) => deafMs + stopMs > limit)) {
    console.error(`Stopping may take more than ${limit} ms.`);
    process.exitCode = 1;
  }
});
