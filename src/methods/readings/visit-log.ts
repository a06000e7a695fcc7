// Snapshots history by history, for callers that want each shot's values and not their mean.

import type { Execution, SnapshotVisit } from '../../circuit/classical/execution.js';
import { KeyWriter } from '../../circuit/classical/shot-record.js';
import type { Register } from '../../circuit/instruction.js';
import { LimitError } from '../../errors.js';
import { scatterBits } from '../../statevec/observe/outcomes.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { SnapshotResult } from '../results.js';
import type { Yield } from '../shots/counts.js';
import { ReadingMeans, type StateReader } from './means.js';
import { checkNumbers, numbersOf } from './snapshot-log.js';

/** The most amplitudes in all the whole states of a point. */
const MAX_AMPLITUDES = 2 ** 30;

/** One history at a snapshot. A label's visits are in the same order of shots as any other's. */
export interface Visit extends SnapshotResult {
  shots: number;
  /** The key of the outcomes that have been read so far. */
  bits: string;
  /** As re, im, re, im, ... */
  state?: Float64Array;
}

export class VisitLog {
  private readonly visits = new Map<string, Visit[]>();
  private readonly keys: KeyWriter;
  private numbers = 0;
  private amplitudes = 0;

  constructor(
    private readonly circuit: { qubits: number; registers: readonly Register[] },
    private readonly stored: StoredQubits,
    private readonly total: number,
    private readonly rest: Yield,
  ) {
    this.keys = new KeyWriter(circuit.registers);
  }

  async add(
    { snapshot }: SnapshotVisit,
    reader: StateReader,
    shots: number,
    execution: Execution,
  ): Promise<void> {
    const { label, readings } = snapshot;
    checkNumbers((this.numbers += numbersOf(readings!, true)), label);
    const means = new ReadingMeans(readings!, this.stored, this.rest);
    await means.add(reader, 1, true);
    const visit: Visit = {
      ...(await means.finish('none')),
      share: shots / this.total,
      shots,
      bits: this.keys.keyOf(execution.template().known),
      ...(readings!.state && { state: await this.stateOf(reader) }),
    };
    if (!this.visits.get(label)?.push(visit)) this.visits.set(label, [visit]);
  }

  finish(): Record<string, Visit[]> {
    return Object.fromEntries(this.visits);
  }

  private async stateOf(reader: StateReader): Promise<Float64Array> {
    const size = 2 ** this.circuit.qubits;
    if ((this.amplitudes += size) > MAX_AMPLITUDES) {
      throw new LimitError(
        'the states of the snapshots pass the limit of 2^30 amplitudes.\n  Take fewer of them, or ask for fewer shots.',
      );
    }
    const state = new Float64Array(2 * size);
    scatterBits(await reader.state!(), state, this.stored.qubits, 2);
    return state;
  }
}
