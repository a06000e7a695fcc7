import { dataOf } from '../../circuit/circuit.js';
import { overHosts, placeAnywhere } from '../../devices/hypothetical.js';
import { hasLinkWithinHost } from '../../placement/speeds.js';
import { explainWasm } from '../../platform/addon.js';
import { parseQasm } from '../../qasm/parse.js';
import { isBatched, workOf } from '../../run/preview.js';
import { forecast } from '../../statevec/forecast.js';
import { fileCommand } from '../command.js';
import { numberFlag, switchFlag } from '../flags.js';
import { formatPlan, type Plan } from '../format/plan.js';
import { notify, onWarning } from '../notify.js';
import { PLACEMENT_FLAGS, SPEED_FLAGS, speedsWith } from '../placement-flags.js';
import { PARAM_FLAG, parsing, readProgram } from '../read-program.js';

const FLAGS = {
  hosts: numberFlag('N', 'Plan for GPUs, or for CPUs, that are dealt over N hosts'),
  ...SPEED_FLAGS,
  param: PARAM_FLAG,
  json: switchFlag('Print the plan as one JSON object'),
  ...PLACEMENT_FLAGS,
};

const MANUAL = {
  name: 'plan',
  about: 'Shows what running a program would take, and allocates nothing. The GPUs need not exist.',
  flags: FLAGS,
  examples: [
    [
      'qsim plan examples/ghz.qasm --gpus 8 --precision f32',
      'See the memory and the exchanges on eight GPUs',
    ],
    [
      'qsim plan examples/ghz.qasm --gpus 16 --hosts 2 --network-bandwidth 25',
      'Estimate the time on two hosts with a 200 Gbit/s link',
    ],
  ],
} as const;

const ENDS_EARLY =
  'the plan ends at the first mid-circuit measurement or reset, where shots may branch';

const IS_BATCHED =
  'a run keeps so small a state whole, with passes of its own; this plan is that of --shards 1';

const NO_NETWORK =
  '--network-bandwidth does not count, since one host has all the shards; give --hosts';

const NO_LINK =
  '--link-bandwidth does not count, since no exchange uses a link between GPUs or ranks of a host';

const NO_HOST_SHARDS =
  '--host-bandwidth does not count, since no shard is in host memory for a GPU';

export const planCommand = fileCommand(MANUAL, async (path, values, signal) => {
  const { json, param: params, hosts, ...others } = values;
  const { linkBandwidth, networkBandwidth, hostBandwidth, memoryBandwidth, ...given } = others;
  const options = hosts === undefined ? given : overHosts(given, hosts);

  const { file, text } = await readProgram(path, signal);
  const circuit = parsing(text, () => parseQasm(text, { file, params, onWarning }));
  const { batches, storedQubits, isWhole } = workOf(dataOf(circuit), options);
  const { placement, notices } = await placeAnywhere(storedQubits, options, {
    hosts,
    gates: circuit.instructions.length,
  });
  notify(explainWasm(options.backend));
  const isSmall = !placement.ranks && (await isBatched(dataOf(circuit), options));
  notify([...notices, ...(isWhole ? [] : [ENDS_EARLY]), ...(isSmall ? [IS_BATCHED] : [])]);
  const { precision, backend, network } = placement;
  const speeds = speedsWith(placement, {
    linkBandwidth,
    networkBandwidth,
    hostBandwidth,
    memoryBandwidth,
  });
  if (linkBandwidth && !hasLinkWithinHost(placement)) notify([NO_LINK]);
  if (networkBandwidth && !placement.hosts) notify([NO_NETWORK]);
  if (hostBandwidth && !placement.inHost) notify([NO_HOST_SHARDS]);
  const plan: Plan = {
    qubits: circuit.qubits,
    precision,
    backend,
    network,
    ...(await forecast(batches, storedQubits, placement, speeds, signal)),
  };
  return json ? JSON.stringify(plan) : formatPlan(plan);
});
