// Swaps index bits of a five-qubit state on four GPUs, or on four shards wherever there is room.

import { StateVector } from 'qsim';

// Amplitude i is i, so that each shows where it came from. Bits 3 and 4 choose the shard.
const amplitudes = Array.from({ length: 32 }, (_, index) => [index, 0]).flat();
const state = await StateVector.fromArray(amplitudes, {
  gpus: 4,
  precision: 'f32',
  network: 'switch',
});

/** @param {string} title */
async function show(title) {
  console.log(title);
  for (const { index, device } of state.shards) {
    const realParts = (await state.readShard(index)).filter((_, at) => at % 2 === 0);
    console.log(`  shard ${index} on ${device}: ${realParts.join(' ')}`);
  }
}

try {
  await state.swapIndexBits([[1, 2]]);
  await show('Two local bits: amplitudes move within each shard.');

  await state.swapIndexBits([[0, 3]]);
  await show('A local bit and a global one: pairs of shards trade halves.');

  await state.swapIndexBits([[3, 4]], { mask: [[0, 1]] });
  await show('Two global bits, where bit 0 is 1: shards 1 and 2 trade their odd places.');
} finally {
  await state.dispose();
}
