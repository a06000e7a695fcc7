import { rethrowNative } from '../../platform/index.js';
import { putInIndexOrder, readInOrder } from '../access.js';
import type { ShardedState } from '../sharded-state.js';

/** States on different placements meet on the host, this many amplitudes at a time. */
const CHUNK = 2 ** 20;

/** <bra|ket>, for two idle states of one size. It puts both in index order. */
export async function overlap(
  bra: ShardedState,
  ket: ShardedState,
): Promise<{ re: number; im: number }> {
  await putInIndexOrder(bra);
  await putInIndexOrder(ket);
  const sum = { re: 0, im: 0 };
  const { layout } = bra;
  if (placeOf(bra) === placeOf(ket)) {
    const shards = new Float64Array(layout.awakeShards());
    const parts = await bra.native
      .overlap(ket.native, layout.awakeLocalBits, shards)
      .catch(rethrowNative);
    parts.forEach((part, at) => (sum[at % 2 === 0 ? 're' : 'im'] += part));
    return sum;
  }
  const [a, b] = [bra, ket].map((state) =>
    state.newAmplitudes(Math.min(CHUNK, 2 ** layout.qubits)),
  );
  for (let start = 0; start < 2 ** layout.qubits; start += CHUNK) {
    await Promise.all([readInOrder(bra, start, a), readInOrder(ket, start, b)]);
    for (let at = 0; at < a.length; at += 2) {
      sum.re += a[at] * b[at] + a[at + 1] * b[at + 1];
      sum.im += a[at] * b[at + 1] - a[at + 1] * b[at];
    }
  }
  return sum;
}

function placeOf({ placement }: ShardedState): string {
  const { backend, precision, shardDevices, ranks, inHost } = placement;
  return JSON.stringify([backend, precision, shardDevices, ranks?.owners, !inHost]);
}
