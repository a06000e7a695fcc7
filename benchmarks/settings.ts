// The flags of the speed benchmark, and what they come to.

import {
  choiceFlag,
  listFlag,
  numberFlag,
  switchFlag,
  textFlag,
  type Flag,
  type FlagValues,
} from '#internal/cli/flags.js';
import { PLACEMENT_FLAGS, SPEED_FLAGS, speedsWith } from '#internal/cli/placement-flags.js';
import { place } from '#internal/devices/place.js';
import { ArgumentError } from '#internal/errors.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '#internal/placement/options.js';
import type { Speeds } from '#internal/placement/speeds.js';
import type { Placement } from '#internal/placement/types.js';
import { ALL_FAMILY_NAMES, FAMILY_NAMES } from './circuits.js';
import { STARTS, type Start } from './measure.js';
import { PEER_KEYS, type PeerKey } from './peers.js';
import type { Repeats } from './repeat.js';
import { SECTION_NAMES, type SectionName } from './sections/section.js';
import { TASK_NAMES, type TaskName } from './tasks.js';
import {
  BASIS_CHOICES,
  familyWorkload,
  fileWorkload,
  inBasis,
  type BasisChoice,
  type Workload,
} from './workloads.js';

const LARGEST_SEED = 1e6;
const FEWEST_QUBITS = 8;

function choicesFlag<Choice extends string>(choices: readonly Choice[], note: string) {
  const flag: Flag<Choice[]> = listFlag(choiceFlag(choices, `${choices.join(', ')}; ${note}`));
  return { ...flag, placeholder: 'A,B,...' };
}

const countsFlag = (help: string) => listFlag(numberFlag('M,N,...', help));

export const FLAGS = {
  sections: choicesFlag([...SECTION_NAMES, 'all'], 'circuits by default'),
  qubits: numberFlag('N', 'An even number, at least 8; 24 by default'),
  seed: numberFlag('S', 'Chooses the random circuits; 1 by default'),
  only: choicesFlag(ALL_FAMILY_NAMES, 'the first seven by default'),
  files: listFlag(textFlag('A,B,...', 'Time these programs in place of the families')),
  basis: choicesFlag(BASIS_CHOICES, 'the others transpile to rz, sx, x and that gate'),
  start: choicesFlag(STARTS, 'zero by default'),
  runs: numberFlag('N', 'The fewest runs, of which the median counts; 3 by default'),
  minTime: numberFlag('MS', 'Keep on repeating for this long; 300 by default'),
  peers: choicesFlag(PEER_KEYS, 'all by default'),
  noPeers: switchFlag('Time qsim alone'),
  python: listFlag(textFlag('A,B,...', 'Pythons with peers; else $QSIM_BENCH_PYTHON or python3')),
  shots: numberFlag('N', 'For sampling; a million by default'),
  tasks: choicesFlag(TASK_NAMES, 'all by default'),
  qubitCounts: countsFlag('For growth with qubits; by default four sizes up to --qubits'),
  batchQubits: countsFlag('For batches; by default 4,8,12,16,20 up to --qubits'),
  densityQubits: countsFlag('For density matrices; by default 6,10,12 up to half of --qubits'),
  shardCounts: countsFlag('For growth with shards; 1,2,4,8 by default'),
  threadCounts: countsFlag('For growth with threads; by default 1 and --threads'),
  json: textFlag('FILE', 'Write the results to this file'),
  chart: textFlag('FILE', 'Draw the times of the circuits in this SVG file'),
  from: listFlag(textFlag('A,B,...', 'Measure nothing, and show the results in these JSON files')),
  ...PLACEMENT_FLAGS,
  ...SPEED_FLAGS,
};

export interface Settings extends Repeats {
  readonly sections: readonly SectionName[];
  /** With `--files`, those of the widest program. */
  readonly qubits: number;
  readonly seed: number;
  readonly bases: readonly BasisChoice[];
  readonly starts: readonly Start[];
  readonly peers: readonly PeerKey[];
  readonly pythons: readonly string[];
  readonly shots: number;
  readonly tasks: readonly TaskName[];
  readonly qubitCounts: readonly number[];
  readonly batchQubits: readonly number[];
  readonly densityQubits: readonly number[];
  readonly shardCounts: readonly number[];
  readonly threadCounts: readonly number[];
  readonly placement: Placement;
  /** For estimates. */
  readonly speeds: Speeds;
  /** Another place on the same kind of device, unless `changes` name a back end. */
  readonly placeWith: (qubits: number, changes?: PlacementOptions) => Promise<Placement>;
  /** Every circuit in every basis. Programs from files keep their own size. */
  readonly workloads: (qubits: number) => Workload[];
}

