// Simulates and samples one dense state, then prints its size and the peak of resident memory.

import type { Precision } from '#internal/placement/precision.js';
import { run } from '#internal/run/run.js';
import { denseCircuit } from './dense-state.js';

export interface MemoryRequest {
  readonly qubits: number;
  readonly precision: Precision;
  readonly shards: number;
}

export interface MemoryUse {
  readonly stateBytes: number;
  readonly peakBytes: number;
  readonly exchanges: number;
}

const { qubits, ...options } = JSON.parse(process.argv[2]) as MemoryRequest;
const { shards, stats } = await run(denseCircuit(qubits), { ...options, backend: 'cpu' });
const use: MemoryUse = {
  stateBytes: shards.reduce((sum, shard) => sum + shard.bytes, 0),
  peakBytes: 1024 * process.resourceUsage().maxRSS,
  exchanges: stats.exchanges,
};
console.log(JSON.stringify(use));
