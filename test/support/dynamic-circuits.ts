// Random circuits with measurements, resets and conditions among their gates.

import fc, { type Arbitrary } from 'fast-check';
import { Circuit } from '../../src/circuit/circuit.js';
import { buildCircuit } from './build-circuit.js';
import { everyGate, rotationLayer } from './circuit-families.js';
import { range } from './random.js';
import type { DynamicStep } from './reference-dynamic.js';

export const DYNAMIC_BITS = 3;

/** Up to `stops` measurements and resets, each followed by gates and perhaps by a condition. */
export function dynamicSteps(qubits: number, stops: number): Arbitrary<DynamicStep[]> {
  const qubit = fc.noBias(fc.nat(qubits - 1));
  const bit = fc.nat(DYNAMIC_BITS - 1);
  const gates = (most: number) =>
    fc.tuple(everyGate(range(qubits)), fc.nat(most)).map(([all, count]) => all.slice(0, count));
  const rotations = fc.oneof(fc.constant([]), rotationLayer(range(qubits)));
  const measurement = fc.record({ measure: qubit, bit });
  const stop = fc.oneof(measurement, measurement, fc.record({ reset: qubit }));
  const block = fc.tuple(gates(3), stop, gates(3)).map((parts) => parts.flat());
  const conditional = fc.oneof(
    fc.record({ bit, ifOne: gates(4), ifZero: gates(2) }),
    fc.record({ bit, ifOne: gates(2), ifZero: block }),
  );
  const part = fc
    .tuple(rotations, gates(10), stop, fc.array(conditional, { maxLength: 1 }))
    .map((parts) => parts.flat());
  const parts = fc.array(fc.option(part, { freq: 8 }), { minLength: stops, maxLength: stops });
  return fc
    .tuple(parts, gates(10), measurement)
    .map(([drawn, last, final]) => [...drawn.flatMap((steps) => steps ?? []), ...last, final]);
}

export function buildDynamicCircuit(qubits: number, steps: readonly DynamicStep[]): Circuit {
  const circuit = new Circuit(qubits);
  circuit.addRegister('c', DYNAMIC_BITS);
  const add = (list: readonly DynamicStep[]): void => {
    for (const next of list) {
      if ('gate' in next) circuit.append(buildCircuit(qubits, [next]));
      else if ('reset' in next) circuit.reset(next.reset);
      else if ('measure' in next) circuit.measure(next.measure, next.bit);
      else
        circuit.ifEquals(
          next.bit,
          1,
          () => add(next.ifOne),
          () => add(next.ifZero),
        );
    }
  };
  add(steps);
  return circuit;
}
