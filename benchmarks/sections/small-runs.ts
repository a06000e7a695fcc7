// Whole calls of `run` on the circuits at small sizes, beside the peers' times for the gates alone.

import { circuitOf } from '#internal/circuit/circuit.js';
import { formatTable } from '#internal/cli/format/table.js';
import { LIBRARY_CONTEXT } from '#internal/methods/context.js';
import { run } from '#internal/run/run.js';
import { startPeers } from '../peers.js';
import { repeat, timeOnce } from '../repeat.js';
import { geometricMean, median } from '../statistics.js';
import { timePeers } from './circuits.js';
import { groupBy, type Section } from './section.js';

const SIZES = [8, 10, 12, 14, 16, 18];

interface SmallRow {
  readonly circuit: string;
  readonly qubits: number;
  /** With no plan kept, and as an optimiser's later calls are. */
  readonly ms: number;
  readonly againMs: number;
  /** By the peer's name. */
  readonly peerMs: Readonly<Record<string, number>>;
}

export const smallRuns: Section<SmallRow> = {
  async *measure(settings) {
    const { backend, precision, threads } = settings.placement;
    const peers = await startPeers(settings.peers, settings.pythons, settings.placement);
    try {
      for (const size of SIZES.filter((each) => each <= settings.qubits)) {
        for (const workload of settings.workloads(size)) {
          const { name, qubits, gates } = workload;
          const circuit = circuitOf({
            qubits,
            instructions: gates,
            registers: [],
            parameters: [],
            outputs: [],
          });
          const options = { backend, precision, threads, amplitudes: [0] };
          const again = () => timeOnce(() => run(circuit, options));
          const anew = () => (LIBRARY_CONTEXT.plans.clear(), again());
          const ms = median(await repeat(settings, anew));
          const againMs = median(await repeat(settings, again));
          const theirs = peers.length > 0 ? await timePeers(workload, peers, settings) : [];
          yield {
            circuit: name,
            qubits,
            ms,
            againMs,
            peerMs: Object.fromEntries(theirs.map(([peer, timing]) => [peer, timing.ms])),
          };
        }
      }
    } finally {
      await Promise.all(peers.map((peer) => peer.stop()));
    }
  },

  format(rows) {
    const lines = groupBy(rows, ({ qubits }) => qubits);
    const tableOf = (title: string, figureOf: (row: SmallRow) => number) =>
      `${title}\n${formatTable([
        ['qubits', ...lines[0].map(({ circuit }) => circuit), 'geometric mean'],
        ...lines.map((line) => [
          String(line[0].qubits),
          ...[...line.map(figureOf), geometricMean(line.map(figureOf))].map((figure) =>
            figure ? figure.toFixed(2) : '',
          ),
        ]),
      ])}`;
    const peers = [...new Set(rows.flatMap(({ peerMs }) => Object.keys(peerMs)))];
    return [
      tableOf('Milliseconds for a whole run', ({ ms }) => ms),
      tableOf('The same for a circuit whose shape has run before', ({ againMs }) => againMs),
      ...peers.flatMap((peer) => [
        tableOf(`Speed-up over the gates alone in ${peer}`, ({ ms, peerMs }) => peerMs[peer] / ms),
        tableOf(
          'The same for a shape that has run before',
          (row) => row.peerMs[peer] / row.againMs,
        ),
      ]),
    ].join('\n\n');
  },
};
