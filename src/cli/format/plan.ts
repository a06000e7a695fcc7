import { isHostShard, type Placement, type ShardInfo } from '../../placement/types.js';
import { NETWORKS } from '../../sharding.js';
import type { Estimate, Forecast, StageCost } from '../../statevec/forecast.js';
import { formatBytes, plural } from '../../wording.js';
import { formatTable } from './table.js';

const MAX_STAGES_SHOWN = 32;

/** What `qsim plan --json` prints. */
export interface Plan extends Forecast, Pick<Placement, 'precision' | 'backend' | 'network'> {
  readonly qubits: number;
}

/** A plan for people to read. */
export function formatPlan(plan: Plan): string {
  const { qubits, precision, network, shards, stats, stages, estimate } = plan;
  const bytes = shards.reduce((sum, shard) => sum + shard.bytes, 0);
  return [
    `${plural(qubits, 'qubit')} in ${precision} (${formatBytes(bytes)}), ` +
      `${plural(shards.length, 'shard')} of ${formatBytes(shards[0].bytes)}` +
      (shards.length > 1 ? `, network model ${network}` : ''),
    formatMemory(shards),
    formatStages(stages),
    `${plural(stages.length, 'stage')}, ${plural(stats.exchanges, 'exchange')} ` +
      `moving ${formatBytes(stats.exchangedBytes)}` +
      (stats.exchangesBetweenHosts === undefined
        ? ', '
        : ` (${stats.exchangesBetweenHosts} between hosts), `) +
      `${stats.passes} ${stats.passes === 1 ? 'pass' : 'passes'}`,
    formatEstimate(estimate, shards.length > 1),
  ].join('\n\n');
}

/** Neighbouring GPUs that hold the same share a row. */
function formatMemory(shards: readonly ShardInfo[]): string {
  const counts = new Map<string, number>();
  for (const { device } of shards) counts.set(device, (counts.get(device) ?? 0) + 1);
  const numberOf = (device: string) => Number(device.split(':')[1]);
  const runs: { first: string; last: string; count: number }[] = [];
  for (const [device, count] of counts) {
    const run = runs.at(-1);
    if (run?.count === count && numberOf(run.last) + 1 === numberOf(device)) run.last = device;
    else runs.push({ first: device, last: device, count });
  }
  const rows = runs.map(({ first, last, count }) => [
    first === last ? first : `${first} to ${last}`,
    String(count),
    formatBytes(count * shards[0].bytes),
  ]);
  const table = formatTable([['device', 'shards each', 'memory each'], ...rows], {
    leftAligned: 1,
  });
  const { length } = shards.filter(isHostShard);
  const held = `\nOf these, ${plural(length, 'shard')} (${formatBytes(length * shards[0].bytes)}) would be in host memory.`;
  return length > 0 ? table + held : table;
}

function formatStages(stages: readonly StageCost[]): string {
  const rows = stages
    .slice(0, MAX_STAGES_SHOWN)
    .map(({ exchangedBytes, passes }, index) => [
      String(index + 1),
      index === 0 ? '-' : formatBytes(exchangedBytes),
      String(passes),
    ]);
  const hidden = stages.length - rows.length;
  const rest = hidden > 0 ? `\n... and ${plural(hidden, 'more stage')}; --json lists all` : '';
  return formatTable([['stage', 'exchange before it', 'passes'], ...rows]) + rest;
}

function formatEstimate(estimate: Estimate, hasExchanges: boolean): string {
  const { passSeconds, exchangeSeconds, hostSeconds, totalSeconds } = estimate;
  const time = (seconds: number) =>
    seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` : `${seconds.toFixed(2)} s`;
  if (!hasExchanges) return `An estimate of the passes' time: ${time(passSeconds)}`;
  const trips = hostSeconds === undefined ? [] : [hostSeconds];
  const rows = NETWORKS.map((network) => [
    network,
    ...[passSeconds, exchangeSeconds[network], ...trips, totalSeconds[network]].map(time),
  ]);
  const headings = ['network', 'passes', 'exchanges', ...trips.map(() => 'host trips'), 'total'];
  return (
    'An estimate of the time, in which transfers overlap with passes:\n' +
    formatTable([headings, ...rows], { leftAligned: 1 })
  );
}
