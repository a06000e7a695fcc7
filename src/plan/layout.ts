import { MIN_LOCAL_BITS, pageNumberBits } from '../sharding.js';
import { bit, count, firstBits, has, permute, range, without, xor, type Mask } from './bits.js';
import { WaitingPhases } from './phases.js';

type Changeable = 'wireOf' | 'positionOf' | 'flipped' | 'asleep' | 'phases' | 'scale' | 'norm';

/**
 * How the stored amplitudes relate to the state. Every reader honours it. It never changes: each
 * phase of the planner takes one layout, and gives the one that holds after its work.
 *
 * A wire is a stored qubit. Each qubit has a wire, and each wire an address bit, its position. A
 * shard with fewer than MIN_LOCAL_BITS qubits is padded with wires that always sleep.
 */
export class Layout {
  readonly localBits: number;
  /** The wires from `qubits` on are the padding. */
  readonly wires: number;
  readonly wireOf: readonly number[];
  readonly positionOf: readonly number[];
  /** Wires whose stored bit is the opposite of their qubit's. */
  readonly flipped: Mask = 0;
  /** Wires whose stored bit is 0 throughout. Memory where one of them is 1 holds anything. */
  readonly asleep: Mask;
  /** The state is the stored amplitudes times these phases and `scale`. */
  readonly phases: Pick<WaitingPhases, 'isEmpty' | 'touches' | 'at' | 'clone'> =
    new WaitingPhases();
  readonly scale: number = 1;
  /** The length of the state: 1, unless it was made from an array of another length. */
  readonly norm: number = 1;

  /** The layout of |0...0>, in index order. */
  constructor(
    readonly qubits: number,
    readonly globalBits: number,
    /** Whether some shards are in host memory, so that only whole pages are cheap to exchange. */
    readonly isPaged = false,
  ) {
    this.localBits = Math.max(qubits - globalBits, MIN_LOCAL_BITS);
    this.wires = this.localBits + globalBits;
    this.wireOf = range(qubits);
    this.positionOf = range(this.wires).map((wire) => this.homeOf(wire));
    this.asleep = firstBits(this.wires);
  }

  /** The layout of |0...0> on the same shards. */
  initial(): Layout {
    return new Layout(this.qubits, this.globalBits, this.isPaged);
  }

  /** The lowest local bit that an exchange may swap with a global one. */
  get firstExchangedBit(): number {
    return this.isPaged ? this.localBits - pageNumberBits(this.localBits, this.globalBits) : 0;
  }

  with(changes: Partial<Pick<Layout, Changeable>>): Layout {
    return Object.assign(Object.create(Layout.prototype) as Layout, this, changes);
  }

  /** The same layout with the positions of two wires traded. */
  withSwapped(a: number, b: number): Layout {
    const { positionOf } = this;
    return this.with({ positionOf: positionOf.with(a, positionOf[b]).with(b, positionOf[a]) });
  }

  /** The position of a qubit, or of a padding wire, in index order. */
  homeOf(qubit: number): number {
    const localQubits = this.qubits - this.globalBits;
    if (qubit < localQubits) return qubit;
    return qubit < this.qubits ? qubit - localQubits + this.localBits : qubit - this.globalBits;
  }

  /** The wires that belong to qubits. */
  get qubitWires(): Mask {
    return firstBits(this.qubits);
  }

  get localWires(): Mask {
    return this.wiresBelow(this.localBits);
  }

  /** The local address bits over which amplitudes are stored. */
  get awakeLocalBits(): Mask {
    return without(firstBits(this.localBits), this.addressOf(this.asleep));
  }

  wiresBelow(position: number): Mask {
    let wires = 0;
    for (let wire = 0; wire < this.wires; wire++) {
      if (this.positionOf[wire] < position) wires += bit(wire);
    }
    return wires;
  }

  addressOf(wires: Mask): Mask {
    return permute(wires, this.positionOf);
  }

  /** The global bits of an address, as a shard's number. */
  shardOf(address: Mask): number {
    return Math.floor(address / bit(this.localBits));
  }

  localPartOf(address: Mask): Mask {
    return address % bit(this.localBits);
  }

  /** The wires that store a 1 in the basis state with this index. */
  storedOnes(index: Mask): Mask {
    return xor(permute(index, this.wireOf), this.flipped);
  }

  /** The shards that hold amplitudes, among those whose global `wires` have the bits of `ones`. */
  awakeShards(wires: Mask = 0, ones: Mask = 0): number[] {
    const asleep = this.shardOf(this.addressOf(this.asleep));
    const mask = this.shardOf(this.addressOf(wires));
    const value = this.shardOf(this.addressOf(ones));
    const shards: number[] = [];
    for (let shard = 0; shard < bit(this.globalBits); shard++) {
      if ((shard & asleep) === 0 && (shard & mask) === value) shards.push(shard);
    }
    return shards;
  }

  /** The number of amplitudes that are stored, as a power of two. */
  get awakeBits(): number {
    return this.wires - count(this.asleep);
  }

  isAsleep(wire: number): boolean {
    return has(this.asleep, wire);
  }
}
