import { formatTable } from '#internal/cli/table.js';
import { geometricMean } from './statistics.js';

/** The times of one circuit. */
export interface Row {
  readonly circuit: string;
  readonly gates: number;
  readonly passes: number;
  readonly exchanges: number;
  readonly ms: number;
  /** By the peer's name. Every row has the same peers. */
  readonly peers: Readonly<
    Record<string, { ms: number; speedUp: number; msByFusion: Readonly<Record<string, number>> }>
  >;
}

/** The geometric mean of our speed-ups over each peer. */
export function meanSpeedUps(rows: readonly Row[]): Record<string, number> {
  return Object.fromEntries(
    Object.keys(rows[0].peers).map((name) => [
      name,
      geometricMean(rows.map((row) => row.peers[name].speedUp)),
    ]),
  );
}

export function formatReport(rows: readonly Row[]): string {
  const names = Object.keys(rows[0].peers);
  const meanMs = (msOf: (row: Row) => number) => geometricMean(rows.map(msOf)).toFixed(1);
  const speedUps = meanSpeedUps(rows);
  const peerHeadings = names.flatMap((name) => [`${name} ms`, 'speed-up']);
  const peerMeans = names.flatMap((name) => [
    meanMs((row) => row.peers[name].ms),
    speedUps[name].toFixed(2),
  ]);
  return formatTable([
    ['circuit', 'gates', 'passes', 'exchanges', 'ms', ...peerHeadings],
    ...rows.map(({ circuit, gates, passes, exchanges, ms, peers }) => [
      circuit,
      ...[gates, passes, exchanges].map(String),
      ms.toFixed(1),
      ...names.flatMap((name) => [peers[name].ms.toFixed(1), peers[name].speedUp.toFixed(2)]),
    ]),
    ['geometric mean', '', '', '', meanMs((row) => row.ms), ...peerMeans],
  ]);
}
