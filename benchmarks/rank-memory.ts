// Each CPU rank's peak memory beside its part of the state, through exchanges and sampling:
//   mpirun -n 4 node dist/benchmarks/rank-memory.js [QUBITS]

import { Circuit } from '#internal/circuit/circuit.js';
import { mpiWorld } from '#internal/platform/launcher.js';
import { run } from '#internal/run/run.js';

const ALLOWANCE = { share: 0.1, bytes: 200e6 };

const qubits = Number(process.argv[2] ?? 28);
const circuit = new Circuit(qubits);
for (let layer = 1; layer <= 2; layer++) {
  for (let qubit = 0; qubit < qubits; qubit++) circuit.ry(0.1 * (layer + qubit), qubit);
  for (let qubit = 0; qubit < qubits; qubit++) circuit.cx(qubit, (qubit + 1) % qubits);
}
const { shards, stats } = await run(circuit, { backend: 'cpu', shots: 1000 });

const { rank } = mpiWorld();
const own = shards.reduce((sum, shard) => sum + (shard.rank === rank ? shard.bytes : 0), 0);
const peak = 1024 * process.resourceUsage().maxRSS;
const limit = own * (1 + ALLOWANCE.share) + ALLOWANCE.bytes;
const megabytes = (bytes: number) => `${Math.round(bytes / 1e6)} MB`;
console.log(
  `rank ${rank}: ${megabytes(own)} of the state, ${stats.exchanges} exchanges, ` +
    `peak ${megabytes(peak)}, ${peak <= limit ? 'within' : 'PAST'} ${megabytes(limit)}`,
);
