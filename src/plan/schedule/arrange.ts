// Gives each wire of a tile a coordinate in each round, and each round its map onto the tile's buffer.
//
// Amplitudes stay in their slots of the buffer for the whole pass. A wire's column is what it adds to
// the slot, by exclusive or, so a folded CX only adds its target's column to its control's.

import { MAX_BITS, and, bit, count, has, lowest, maskOf, members, or, without } from '../bits.js';
import type { Mask } from '../bits.js';
import { OperationKind, type Operation } from '../operation.js';
import { WARP_LANE_BITS, type Target } from '../target.js';
import type { PassRequest, RoundOutline } from './rounds.js';

export interface Round {
  readonly folded: readonly Operation[];
  /** The wire at each coordinate as the round reads its amplitudes, and after its trades. */
  readonly read: readonly number[];
  readonly wires: readonly number[];
  /** The column of each coordinate, and of each wire outside the tile that has one. */
  readonly columns: readonly number[];
  readonly outerColumns: readonly (readonly [wire: number, column: number])[];
  readonly trades: readonly (readonly [register: number, lane: number])[];
  readonly operations: readonly Operation[];
}

/** What the last round of a GPU's pass must leave on the lowest address bits. */
export interface LowBitsRequest {
  /** The wires that may go there, best first. */
  readonly candidates: readonly number[];
  /** How many of them must be among those that the next pass wants. */
  readonly wanted: number;
}

/** `order` lists the tile's wires by address bit. */
export function arrangeRounds(
  outlines: readonly RoundOutline[],
  order: readonly number[],
  request: PassRequest,
  wish: LowBitsRequest,
  target: Target,
): Round[] {
  const columnOf = new Array<number>(MAX_BITS).fill(0);
  order.forEach((wire, index) => (columnOf[wire] = firstColumn(index, target)));
  const column = (wire: number): number => columnOf[wire];
  let controls = 0;
  const arranger =
    target.laneBits > 0
      ? new VectorArranger(outlines, order, column, target)
      : new WarpArranger(outlines, order, column, target, request, wish);

  return arranger.outlines.map((outline, index) => {
    for (const op of outline.folded) {
      if (op.kind !== OperationKind.Not) continue;
      const control = lowest(op.reads);
      columnOf[control] ^= columnOf[op.targets[0]];
      controls = or(controls, op.reads);
    }
    const read = arranger.arrange(index);
    const columns = read.map(column);
    const outerColumns = members(without(controls, request.tile)).map(
      (wire) => [wire, columnOf[wire]] as const,
    );
    const wires = [...read];
    const trades = outline.trades.map(([leaving, entering]) => {
      const lane = read.indexOf(leaving);
      const register = read.indexOf(entering);
      wires[lane] = entering;
      wires[register] = leaving;
      columnOf[entering] = columns[lane];
      columnOf[leaving] = columns[register];
      return [register - (read.length - target.registerBits), lane] as const;
    });
    const { folded, operations } = outline;
    return { folded, read, wires, columns, outerColumns, trades, operations };
  });
}

const THREE_BANK_BITS = [7, 3, 5, 6, 1, 2, 4];
const FOUR_BANK_BITS = [15, 7, 11, 13, 14, 3, 5, 9, 6, 10, 12];

/** On a GPU the columns differ in their bank bits, so that most sets of wires can span the banks. */
function firstColumn(index: number, { bankBits }: Target): number {
  if (bankBits === 0 || index < bankBits) return 1 << index;
  const mixed = bankBits === 3 ? THREE_BANK_BITS : FOUR_BANK_BITS;
  return (1 << index) | mixed[(index - bankBits) % mixed.length];
}

/** A round's targets in order of first use, which keeps the kernel to few variants of each op. */
function targetsInOrder(outline: RoundOutline): number[] {
  const wires: number[] = [];
  for (const op of outline.operations) {
    for (const wire of op.targets) if (!wires.includes(wire)) wires.push(wire);
  }
  return wires;
}

function except(wires: readonly number[], taken: readonly number[]): number[] {
  const mask = maskOf(taken);
  return wires.filter((wire) => !has(mask, wire));
}

class VectorArranger {
  private readonly lanes: number[];

