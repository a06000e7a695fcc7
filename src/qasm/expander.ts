import type { Gate } from '../circuit/gate.js';
import type { Definition } from './definition.js';
import { GateFactory } from './gate-factory.js';
import type { Source } from './source.js';
import type { Name } from './syntax.js';

/** Receives each base gate, with the name in the top-level call that it comes from. */
export type GateSink = (gate: Gate, origin: Name) => void;

/** Expands calls into base gates. */
export class Expander {
  readonly #source: Source;
  readonly #sink: GateSink;
  readonly #factory = new GateFactory();

  constructor(source: Source, sink: GateSink) {
    this.#source = source;
    this.#sink = sink;
  }

  /** Expands one call. Errors point at `origin`, the top-level call, whose arguments caused them. */
  expand(
    definition: Definition,
    angles: readonly number[],
    qubits: readonly number[],
    origin: Name,
  ): void {
    for (const angle of angles) {
      if (Number.isFinite(angle)) continue;
      throw this.#source.error(
        origin.offset,
        `an angle of ${nameWithin(definition, origin)} is ${angle}; ` +
          'look for a division by zero, an overflow or a function outside its domain',
      );
    }
    switch (definition.kind) {
      case 'built-in':
        for (const part of definition.parts) {
          this.#sink(this.#factory.make(part, angles, qubits), origin);
        }
        return;
      case 'defined':
        for (const call of definition.body) {
          this.expand(
            call.callee,
            call.angles.map((formula) => formula(angles)),
            call.qubits.map((position) => qubits[position]),
            origin,
          );
        }
        return;
      case 'opaque':
        throw this.#source.error(
          origin.offset,
          `${nameWithin(definition, origin)} is opaque, so it has no matrix to simulate; ` +
            'give it a gate definition',
        );
    }
  }
}

function nameWithin({ name }: Definition, origin: Name): string {
  return name === origin.text ? name : `${name} (used by ${origin.text})`;
}
