// The results of one run, as they are saved, read back and printed.

import { readFile, writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { ArgumentError } from '#internal/errors.js';
import type { Placement } from '#internal/placement/types.js';
import { chooseInstructionSet, surveyGpus } from '#internal/platform/addon.js';
import { plural } from '#internal/wording.js';
import { accuracy } from './sections/accuracy.js';
import { batchThreads, batches } from './sections/batches.js';
import { circuits, type CircuitRow } from './sections/circuits.js';
import { density } from './sections/density.js';
import { growthWithQubits, growthWithShards, growthWithThreads } from './sections/growth.js';
import { methods } from './sections/methods.js';
import { overlap } from './sections/overlap.js';
import { sampling } from './sections/sampling.js';
import { scaling } from './sections/scaling.js';
import type { Section, SectionName } from './sections/section.js';
import { smallRuns } from './sections/small-runs.js';
import { startUp } from './sections/start-up.js';
import { swap } from './sections/swap.js';
import { python } from './sections/python.js';
import { tasks } from './sections/tasks.js';
import { gradient, observable } from './sections/variational.js';
import { wasm } from './sections/wasm.js';
import type { Settings } from './settings.js';

const FORMAT = 'qsim-benchmark-1';

export const SECTIONS: Readonly<Record<SectionName, Section<unknown>>> = {
  circuits,
  swap,
  sampling,
  observable,
  gradient,
  batches,
  'batch-threads': batchThreads,
  'small-runs': smallRuns,
  density,
  methods,
  'start-up': startUp,
  qubits: growthWithQubits,
  shards: growthWithShards,
  threads: growthWithThreads,
  overlap,
  scaling,
  accuracy,
  wasm,
  tasks,
  python,
};

export interface Report extends Pick<Settings, 'qubits' | 'seed' | 'placement'> {
  readonly format: typeof FORMAT;
  /** The words that followed `npm run bench --`. */
  readonly flags: readonly string[];
  readonly hardware: string;
  readonly sections: { [Name in SectionName]?: Name extends 'circuits' ? CircuitRow[] : unknown[] };
}

export async function emptyReport({ qubits, seed, placement }: Settings): Promise<Report> {
  const [flags, hardware] = [process.argv.slice(2), await describeHardware(placement)];
  return {
    format: FORMAT,
    flags,
    hardware,
    qubits,
    seed,
    placement: { ...placement, ranks: undefined },
    sections: {},
  };
}

export function describeReport({ qubits, seed, placement, hardware }: Report): string {
  const shards = plural(placement.shardDevices.length, 'shard');
  return `${qubits} qubits in ${placement.precision}, seed ${seed}, ${shards} on ${hardware}`;
}

export function printSection({ sections }: Report, name: SectionName): void {
  const rows = sections[name] ?? [];
  if (rows.length > 0) console.log(`\n${SECTIONS[name].format(rows)}`);
}

export async function writeOutput(path: string, text: string): Promise<void> {
  await writeFile(path, `${text}\n`).catch((error: Error) => {
    throw new ArgumentError(`cannot write ${path}: ${error.message}.`, { cause: error });
  });
}

export async function readReport(path: string): Promise<Report> {
  try {
    const report = JSON.parse(await readFile(path, 'utf8')) as Report | null;
    if (report?.format !== FORMAT) throw new Error('it was not written by --json');
    return report;
  } catch (error) {
    throw new ArgumentError(`cannot read ${path}: ${(error as Error).message}.`, { cause: error });
  }
}

async function describeHardware({ backend, shardDevices, threads }: Placement): Promise<string> {
  if (backend === 'cuda') {
    const used = (await surveyGpus()).gpus.filter((gpu) => shardDevices.includes(gpu.id));
    return used.map((gpu) => gpu.name).join(', ');
  }
  const instructionSet = backend === 'wasm' ? 'WebAssembly' : chooseInstructionSet();
  return `${cpus().at(0)?.model ?? 'the CPU'} (${instructionSet}, ${plural(threads, 'thread')})`;
}
