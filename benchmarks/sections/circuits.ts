// Times the circuits here and on each installed peer, and checks that the states agree.

import { formatTable } from '#internal/cli/format/table.js';
import { findMismatch } from '../cross-check.js';
import { measure, narrowed, probeAmplitudes, type Measurement } from '../measure.js';
import { startPeers, type Peer, type PeerTiming } from '../peers.js';
import type { Settings } from '../settings.js';
import { geometricMean } from '../statistics.js';
import type { Workload } from '../workloads.js';
import {
  FLOOR_HEADINGS,
  describeCase,
  floorCells,
  formatMs,
  groupBy,
  reportFault,
  type Section,
} from './section.js';

export interface CircuitRow extends Measurement {
  /** By the peer's name. One that failed on this circuit is absent. */
  readonly peers: Readonly<Record<string, PeerTiming & { speedUp: number }>>;
}

export const circuits: Section<CircuitRow> = {
  async *measure(settings) {
    const workloads = settings.workloads(settings.qubits);
    const peers = await startPeers(settings.peers, settings.pythons, settings.placement);
    try {
      for (const workload of workloads) yield* await compare(workload, peers, settings);
    } finally {
      await Promise.all(peers.map((peer) => peer.stop()));
    }
  },
  format: (rows) => groupBy(rows, describeCase).map(formatCase).join('\n\n'),
};

/** No two simulators hold a state at once. A peer's work is the same from every start. */
async function compare(
  workload: Workload,
  peers: readonly Peer[],
  settings: Settings,
): Promise<CircuitRow[]> {
  const placement = narrowed(settings.placement, workload.qubits);
  const ours: Measurement[] = [];
  for (const start of settings.starts) {
    ours.push(await measure(workload, start, placement, settings));
  }
  const theirs = peers.length > 0 ? await timePeers(workload, peers, settings) : [];
  return ours.map((row) => ({
    ...row,
    peers: Object.fromEntries(
      theirs.map(([name, timing]) => [name, { ...timing, speedUp: timing.ms / row.ms }]),
    ),
  }));
}

export async function timePeers(
  workload: Workload,
  peers: readonly Peer[],
  { placement, runs, minTime }: Settings,
): Promise<[string, PeerTiming][]> {
  const { name, basis, qubits, gates } = workload;
  const { precision, threads } = placement;
  const label = basis === 'original' ? name : `${name} in ${basis}`;
  const { indices, amplitudes } = await probeAmplitudes(workload, narrowed(placement, qubits));
  const request = { qubits, gates, precision, threads, runs, minTime, indices };
  const timings: [string, PeerTiming][] = [];
  for (const peer of peers) {
    try {
      const { amplitudes: theirs, ...timing } = await peer.run(request);
      const mismatch = findMismatch(indices, amplitudes, theirs, precision);
      if (mismatch) reportFault(`${label} disagrees with ${peer.name}: ${mismatch}`);
      else timings.push([peer.name, timing]);
    } catch (error) {
      reportFault(`${peer.name} failed on ${label}: ${(error as Error).message}`);
    }
  }
  return timings;
}

/** The geometric mean of our speed-ups over each peer that ran every one of the circuits. */
export function meanSpeedUps(rows: readonly CircuitRow[]): Record<string, number> {
  return Object.fromEntries(
    Object.keys(rows[0].peers)
      .filter((name) => rows.every((row) => name in row.peers))
      .map((name) => [name, geometricMean(rows.map((row) => row.peers[name].speedUp))]),
  );
}

function formatCase(rows: readonly CircuitRow[]): string {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row.peers)))];
  const mean = (msOf: (row: CircuitRow) => number) => geometricMean(rows.map(msOf));
  const speedUps = meanSpeedUps(rows);
  const peerCells = (ms: number, speedUp: number) => [formatMs(ms), speedUp.toFixed(2)];
  const table = formatTable([
    [
      ...['circuit', 'qubits', 'gates', 'passes', 'exchanges', ...FLOOR_HEADINGS],
      ...names.flatMap((name) => [`${name} ms`, 'speed-up']),
    ],
    ...rows.map(({ circuit, qubits, gates, passes, exchanges, peers, ...times }) => [
      circuit,
      ...[qubits, gates, passes, exchanges].map(String),
      ...floorCells(times),
      ...names.flatMap((name) =>
        name in peers ? peerCells(peers[name].ms, peers[name].speedUp) : ['', ''],
      ),
    ]),
    [
      ...['geometric mean', '', '', '', ''],
      ...floorCells({ ms: mean((row) => row.ms), floorMs: mean((row) => row.floorMs) }),
      ...names.flatMap((name) => {
        if (!(name in speedUps)) return ['', ''];
        const ms = mean((row) => row.peers[name].ms);
        return peerCells(ms, speedUps[name]);
      }),
    ],
  ]);
  const bandwidth = Math.max(...rows.map((row) => row.gigabytesPerSecond)).toFixed(0);
  return `Circuits ${describeCase(rows[0])} (a copy moves ${bandwidth} GB/s)\n${table}`;
}
