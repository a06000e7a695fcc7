// Measures Pauli strings on a state, and applies sums of them, without copying the state.

import type { ProgressSink } from '../../control/progress.js';
import { and, bit, count, lowest, members, or, permute, without, xor } from '../../plan/bits.js';
import type { Mask } from '../../plan/bits.js';
import { planLocal, planRaise, planWake } from '../../plan/exchange/moves.js';
import type { Layout } from '../../plan/layout.js';
import { controlledNot, flush, type Operation } from '../../plan/operation.js';
import { PAULI_LOW_BITS, planPauliPasses } from '../../plan/pauli/pauli-passes.js';
import type { PauliPass, PauliString } from '../../plan/pauli/pauli-passes.js';
import type { Scheduling } from '../../plan/schedule/steps.js';
import { monotonicMs, rethrowNative } from '../../platform/index.js';
import type { ShardedState } from '../sharded-state.js';
import { checkMeasurable } from './sample.js';

/** A string on wires, and the sign that the layout's flips and its own Y factors give its sum. */
interface WireString extends PauliString {
  readonly sign: number;
}

/** The expectation value of each string, given on qubits, in the state scaled to length 1. */
export async function expectPaulis(
  state: ShardedState,
  strings: readonly PauliString[],
  report?: ProgressSink,
): Promise<Float64Array> {
  const { layout } = state;
  checkMeasurable(layout);
  const values = new Float64Array(strings.length);
  const left = new Map(strings.map((string, index) => [index, onWires(state, string)]));
  for (const [index, { flips }] of left) if (and(flips, layout.asleep) !== 0) left.delete(index);
  const total = left.size;
  let done = 0;
  await new PauliRun(state, 0, async (pass, signOf) => {
    const sums = await launch(state, pass, 0, () => 0);
    const weight = (state.layout.scale / layout.norm) ** 2;
    sums.forEach((sum, at) => {
      const { index } = pass.strings[at % pass.strings.length];
      values[index] += signOf(index) * weight * sum;
    });
    report?.((done += pass.strings.length) / total);
  }).run(left);
  return values;
}

/**
 * Takes |0>|s> to |0>|s> + |1> H|s>, where H is the weighted sum of the strings and the first qubit
 * is `ancilla`, which nothing has touched. Gates then act on both states at once, and X or Y on
 * `ancilla` times a string P measures twice the real or imaginary part of <s|P H|s>. The layout's
 * `norm` stays that of the state before.
 */
export async function addPauliSum(
  state: ShardedState,
  strings: readonly PauliString[],
  weights: ArrayLike<number>,
  ancilla: number,
): Promise<void> {
  const wire = state.layout.wireOf[ancilla];
  const left = new Map(strings.map((string, index) => [index, onWires(state, string)]));
  await state.execute(
    state.planner.move((layout) => planWake(or(flipsOf(left), bit(wire)), layout)),
  );
  await new PauliRun(state, bit(wire), async (pass, signOf) => {
    await launch(
      state,
      pass,
      state.layout.addressOf(bit(wire)),
      ({ index }) => signOf(index) * weights[index],
    );
  }).run(left);
}

/**
 * With y bits both flipped and signs, a string is i^y X Z. Where the kernel takes the imaginary part,
 * or multiplies by i, that leaves a sign, which is the same for measuring and for applying.
 */
function onWires({ layout }: ShardedState, string: PauliString): WireString {
  const [flips, signs] = [
    permute(string.flips, layout.wireOf),
    permute(string.signs, layout.wireOf),
  ];
  const halfTurns = Math.ceil(count(and(flips, signs)) / 2) + count(and(signs, layout.flipped));
  return { flips, signs, sign: halfTurns % 2 === 0 ? 1 : -1 };
}

function flipsOf(strings: ReadonlyMap<number, PauliString>): Mask {
  let wires = 0;
  for (const { flips } of strings.values()) wires = or(wires, flips);
  return wires;
}

