import { MAX_CIRCUIT_BITS, MAX_CIRCUIT_QUBITS, type Register } from '../../circuit/instruction.js';
import { plural } from '../../wording.js';
import type { Sources } from '../source.js';

type Element = 'qubit' | 'bit';

const LIMITS = { qubit: MAX_CIRCUIT_QUBITS, bit: MAX_CIRCUIT_BITS };

/** A program's global registers. Qubits and bits are each numbered in the order declared. */
export class RegisterTable {
  private readonly sources: Sources;
  private readonly lists: Record<Element, Register[]> = { qubit: [], bit: [] };
  private readonly totals = { qubit: 0, bit: 0 };
  private physical = 0;

  constructor(sources: Sources) {
    this.sources = sources;
  }

  /** The number of qubits so far. Physical qubits count up to the highest that is named. */
  get qubits(): number {
    return this.totals.qubit + this.physical;
  }

  get arePhysical(): boolean {
    return this.physical > 0;
  }

  get classical(): readonly Register[] {
    return this.lists.bit;
  }

  /** Each physical qubit counts as a register of its own. */
  get quantum(): readonly Register[] {
    if (this.physical === 0) return this.lists.qubit;
    return Array.from({ length: this.physical }, (_, qubit) => ({ name: `$${qubit}`, size: 1 }));
  }

  /** Adds a register, and returns the number of its first element. */
  add(element: Element, name: string, size: number, offset: number): number {
    if (element === 'qubit' && size > 0 && this.physical > 0) throw this.mixed(offset);
    const first = this.totals[element];
    this.checkLimit(element, name, first + size, offset);
    if (size > 0) this.lists[element].push({ name, size });
    this.totals[element] += size;
    return first;
  }

  usePhysical(qubit: number, offset: number): void {
    if (qubit < this.physical) return;
    if (this.totals.qubit > 0) throw this.mixed(offset);
    this.checkLimit('qubit', `$${qubit}`, qubit + 1, offset);
    this.physical = qubit + 1;
  }

  /** A qubit as the program would write it, such as `q[2]`. For error messages. */
  describeQubit(qubit: number): string {
    let index = qubit;
    for (const { name, size } of this.lists.qubit) {
      if (index < size) return `${name}[${index}]`;
      index -= size;
    }
    return `$${qubit}`;
  }

  private checkLimit(element: Element, name: string, total: number, offset: number): void {
    if (total <= LIMITS[element]) return;
    throw this.sources.limitError(
      offset,
      `${name} is too large; the limit is ${plural(LIMITS[element], element)} in all`,
    );
  }

  private mixed(offset: number): Error {
    return this.sources.error(
      offset,
      'the program has both declared and physical ($) qubits, and which is which is not said; ' +
        'use one kind',
    );
  }
}
