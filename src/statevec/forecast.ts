// What running gates would cost. It takes the commands of a real run, and hands them to no device.

import type { Gate } from '../circuit/gates.js';
import type { Speeds } from '../placement/speeds.js';
import type { Placement, ShardInfo } from '../placement/types.js';
import { commandsOf, firstSliceOf } from '../plan/exchange/overlap.js';
import { nextTurn } from '../platform/index.js';
import { NETWORKS, type Network } from '../sharding.js';
import { Estimator } from './estimator.js';
import { plannerFor } from './planner-for.js';
import { describeShards } from './sharded-state.js';
import { countExchange, noStats, type Stats } from './stats.js';

export interface StageCost {
  /** The bytes of the exchange that starts it. The first stage has none. */
  readonly exchangedBytes: number;
  passes: number;
}

/** How long the passes and the links are busy, and the whole time, in which they overlap. */
export interface Estimate {
  readonly passSeconds: number;
  readonly exchangeSeconds: Record<Network, number>;
  /** With shards in host memory: their trips, and what those carry in both directions together. */
  readonly hostSeconds?: number;
  readonly hostBytes?: number;
  readonly totalSeconds: Record<Network, number>;
}

export interface Forecast {
  readonly shards: readonly ShardInfo[];
  readonly stats: Stats;
  readonly stages: StageCost[];
  readonly estimate: Estimate;
}

/** Plans batches of gates in turn from |0...0>. The speeds change the estimate, and not the plan. */
export async function forecast(
  batches: readonly (readonly Gate[])[],
  qubits: number,
  placement: Placement,
  speeds: Speeds,
  signal?: AbortSignal,
): Promise<Forecast> {
  const planner = plannerFor(qubits, placement);
  const { layout, target } = planner;
  const stats = noStats(placement.hosts !== undefined);
  const stages: StageCost[] = [{ exchangedBytes: 0, passes: 0 }];
  const estimators = NETWORKS.map((network) => new Estimator(placement, speeds, network));
  for (const gates of batches) {
    for (const command of commandsOf(planner.gates(gates), layout, target)) {
      if (command.kind === 'swap') {
        const { swap, slice } = command;
        for (const estimator of estimators) {
          if (slice.ones === 0) {
            const exchange = firstSliceOf(swap, slice, layout, estimator.network);
            estimator.startExchange(exchange);
            const isPlanned = estimator.network === placement.network;
            const exchangedBytes = isPlanned ? countExchange(stats, exchange, slice, placement) : 0;
            if (exchangedBytes > 0) stages.push({ exchangedBytes, passes: 0 });
          }
          estimator.addSlice(slice);
        }
      } else if (command.kind === 'pass') {
        const { pass, slice } = command;
        for (const estimator of estimators) estimator.addPass(pass, slice);
        if (pass.kind === 'clear' || slice.ones !== 0) continue;
        stats.passes++;
        stages[stats.exchanges].passes++;
      } else {
        // Lets an interrupt be seen.
        await nextTurn();
        signal?.throwIfAborted();
      }
    }
    for (const estimator of estimators) estimator.finish();
  }
  const devices = placement.shardDevices.map((id) => (placement.backend !== 'cuda' ? -1 : id));
  const byNetwork = (name: 'exchangeSeconds' | 'totalSeconds') =>
    Object.fromEntries(estimators.map((own) => [own.network, own[name]])) as Record<
      Network,
      number
    >;
  const [{ passSeconds, hostSeconds, hostBytes }] = estimators;
  const estimate = {
    passSeconds,
    exchangeSeconds: byNetwork('exchangeSeconds'),
    ...(placement.inHost && { hostSeconds, hostBytes }),
    totalSeconds: byNetwork('totalSeconds'),
  };
  return { shards: describeShards(devices, qubits, placement), stats, stages, estimate };
}
