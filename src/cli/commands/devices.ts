import { describeDevices } from '../../devices/devices.js';
import { plainCommand } from '../command.js';
import { switchFlag } from '../flags.js';
import { formatDevices } from '../format/devices.js';
import { notify } from '../notify.js';
import { PLACEMENT_FLAGS } from '../placement-flags.js';

const FLAGS = {
  bandwidth: switchFlag('Time and verify copies to and from the host, and between GPUs and ranks'),
  json: switchFlag('Print one JSON object'),
  mpi: PLACEMENT_FLAGS.mpi,
};

const MANUAL = {
  name: 'devices',
  about: 'Lists the devices, the peer-access matrix and the network model.',
  flags: FLAGS,
  examples: [
    ['qsim devices', 'See how many qubits fit on each device'],
    ['qsim devices --bandwidth', 'Test and time every link'],
  ],
} as const;

export const devicesCommand = plainCommand(MANUAL, async (values, signal) => {
  const report = await describeDevices(values, notify, signal);
  return values.json ? JSON.stringify(report) : formatDevices(report);
});