function launch(
  { native, layout }: ShardedState,
  pass: PauliPass,
  destination: Mask,
  weightOf: (string: PauliPass['strings'][number]) => number,
): Promise<Float64Array> {
  const rows = pass.strings.flatMap((s) => [
    s.flips,
    s.signs,
    s.outerSigns,
    +s.imaginary,
    weightOf(s),
  ]);
  return native
    .runPaulis({
      basis: new Float64Array(pass.basis),
      outer: pass.outer,
      absent: pass.absent,
      destination,
      terms: new Float64Array(rows),
      shards: new Float64Array(layout.awakeShards()),
    })
    .catch(rethrowNative);
}

/** Brings the wires that strings flip into the shards, some strings at a time, and runs their passes. */
class PauliRun {
  constructor(
    private readonly state: ShardedState,
    /** The wire that a sum is written across, if any. It must be local, and no low bit. */
    private readonly ancilla: Mask,
    private readonly runPass: (pass: PauliPass, signOf: (index: number) => number) => Promise<void>,
  ) {}

  async run(left: Map<number, WireString>): Promise<void> {
    const { layout } = this.state;
    const moved = flipsOf(left);
    if (layout.phases.touches(moved)) {
      await this.apply([flush(moved, layout.qubitWires)]);
    }
    if (and(this.ancilla, this.state.layout.localWires) === this.ancilla) await this.runLocal(left);
    while (left.size > 0) {
      let wanted = this.ancilla;
      for (const { flips } of left.values()) {
        if (count(or(wanted, flips)) <= layout.localBits) wanted = or(wanted, flips);
      }
      await this.makeLocal(wanted);
      const before = left.size;
      await this.runLocal(left);
      if (left.size === before) await this.runWide(left);
    }
  }

  private apply(operations: Operation[]): Promise<void> {
    return this.state.execute(this.state.planner.operations(operations));
  }

  private move(plan: (layout: Layout) => Scheduling): Promise<void> {
    return this.state.execute(this.state.planner.move(plan));
  }

  private makeLocal(wires: Mask): Promise<void> {
    return this.move((layout) => planLocal(wires, layout));
  }

  /** Runs, and removes, the strings that flip only local wires. */
  private async runLocal(left: Map<number, WireString>): Promise<void> {
    const { planner, stats, timeline } = this.state;
    if (this.ancilla !== 0 && planner.layout.positionOf[lowest(this.ancilla)] < PAULI_LOW_BITS) {
      await this.move((layout) => planRaise(lowest(this.ancilla), layout));
    }
    const { layout } = planner;
    const local = layout.localWires;
    const ready = new Map<number, PauliString>();
    for (const [index, { flips, signs }] of left) {
      if (without(flips, local) !== 0) continue;
      ready.set(index, { flips: layout.addressOf(flips), signs: layout.addressOf(signs) });
    }
    const tileBits = planner.target.pauliTileBits;
    for (const pass of planPauliPasses(ready, layout, tileBits, layout.addressOf(this.ancilla))) {
      const queuedAt = monotonicMs();
      stats.passes++;
      await this.runPass(pass, (index) => left.get(index)!.sign);
      timeline?.add('pass', queuedAt, monotonicMs());
    }
    for (const index of ready.keys()) left.delete(index);
  }

  /**
   * Runs the strings that flip the same wires as the first, more than a shard has. CX gates from one
   * of those wires to the others make them flip that one alone, and are undone afterwards.
   */
  private async runWide(left: Map<number, WireString>): Promise<void> {
    const [{ flips }] = left.values();
    const control = lowest(flips);
    const others = flips - bit(control);
    const narrowed = new Map<number, WireString>();
    for (const [index, string] of left) {
      if (string.flips !== flips) continue;
      const toggle = count(and(string.signs, others)) % 2 === 1 ? bit(control) : 0;
      narrowed.set(index, {
        flips: bit(control),
        signs: xor(string.signs, toggle),
        sign: string.sign,
      });
      left.delete(index);
    }
    const fan = members(others).map((wire) => controlledNot(control, wire));
    await this.apply(fan);
    await this.makeLocal(this.ancilla + bit(control));
    await this.runLocal(narrowed);
    await this.apply(fan);
  }
}
