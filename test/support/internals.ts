// Adapters between the library's values and the forms in which its parts take them.

import { circuitOf, dataOf, type Circuit } from '../../src/circuit/circuit.js';
import { keyRegisters, type Execution } from '../../src/circuit/classical/execution.js';
import { KeyWriter, recordOf } from '../../src/circuit/classical/shot-record.js';
import type { Instruction, Register } from '../../src/circuit/instruction.js';
import { bindParameters, readBinding } from '../../src/circuit/parameters/binding.js';
import { Monitor } from '../../src/control/monitor.js';
import type { Timeline } from '../../src/control/timeline.js';
import { RunContext } from '../../src/methods/context.js';
import type { PackedResult, RunResult } from '../../src/methods/results.js';
import { histogramOf } from '../../src/methods/shots/counts.js';
import { answer } from '../../src/run/answer.js';
import { readRequest, type RunOptions } from '../../src/run/read-request.js';

export function assembleCircuit(
  qubits: number,
  registers: Register[],
  instructions: Instruction[],
): Circuit {
  return circuitOf({ qubits, registers, instructions, parameters: [], outputs: [] });
}

export function withValues(circuit: Circuit, values: unknown): Circuit {
  const data = dataOf(circuit);
  return circuitOf(bindParameters(data, readBinding(data.parameters, values)));
}

/** The key of a shot that has ended, whose qubits have these values. */
export function keyOf(
  circuit: Circuit,
  execution: Execution,
  valueOf: (qubit: number) => 0 | 1,
): string {
  return new KeyWriter(keyRegisters(dataOf(circuit))).keyOf(
    recordOf(execution.template(), valueOf),
  );
}

export function packed({ counts, ...others }: RunResult): PackedResult {
  const entries = Object.entries(counts ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return { ...others, ...(counts && { counts: histogramOf(entries) }) };
}

/** What a command gives for stdout. */
export async function textOf(output: Promise<Iterable<string>>): Promise<string> {
  return [...(await output)].join('');
}

interface Setting {
  readonly notify?: (notices: readonly string[]) => void;
  readonly copyBytes?: number;
  readonly timeline?: Timeline;
}

/** `run` in a context of its own, which by default keeps its notices to itself. */
export async function simulate(
  circuit: Circuit,
  options: RunOptions,
  { notify = () => {}, copyBytes, timeline }: Setting = {},
): Promise<PackedResult> {
  const request = readRequest(dataOf(circuit), options);
  const [table] = await answer(
    [request],
    new RunContext(notify, copyBytes),
    new Monitor(options, timeline),
  );
  const [result] = table.results();
  return result;
}
