// The circuits on 1, 2, 4, ... GPUs. Each result is checked against that of the fewest.

import { formatTable } from '#internal/cli/format/table.js';
import { usableGpus } from '#internal/placement/candidates.js';
import type { Placement } from '#internal/placement/types.js';
import { surveyGpus } from '#internal/platform/addon.js';
import { surveyHost } from '#internal/platform/host.js';
import { readScattered } from '#internal/statevec/access.js';
import { forecast } from '#internal/statevec/forecast.js';
import { sampleIndices } from '#internal/statevec/observe/sample.js';
import { narrowed, withShardedState } from '../measure.js';
import { repeat, timeOnce } from '../repeat.js';
import type { Settings } from '../settings.js';
import { geometricMean, median } from '../statistics.js';
import type { Workload } from '../workloads.js';
import { formatMs, groupBy, reportFault, type Section } from './section.js';

const SHOTS = 1000;
/** The largest relative error of the sampled amplitudes, and the shots that rounding may change. */
const TOLERANCE = { f32: { amplitudes: 1e-4, shots: 5 }, f64: { amplitudes: 1e-10, shots: 0 } };

interface ScalingRow {
  readonly circuit: string;
  readonly gpus: number;
  readonly ms: number;
  readonly estimateMs: number;
  readonly isRight: boolean;
}

interface Reading {
  readonly shots: Float64Array;
  readonly amplitudes: Float64Array;
}

export const scaling: Section<ScalingRow> = {
  async *measure(settings) {
    const firsts = new Map<string, Reading>();
    for (const gpus of await gpuCounts(settings)) {
      const widest =
        gpus === 0
          ? settings.placement
          : await settings.placeWith(settings.qubits, {
              gpus,
              gpuIds: undefined,
              shards: undefined,
            });
      for (const workload of settings.workloads(settings.qubits)) {
        const { name, basis, qubits, gates } = workload;
        const placement = narrowed(widest, qubits);
        const first = firsts.get(name + basis);
        const { ms, reading } = await runOn(placement, workload, settings, first);
        firsts.set(name + basis, first ?? reading);
        const isRight = !first || agree(first, reading, placement);
        if (!isRight) reportFault(`${name} on ${gpus} GPUs differs from its result on the fewest`);
        const { estimate } = await forecast([gates], qubits, placement, settings.speeds);
        const estimateMs = 1000 * estimate.totalSeconds[placement.network];
        yield { circuit: name, gpus, ms, estimateMs, isRight };
      }
    }
  },

  format(rows) {
    const lines = groupBy(rows, ({ gpus }) => gpus);
    const meanOf = (line: ScalingRow[], key: 'ms' | 'estimateMs' = 'ms') =>
      geometricMean(line.map((row) => row[key]));
    const table = formatTable([
      [
        'GPUs',
        ...lines[0].map(({ circuit }) => circuit),
        'mean',
        'estimate',
        'speed-up',
        'results',
      ],
      ...lines.map((line, at) => [
        String(line[0].gpus),
        ...[...line.map(({ ms }) => ms), meanOf(line), meanOf(line, 'estimateMs')].map(formatMs),
        (meanOf(lines[0]) / meanOf(line)).toFixed(2),
        at === 0 ? '' : line.every(({ isRight }) => isRight) ? 'agree' : 'DIFFER',
      ]),
    ]);
    return `Scaling from |0…0⟩, in ms\n${table}`;
  },
};

/** The powers of two, and all that there are. Without a GPU there is the one line of the CPU. */
async function gpuCounts({ placement }: Settings): Promise<number[]> {
  if (placement.backend !== 'cuda') return [0];
  const { length } = usableGpus({ host: surveyHost(), survey: await surveyGpus() });
  const powers = Array.from({ length: Math.ceil(Math.log2(length)) }, (_, at) => 2 ** at);
  return [...powers, length];
}

/** The amplitudes are read where the `first` reading's shots fell. */
function runOn(
  placement: Placement,
  { qubits, gates }: Workload,
  settings: Settings,
  first?: Reading,
) {
  return withShardedState(qubits, placement, async (state) => {
    const times = await repeat(settings, () => timeOnce(() => (state.reset(), state.apply(gates))));
    const shots = await sampleIndices(state, SHOTS, settings.seed);
    const amplitudes = await readScattered(state, [...(first?.shots ?? shots)]);
    return { ms: median(times), reading: { shots, amplitudes } };
  });
}

function agree(first: Reading, other: Reading, { precision }: Placement): boolean {
  const error = Math.hypot(...first.amplitudes.map((part, at) => part - other.amplitudes[at]));
  const drawn = new Set(first.shots);
  return (
    error <= TOLERANCE[precision].amplitudes * Math.hypot(...first.amplitudes) &&
    other.shots.filter((index) => !drawn.has(index)).length <= TOLERANCE[precision].shots
  );
}
