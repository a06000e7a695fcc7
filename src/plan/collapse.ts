// What a measurement does to the layout. The measured wire goes back to sleep, so a collapse takes
// no pass: the half that was not seen is simply never read again.

import { bit, has, without, xor } from './bits.js';
import type { Layout } from './layout.js';
import type { Region, Scheduling } from './schedule/steps.js';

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
): Scheduling {
  const wire = layout.wireOf[qubit];
  if (layout.isAsleep(wire)) return layout;
  const storedOne = storesOne(layout, wire, value);
  if (storedOne) {
    const mask = layout.addressOf(layout.asleep);
    yield { kind: 'swap', pairs: [], flips: layout.addressOf(bit(wire)), mask, ones: 0 };
  }
  const phases = layout.phases.clone();
  for (const { wires, turns } of phases.take(bit(wire))) {
    if (storedOne) phases.addGlobal(turns);
    phases.add(wires - bit(wire), storedOne ? -turns : turns);
  }
  return layout.with({
    phases,
    flipped: storedOne ? xor(layout.flipped, bit(wire)) : layout.flipped,
    asleep: layout.asleep + bit(wire),
    scale: layout.scale / Math.sqrt(probability),
  });
}

function storesOne(layout: Layout, wire: number, value: 0 | 1): boolean {
  return (value === 1) !== has(layout.flipped, wire);
}
