// What a measurement does to the layout. The measured wire goes back to sleep, so a collapse takes
// no pass: the half that was not seen is simply never read again.

import { bit, has, without, xor } from './bits.js';
import type { Layout } from './layout.js';
import type { Region, Step } from './steps.js';

/** Where the amplitudes are in which a qubit has a value. There are no shards if it never has. */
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
  const impossible = ones !== 0 && layout.isAsleep(wire);
  return { region, shards: impossible ? [] : layout.awakeShards(bit(wire), ones) };
}

/** Keeps the part of the state in which `qubit` has `value`, whose share was `probability`. */
export function* planCollapse(
  layout: Layout,
  qubit: number,
  value: 0 | 1,
  probability: number,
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
}

function storesOne(layout: Layout, wire: number, value: 0 | 1): boolean {
  return (value === 1) !== has(layout.flipped, wire);
}
