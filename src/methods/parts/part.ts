// A request may be answered in parts, each of which is a request for the same points.

import type { Instruction } from '../../circuit/instruction.js';
import type { RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';

export interface Division {
  readonly requests: readonly RunRequest[];
  /** Fills in the whole answer from the parts', which come in the order of `requests`. */
  readonly merge: (whole: ResultTable, parts: readonly ResultTable[]) => void;
}

export function withInstructions(
  request: RunRequest,
  instructions: readonly Instruction[],
): RunRequest {
  return { ...request, circuit: { ...request.circuit, instructions } };
}
