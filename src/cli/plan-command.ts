import type { Circuit } from '../circuit/circuit.js';
import { Execution } from '../circuit/execution.js';
import type { Gate } from '../circuit/gate.js';
import { snapshotOf } from '../circuit/snapshot.js';
import { placeAnywhere } from '../devices/imagine.js';
import type { PlacementOptions } from '../devices/options.js';
import { ArgumentError } from '../errors.js';
import { parseQasm } from '../qasm/parse.js';
import { qubitsToStore } from '../simulate/qubits-to-store.js';
import { forecast, type Speeds } from '../statevec/forecast.js';
import { HELP_FLAG, describeFlags, parseFlags, switchFlag, type Flag } from './flags.js';
import { formatPlan, type Plan } from './format-plan.js';
import { notify, onWarning } from './notify.js';
import { PLACEMENT_FLAGS } from './placement-flags.js';
import { PARAM_FLAG, readProgram } from './read-program.js';

const FLAGS = {
  linkBandwidth: bandwidthFlag('Of one link between GPUs, one way; for an estimate of the time'),
  memoryBandwidth: bandwidthFlag("Of one device's memory; for an estimate of the time"),
  param: PARAM_FLAG,
  json: switchFlag('Print the plan as one JSON object'),
  ...PLACEMENT_FLAGS,
  help: HELP_FLAG,
};

const USAGE = 'qsim plan FILE [flags]';
const ENDS_EARLY =
  'the plan ends at the first mid-circuit measurement or reset, where shots may branch';

/** `qsim plan`. Resolves to the text for stdout. */
export async function planCommand(words: readonly string[], signal: AbortSignal): Promise<string> {
  const { values, operands } = parseFlags(words, FLAGS);
  const { help, json, param: params, linkBandwidth, memoryBandwidth, ...options } = values;
  if (help) {
    return [
      `Usage: ${USAGE}`,
      'Shows what running a program would take, and allocates nothing. The GPUs need not exist.',
      describeFlags(FLAGS),
    ].join('\n\n');
  }
  if (operands.length !== 1) {
    const given = operands.length === 0 ? 'none' : operands.join(', ');
    throw new ArgumentError(
      `plan needs one file, or - for stdin, and was given ${given}.\n  Usage: ${USAGE}`,
    );
  }
  const speeds = speedsOf(linkBandwidth, memoryBandwidth);

  const { file, text } = await readProgram(operands[0], signal);
  const circuit = parseQasm(text, { file, params, onWarning });
  const { batches, storedQubits, isWhole } = workOf(snapshotOf(circuit, undefined), options);
  const { placement, notices } = await placeAnywhere(storedQubits, options);
  notify(isWhole ? notices : [...notices, ENDS_EARLY]);
  const { precision, backend, network } = placement;
  const plan: Plan = {
    qubits: circuit.qubits,
    precision,
    backend,
    network,
    ...(await forecast(batches, storedQubits, placement, { speeds, signal })),
  };
  return json ? JSON.stringify(plan) : formatPlan(plan);
}

/** The size of the state that `run` makes, and the gates that it gives it before any chance. */
export function workOf(circuit: Circuit, options: PlacementOptions) {
  const stored = qubitsToStore(circuit, options);
  const execution = new Execution(circuit);
  const batches: (readonly Gate[])[] = [];
  for (;;) {
    const { gates, stop } = execution.advance();
    batches.push(stored.renumber(gates));
    if (stop.kind === 'pause') continue;
    return { batches, storedQubits: stored.count, isWhole: stop.kind === 'end' };
  }
}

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
