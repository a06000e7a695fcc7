// Lists the devices, spreads a state over all the GPUs, and finds the one that holds an amplitude.

import { StateVector, devices } from 'qsim';

const QUBITS = 20;
const INDEX = 1_000_000;

const machine = await devices();
for (const { device, name, maxQubits } of machine.devices) {
  console.log(`${device} (${name}) holds up to ${maxQubits.f64} qubits`);
}

const gpus = machine.devices.filter(({ device, problem }) => device !== 'cpu' && !problem).length;
const state = await StateVector.create({
  qubits: QUBITS,
  ...(gpus > 0 ? { gpus } : { shards: 4 }),
});
try {
  // Each shard's device is the one that the driver reports for its memory.
  for (const device of new Set(state.shards.map((shard) => shard.device))) {
    const held = state.shards.filter((shard) => shard.device === device);
    console.log(`${device} has shards ${held.map((shard) => shard.index).join(' ')}`);
  }
  // In index order, which `readShard` restores after gates, the top bits choose the shard.
  const { index, device } = state.shards[Math.floor((INDEX / 2 ** QUBITS) * state.shards.length)];
  console.log(`amplitude ${INDEX} is in shard ${index} on ${device}`);
} finally {
  await state.dispose();
}