export async function settingsOf(flags: FlagValues<typeof FLAGS>): Promise<Settings> {
  const { seed = 1, runs = 3, minTime = 300, shots = 1e6, only = FAMILY_NAMES } = flags;
  const { basis: bases = ['original'], start: starts = ['zero'] } = flags;
  checkSize('--qubits', flags.qubits);
  for (const size of flags.qubitCounts ?? []) checkSize('--qubit-counts', size);
  if (flags.batchQubits?.some((size) => size < 4 || size % 2 === 1))
    throw new ArgumentError('--batch-qubits must be even and at least 4.');
  if (flags.densityQubits?.some((size) => size < 2))
    throw new ArgumentError('--density-qubits must be at least 2.');
  if (seed > LARGEST_SEED) throw new ArgumentError(`--seed must be at most ${LARGEST_SEED}.`);
  if (runs < 1) throw new ArgumentError('--runs must be at least 1.');
  if (shots < 1) throw new ArgumentError('--shots must be at least 1.');
  const sections = sectionsOf(flags);

  const files = flags.files && (await Promise.all(flags.files.map(fileWorkload)));
  const qubits = files ? Math.max(...files.map((file) => file.qubits)) : (flags.qubits ?? 24);
  const options: PlacementOptions = Object.fromEntries(
    Object.entries(flags).filter(([key]) => PLACEMENT_OPTION_NAMES.some((name) => name === key)),
  );
  const placement = await placeAndTell(qubits, options);
  const { backend, precision, threads } = placement;
  // `--gpus` may ask for more than there are, which only the back end `auto` allows.
  const alike = options.gpus === undefined ? { ...options, backend } : options;

  return {
    ...{ sections, qubits, seed, bases, starts, runs, minTime, shots, placement },
    speeds: speedsWith(placement, flags),
    peers: flags.noPeers ? [] : (flags.peers ?? PEER_KEYS),
    tasks: flags.tasks ?? TASK_NAMES,
    pythons: flags.python ?? (process.env.QSIM_BENCH_PYTHON ?? 'python3').split(','),
    qubitCounts:
      flags.qubitCounts ??
      [6, 4, 2, 0].map((fewer) => qubits - fewer).filter((size) => size >= FEWEST_QUBITS),
    batchQubits: flags.batchQubits ?? [4, 8, 12, 16, 20].filter((size) => size <= qubits),
    densityQubits: flags.densityQubits ?? [
      ...new Set([6, 10, 12].map((size) => Math.min(size, Math.floor(qubits / 2)))),
    ],
    shardCounts: flags.shardCounts ?? [1, 2, 4, 8],
    threadCounts: flags.threadCounts ?? [...new Set([1, threads])],
    placeWith: (size, changes = {}) =>
      placeAndTell(size, { ...(changes.backend ? { precision } : alike), ...changes }),
    workloads: (size) => {
      const originals = files ?? only.map((family) => familyWorkload(family, size, seed));
      return bases.flatMap((basis) => originals.map((workload) => inBasis(workload, basis)));
    },
  };
}

function sectionsOf({ sections = ['circuits'], files }: FlagValues<typeof FLAGS>): SectionName[] {
  const chosen = SECTION_NAMES.filter(
    (name) => sections.includes(name) || sections.includes('all'),
  );
  const resizing = chosen.find((name) =>
    [
      'qubits',
      'accuracy',
      'observable',
      'gradient',
      'batches',
      'batch-threads',
      'small-runs',
      'density',
      'methods',
    ].includes(name),
  );
  if (files && resizing) {
    throw new ArgumentError(`the section ${resizing} sizes its own circuits; leave out --files.`);
  }
  return chosen;
}

function checkSize(flag: string, qubits: number | undefined): void {
  if (qubits === undefined || (qubits >= FEWEST_QUBITS && qubits % 2 === 0)) return;
  throw new ArgumentError(`${flag} must be even and at least ${FEWEST_QUBITS}, not ${qubits}.`);
}

async function placeAndTell(qubits: number, options: PlacementOptions): Promise<Placement> {
  const { placement, notices } = await place(qubits, options);
  for (const notice of notices) console.error(`note: ${notice}`);
  return placement;
}
