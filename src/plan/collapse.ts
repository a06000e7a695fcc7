// What a measurement does to the layout. The measured wire goes back to sleep, so a collapse takes
// no pass: the half that was not seen is simply never read again.

import { bit, has, without, xor } from './bits.js';
import type { Layout } from './layout.js';
import { settle } from './operation.js';
import { planPasses } from './passes.js';
import type { Region, Step } from './steps.js';
import type { Target } from './target.js';

/** Each collapse leaves smaller amplitudes. They are scaled back long before a float underflows. */
const LARGEST_SCALE = 2 ** 24;

/** The value of a qubit that sleeps. */
export function knownValue(layout: Layout, qubit: number): 0 | 1 | undefined {
  const wire = layout.wireOf[qubit];
  if (!layout.isAsleep(wire)) return undefined;
  return has(layout.flipped, wire) ? 1 : 0;
}

/** Where the amplitudes are in which a qubit that is awake has a value. */
export function halfOf(
  layout: Layout,
  qubit: number,
  value: 0 | 1,
): { region: Region; shards: number[] } {
  const wire = layout.wireOf[qubit];
  const ones = storesOne(layout, wire, value) ? bit(wire) : 0;
  const region = {
    free: without(layout.awakeLocalBits, layout.addressOf(bit(wire))),
    fixed: layout.localPartOf(layout.addressOf(ones)),
  };
  return { region, shards: layout.awakeShards(bit(wire), ones) };
}

/** Keeps the part of the state in which `qubit` has `value`, whose share was `probability`. */
export function* planCollapse(
  layout: Layout,
  qubit: number,
  value: 0 | 1,
  probability: number,
  target: Target,
): Generator<Step> {
  const wire = layout.wireOf[qubit];
  if (layout.isAsleep(wire)) return;
  const storedOne = storesOne(layout, wire, value);
  if (storedOne) {
    const mask = layout.addressOf(layout.asleep);
    yield { kind: 'swap', pairs: [], flips: layout.addressOf(bit(wire)), mask, ones: 0 };
    layout.flipped = xor(layout.flipped, bit(wire));
  }
  for (const { wires, turns } of layout.phases.take(bit(wire))) {
    if (storedOne) layout.phases.addGlobal(turns);
    layout.phases.add(wires - bit(wire), storedOne ? -turns : turns);
  }
  layout.asleep += bit(wire);
  layout.scale /= Math.sqrt(probability);
  if (layout.scale > LARGEST_SCALE) {
    yield* planPasses([settle(layout.qubitWires)], undefined, layout, target);
  }
}

function storesOne(layout: Layout, wire: number, value: 0 | 1): boolean {
  return (value === 1) !== has(layout.flipped, wire);
}
