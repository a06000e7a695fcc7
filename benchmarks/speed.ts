// Times the benchmark circuits here and on each installed peer, and checks that the states agree.

import { writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import {
  choiceFlag,
  listFlag,
  numberFlag,
  switchFlag,
  textFlag,
  type FlagValues,
} from '#internal/cli/flags.js';
import { PLACEMENT_FLAGS } from '#internal/cli/placement-flags.js';
import { cpuInstructionSets, surveyGpus } from '#internal/devices/addon.js';
import { formatCount } from '#internal/devices/format.js';
import type { Placement } from '#internal/devices/placement-types.js';
import { place } from '#internal/devices/placement.js';
import { ArgumentError } from '#internal/errors.js';
import { FAMILY_NAMES } from './circuits.js';
import { runBenchmark } from './command.js';
import { findMismatch } from './cross-check.js';
import { measure } from './measure.js';
import { findPeers, runPeer, type Peer } from './peers.js';
import { formatReport, meanSpeedUps, type Row } from './report.js';
import {
  BASIS_CHOICES,
  familyWorkload,
  fileWorkload,
  inBasis,
  type Workload,
} from './workloads.js';

const LARGEST_SEED = 1e6;

const FLAGS = {
  qubits: numberFlag('N', 'An even number, at least 8; 24 by default'),
  seed: numberFlag('S', 'Chooses the random circuits; 1 by default'),
  only: listFlag({ ...choiceFlag(FAMILY_NAMES, FAMILY_NAMES.join()), placeholder: 'A,B,...' }),
  files: listFlag(textFlag('A,B,...', 'Time these programs in place of the families')),
  basis: choiceFlag(BASIS_CHOICES, 'Transpile to rz, sx, x and this gate first'),
  runs: numberFlag('N', 'Timed runs, of which the median counts; 3 by default'),
  dense: switchFlag('Start from a dense state, in which no qubit sleeps'),
  noPeers: switchFlag('Time qsim alone'),
  python: textFlag('PATH', 'The Python that has the peers; else $QSIM_BENCH_PYTHON or python3'),
  json: textFlag('FILE', 'Also write the results to this file'),
  ...PLACEMENT_FLAGS,
};

interface Settings {
  readonly qubits: number;
  readonly seed: number;
  readonly runs: number;
  readonly dense: boolean;
  readonly placement: Placement;
}

async function benchmark({
  qubits = 24,
  seed = 1,
  only = FAMILY_NAMES,
  files,
  basis = 'original',
  runs = 3,
  dense,
  noPeers,
  python = process.env.QSIM_BENCH_PYTHON ?? 'python3',
  json,
  ...placementOptions
}: FlagValues<typeof FLAGS>): Promise<void> {
  if (qubits < 8 || qubits % 2 !== 0) {
    throw new ArgumentError(`--qubits must be even and at least 8, not ${qubits}.`);
  }
  if (seed > LARGEST_SEED) throw new ArgumentError(`--seed must be at most ${LARGEST_SEED}.`);
  if (runs < 1) throw new ArgumentError('--runs must be at least 1.');

  const originals = files
    ? await Promise.all(files.map(fileWorkload))
    : only.map((family) => familyWorkload(family, qubits, seed));
  const workloads = originals.map((workload) => inBasis(workload, basis));
  qubits = Math.max(...workloads.map((workload) => workload.qubits));
  const { placement, notices } = await place(qubits, placementOptions);
  const found = noPeers ? { peers: [], notices: [] } : await findPeers(placement, python);
  for (const notice of [...notices, ...found.notices]) console.error(`note: ${notice}`);

  const settings = { qubits, seed, basis, runs, dense: dense ?? false, placement };
  const hardware = await describeHardware(placement);
  console.log(
    `${qubits} qubits in ${placement.precision} from ${dense ? 'a dense state' : '|0...0>'}, ` +
      `seed ${seed}, ${formatCount(placement.shardDevices.length, 'shard')} on ${hardware}\n`,
  );

  const rows: Row[] = [];
  for (const workload of workloads) rows.push(await compare(workload, settings, found.peers));
  console.log(formatReport(rows));
  if (json !== undefined) {
    const report = { ...settings, hardware, rows, meanSpeedUps: meanSpeedUps(rows) };
    await writeFile(json, `${JSON.stringify(report, null, 2)}\n`);
  }
}

/** Our state is freed before a peer makes its own. A mismatch makes the exit status 1. */
async function compare(workload: Workload, settings: Settings, peers: Peer[]): Promise<Row> {
  const { name, qubits, gates } = workload;
  const { runs } = settings;
  const shardDevices = settings.placement.shardDevices.slice(0, 2 ** qubits);
  const placement = { ...settings.placement, shardDevices };
  const { precision, threads } = placement;
  const { indices, amplitudes, ...ours } = await measure(workload, placement, settings);

  const results: [string, Row['peers'][string]][] = [];
  for (const peer of peers) {
    const theirs = await runPeer(peer, { qubits, gates, precision, threads, runs, indices });
    const mismatch = findMismatch(indices, amplitudes, theirs.amplitudes, precision);
    if (mismatch) {
      console.error(`error: ${name} disagrees with ${peer.name}: ${mismatch}`);
      process.exitCode = 1;
    }
    const { ms, msByFusion } = theirs;
    results.push([peer.name, { ms, speedUp: ms / ours.ms, msByFusion }]);
  }
  return { circuit: name, gates: gates.length, ...ours, peers: Object.fromEntries(results) };
}

async function describeHardware({ backend, shardDevices, threads }: Placement): Promise<string> {
  if (backend === 'cuda') {
    const used = (await surveyGpus()).gpus.filter((gpu) => shardDevices.includes(gpu.id));
    return used.map((gpu) => gpu.name).join(', ');
  }
  const instructionSet = process.env.QSIM_CPU_ISA ?? cpuInstructionSets()[0];
  return `${cpus().at(0)?.model ?? 'the CPU'} (${instructionSet}, ${formatCount(threads, 'thread')})`;
}

await runBenchmark(FLAGS, benchmark);
