import { dataOf } from '../../circuit/circuit.js';
import { placeAnywhere } from '../../devices/hypothetical.js';
import { ArgumentError } from '../../errors.js';
import { parseQasm } from '../../qasm/parse.js';
import { isBatched, workOf } from '../../run/preview.js';
import { forecast, type Speeds } from '../../statevec/forecast.js';
import { fileCommand } from '../command.js';
import { switchFlag, type Flag } from '../flags.js';
import { formatPlan, type Plan } from '../format/plan.js';
import { notify, onWarning } from '../notify.js';
import { PLACEMENT_FLAGS } from '../placement-flags.js';
import { PARAM_FLAG, parsing, readProgram } from '../read-program.js';

const FLAGS = {
  linkBandwidth: bandwidthFlag('Of one link between GPUs, one way; for an estimate of the time'),
  memoryBandwidth: bandwidthFlag("Of one device's memory; for an estimate of the time"),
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
      'qsim plan examples/ghz.qasm --gpus 8 --link-bandwidth 450 --memory-bandwidth 3350',
      'Estimate the time too',
    ],
  ],
} as const;

const ENDS_EARLY =
  'the plan ends at the first mid-circuit measurement or reset, where shots may branch';

const IS_BATCHED =
  'a run keeps so small a state whole, with passes of its own; this plan is that of --shards 1';

export const planCommand = fileCommand(MANUAL, async (path, values, signal) => {
  const { json, param: params, linkBandwidth, memoryBandwidth, ...options } = values;
  const speeds = speedsOf(linkBandwidth, memoryBandwidth);

  const { file, text } = await readProgram(path, signal);
  const circuit = parsing(text, () => parseQasm(text, { file, params, onWarning }));
  const { batches, storedQubits, isWhole } = workOf(dataOf(circuit), options);
  const { placement, notices } = await placeAnywhere(storedQubits, options);
  const isSmall = !placement.ranks && (await isBatched(dataOf(circuit), options));
  notify([...notices, ...(isWhole ? [] : [ENDS_EARLY]), ...(isSmall ? [IS_BATCHED] : [])]);
  const { precision, backend, network } = placement;
  const plan: Plan = {
    qubits: circuit.qubits,
    precision,
    backend,
    network,
    ...(await forecast(batches, storedQubits, placement, { speeds, signal })),
  };
  return json ? JSON.stringify(plan) : formatPlan(plan);
});

function speedsOf(link?: number, memory?: number): Speeds | undefined {
  if (link === undefined && memory === undefined) return undefined;
  if (link !== undefined && memory !== undefined) return { link, memory };
  throw new ArgumentError(
    'an estimate needs both --link-bandwidth and --memory-bandwidth.\n' +
      '  For example: --link-bandwidth 450 --memory-bandwidth 3350',
  );
}

/** Reads gigabytes a second, and gives bytes a second. */
function bandwidthFlag(help: string): Flag<number> {
  const parse = (text: string, name: string) => {
    if (/^\d{1,9}(\.\d{1,9})?$/.test(text) && Number(text) > 0) return Number(text) * 1e9;
    throw new ArgumentError(`${name} takes a number of GB/s above 0, such as 12.5, not '${text}'.`);
  };
  return { help, placeholder: 'GB/S', parse };
}
