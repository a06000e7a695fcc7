import { LimitError, OutOfMemoryError } from '../errors.js';
import { formatBytes, plural } from '../wording.js';
import { candidates, fits, type Candidate, type Machine } from './candidates.js';
import { pinnableBytes } from './host-shards.js';
import { gpusAskedFor, type PlacementOptions } from './options.js';
import { AMPLITUDE_BYTES, DEFAULT_PRECISION } from './precision.js';

/** The most qubits of a state. Every index is then exact as a JavaScript number. */
export const MAX_STATE_QUBITS = 52;

/** The refusal of a state that is past `MAX_STATE_QUBITS`, with what would fit. */
export function tooManyQubits(
  qubits: number,
  options: PlacementOptions,
  machine: Machine,
): LimitError {
  return new LimitError(
    `a state of ${qubits} qubits is past the limit of ${MAX_STATE_QUBITS}.\n` +
      `  ${describeLargest(MAX_STATE_QUBITS, options, machine)}`,
  );
}

/** The refusal of a state that fits nowhere: what is needed, what there is, and what would fit. */
export function outOfMemory(
  qubits: number,
  options: PlacementOptions,
  machine: Machine,
): OutOfMemoryError {
  const precision = options.precision ?? DEFAULT_PRECISION;
  const tried = candidates(qubits, options, machine);
  const roomOf = ({ loads }: Candidate) => sum(loads.map((load) => load.usableBytes));
  const widest = (['cuda', 'cpu'] as const).flatMap((backend) =>
    tried
      .filter((candidate) => candidate.backend === backend)
      .sort((a, b) => roomOf(b) - roomOf(a))
      .slice(0, 1),
  );
  const needed = sum(widest[0].loads.map((load) => load.neededBytes));
  const padded = needed > 2 ** qubits * AMPLITUDE_BYTES[precision];
  const split = padded ? ` on ${plural(widest[0].shardDevices.length, 'shard')}` : '';
  const rooms = widest.map((candidate) => describeRoom(candidate, machine));
  if (options.gpuMemory !== undefined && widest[0].backend === 'cuda')
    rooms[0] += ' within `gpuMemory`';
  if (widest.at(-1)!.backend === 'cuda' && options.hostMemory !== 0) {
    const more = pinnableBytes(machine.host.freeBytes, options);
    const but =
      roomOf(widest[0]) + more < needed
        ? ''
        : ', but each GPU also needs room for two shards that pass through it';
    rooms.push(`the host can hold ${formatBytes(more)} more${but}`);
  }
  const room = rooms.join(', and ');
  return new OutOfMemoryError(
    `${qubits} qubits in ${precision}${split} need ${formatBytes(needed)}; ${room}.\n` +
      `  ${describeRemedy(qubits, options, machine)}`,
  );
}

function describeRoom({ backend, loads }: Candidate, machine: Machine): string {
  const usable = sum(loads.map((load) => load.usableBytes));
  const free = `${formatBytes(usable)} free`;
  if (backend === 'cpu') {
    const { limitsMemory, hasStates } = machine.host.wasm ?? {};
    if (limitsMemory)
      return `WebAssembly's memory has ${free}${hasStates ? ' in one piece, beside states that are not disposed of' : ''}`;
    return `the host has ${free}${machine.host.limitedByCgroup ? ' under its cgroup limit' : ''}`;
  }
  if (loads.length === 1) return `GPU ${loads[0].device} has ${free}`;
  const together = `the ${loads.length} GPUs have ${free}`;
  const full = loads.find((load) => load.neededBytes > load.usableBytes);
  if (!full || usable < sum(loads.map((load) => load.neededBytes))) return together;
  return (
    `${together}, but GPU ${full.device} has ${formatBytes(full.usableBytes)} ` +
    `for its share of ${formatBytes(full.neededBytes)}`
  );
}

function describeRemedy(qubits: number, options: PlacementOptions, machine: Machine): string {
  const wouldFit = (change: PlacementOptions) =>
    candidates(qubits, { ...options, ...change }, machine).some(fits);
  const anyGpus = { gpus: undefined, gpuIds: undefined };

  const remedies: string[] = [];
  if (wouldFit({ precision: 'f32' })) remedies.push("with `precision: 'f32'`");
  const gpus = (machine.survey?.gpus ?? [])
    .map((_, index) => index + 1)
    .find((count) => wouldFit({ ...anyGpus, gpus: count, shards: undefined }));
  if (wouldFit({ shards: undefined })) remedies.push('without `shards`');
  else if (gpus !== undefined && gpus !== gpusAskedFor(options)) {
    remedies.push(`with \`gpus: ${gpus}\``);
  }
  for (const limit of ['gpuMemory', 'hostMemory'] as const) {
    if (wouldFit({ [limit]: undefined })) remedies.push(`without \`${limit}\``);
  }
  if (wouldFit({ ...anyGpus, backend: 'cpu' })) remedies.push("with `backend: 'cpu'`");
  if (remedies.length > 0) return `They would fit ${remedies.join(', or ')}.`;
  return describeLargest(qubits, options, machine);
}

/** The largest state, of up to `limit` qubits, that the options leave room for; 0 if none. */
export function mostQubits(
  options: PlacementOptions,
  machine: Machine,
  limit = MAX_STATE_QUBITS,
): number {
  let qubits = limit;
  while (qubits > 0 && !candidates(qubits, options, machine).some(fits)) qubits--;
  return qubits;
}

function describeLargest(qubits: number, options: PlacementOptions, machine: Machine): string {
  const most = mostQubits(options, machine, qubits);
  const mostInSingle = mostQubits({ ...options, precision: 'f32' }, machine, qubits);
  if (most === 0) return 'No state would fit; free some memory first.';
  const orSingle = mostInSingle > most ? `, or ${mostInSingle} with \`precision: 'f32'\`` : '';
  return `At most ${plural(most, 'qubit')} would fit${orSingle}.`;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
