import type { Gate, KrausOperator } from '../circuit/gates.js';

/** Which of a circuit's qubits a state holds. The others are 0 throughout, and cost nothing. */
export class StoredQubits {
  private readonly positions: (number | undefined)[] = [];
  private readonly renumbers: boolean;

  /** The first `used` are in increasing order. The others only fill the shards, and stay 0. */
  constructor(
    readonly qubits: readonly number[],
    readonly used = qubits.length,
  ) {
    qubits.forEach((qubit, position) => (this.positions[qubit] = position));
    this.renumbers = qubits.some((qubit, position) => qubit !== position);
  }

  static all(count: number): StoredQubits {
    return new StoredQubits(Array.from({ length: count }, (_, qubit) => qubit));
  }

  get count(): number {
    return this.qubits.length;
  }

  /** The state's qubit for one of the circuit's, if it has one. */
  positionOf(qubit: number): number | undefined {
    return this.positions[qubit];
  }

  /** The state's qubits for those of these that it has. */
  positionsOf(qubits: readonly number[]): number[] {
    return qubits
      .map((qubit) => this.positions[qubit])
      .filter((position) => position !== undefined);
  }

  /** Noise on any other qubit cannot show, and is not drawn. */
  isUsed(qubit: number): boolean {
    return (this.positions[qubit] ?? Infinity) < this.used;
  }

  /** The same gates on the state's qubits. All their qubits must be stored. */
  renumber<Kind extends Gate | KrausOperator>(gates: readonly Kind[]): readonly Kind[] {
    if (!this.renumbers) return gates;
    const positionOf = (qubit: number) => this.positions[qubit]!;
    return gates.map((gate) => ({
      ...gate,
      targets: gate.targets.map(positionOf),
      ...(gate.kind === 'gate' && {
        controls: gate.controls.map(({ qubit, value }) => ({ qubit: positionOf(qubit), value })),
      }),
    }));
  }

  /** The state's index for one of the circuit's. There is none where the amplitude is always 0. */
  storedIndex(index: bigint): number | undefined {
    let stored = 0;
    let rest = index;
    this.qubits.forEach((qubit, position) => {
      const bit = 1n << BigInt(qubit);
      if ((index & bit) === 0n) return;
      stored += 2 ** position;
      rest -= bit;
    });
    return rest === 0n ? stored : undefined;
  }

  /** The value of each of the circuit's qubits in the basis state with this stored index. */
  bitsOf(index: number): (qubit: number) => 0 | 1 {
    // JavaScript's bit operators stop at 32 bits.
    const [low, high] = [index % 2 ** 32, Math.floor(index / 2 ** 32)];
    return (qubit) => {
      const position = this.renumbers || qubit >= this.count ? this.positionOf(qubit) : qubit;
      if (position === undefined) return 0;
      return (position < 32 ? low >>> position : high >>> (position - 32)) & 1 ? 1 : 0;
    };
  }
}