  constructor(
    readonly outlines: readonly RoundOutline[],
    private readonly order: readonly number[],
    private readonly column: (wire: number) => number,
    private readonly target: Target,
  ) {
    this.lanes = order.slice(0, target.laneBits);
  }

  arrange(index: number): number[] {
    const outline = this.outlines[index];
    const lanes = [...this.lanes];
    const registers = targetsInOrder(outline);
    for (const [leaving, entering] of outline.trades) {
      registers[registers.indexOf(leaving)] = entering;
      this.lanes[lanes.indexOf(leaving)] = entering;
    }
    // Groups follow one another through the buffer as nearly in order as they can.
    const rest = except(this.order, lanes.concat(registers));
    rest.sort((a, b) => this.column(a) - this.column(b));
    const fillers = rest.splice(0, this.target.registerBits - registers.length);
    return lanes.concat(rest, registers, fillers);
  }
}

class WarpArranger {
  readonly outlines: RoundOutline[];
  /** The wires that numbered the warps in the round before. */
  private warps: number[] = [];

  constructor(
    outlines: readonly RoundOutline[],
    private readonly order: readonly number[],
    private readonly column: (wire: number) => number,
    private readonly target: Target,
    private readonly request: PassRequest,
    private readonly wish: LowBitsRequest,
  ) {
    this.outlines = [...outlines];
    const available = outlines.length === 1 ? request.low : request.tile;
    const usable = without(and(available, maskOf(wish.candidates)), outlines.at(-1)!.moved);
    if (count(usable) < target.lowBits || count(and(usable, request.wantedNext)) < wish.wanted) {
      this.outlines.push({ folded: [], moved: 0, trades: [], operations: [] });
    }
  }

  arrange(index: number): number[] {
    const outline = this.outlines[index];
    const registers = targetsInOrder(outline);
    const { bankBits, registerBits } = this.target;
    const keepsWarps = index > 0 && and(maskOf(this.warps), disturbed(outline)) === 0;
    const rest = this.bySoonestUse(except(this.order, registers), index);
    const waiting = keepsWarps ? except(rest, this.warps).concat(this.warps) : rest;

    let banks = this.order.slice(0, bankBits);
    if (index === this.outlines.length - 1 && index > 0) {
      const { candidates, wanted } = this.wish;
      const usable = waiting.filter((wire) => candidates.includes(wire));
      const next = usable.filter((wire) => has(this.request.wantedNext, wire));
      banks = this.spanBanks(usable, this.spanBanks(next, [], wanted), bankBits);
    } else if (index > 0) {
      banks = this.spanBanks(waiting, [], bankBits);
    }
    const others = except(waiting, banks);
    const fillers = others.splice(0, registerBits - registers.length);
    const threads = banks.concat(others);
    this.warps = threads.slice(WARP_LANE_BITS);
    return threads.concat(registers, fillers);
  }

  /** A transpose that leaves the warps' wires alone needs no barrier for the whole block. */
  private bySoonestUse(wires: number[], index: number): number[] {
    const sorted: number[] = [];
    let unused = maskOf(wires);
    for (let later = index + 1; later < this.outlines.length && unused !== 0; later++) {
      const used = and(unused, disturbed(this.outlines[later]));
      sorted.push(...members(used));
      unused -= used;
    }
    const { wantedNext } = this.request;
    return sorted.concat(members(and(unused, wantedNext)), members(without(unused, wantedNext)));
  }

  /** Extends `chosen` to `size` wires, whose bank bits are independent if the pool allows. */
  private spanBanks(pool: readonly number[], chosen: readonly number[], size: number): number[] {
    const basis: number[] = [];
    const extendsBasis = (wire: number): boolean => {
      let rest = this.column(wire) & (bit(this.target.bankBits) - 1);
      for (const vector of basis) rest = Math.min(rest, rest ^ vector);
      return rest !== 0 && basis.push(rest) > 0;
    };
    const wires = [...chosen];
    wires.forEach(extendsBasis);
    for (const wire of pool) {
      if (wires.length < size && !wires.includes(wire) && extendsBasis(wire)) wires.push(wire);
    }
    return wires.concat(except(pool, wires).slice(0, size - wires.length));
  }
}

/** The wires that a round, or the transpose into it, moves. */
function disturbed(outline: RoundOutline): Mask {
  let wires = outline.moved;
  for (const op of outline.folded) wires = or(wires, op.moves);
  return wires;
}
