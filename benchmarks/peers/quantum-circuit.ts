// npm's quantum-circuit, a simulator in plain JavaScript. It runs in this process.

import { createRequire } from 'node:module';
import type { Gate } from '#internal/circuit/gates.js';
import { toPeerGates, type PeerGate } from '../peers.js';

interface Complex {
  readonly re: number;
  readonly im: number;
}

interface Simulator {
  state: Record<number, Complex | undefined>;
  initState(): void;
  /** What its `run` does for each gate. The first wire is the most significant. */
  applyTransform(matrix: (number | Complex)[][], wires: number[]): void;
}

export type PeerRun = (qubits: number, gates: readonly Gate[], limitMs: number) => Attempt;

export interface Attempt {
  readonly ms: number;
  /** The share of the gates that it had applied when its time ran out; 1 if all. */
  readonly done: number;
  amplitudes(indices: readonly number[]): number[];
}

/** Throws if it is not installed. */
export function loadQuantumCircuit(): PeerRun {
  const path = createRequire(import.meta.url).resolve('quantum-circuit');
  const require = createRequire(path);
  const Simulator = require(path) as new (qubits: number) => Simulator;
  const math = require('mathjs') as { complex(re: number, im: number): Complex };

  // It skips zeros and ones, and multiplies by a real number faster.
  const entryOf = (re: number, im: number) => (im === 0 ? re : math.complex(re, im));
  const transformOf = ({ matrix, targets, controls }: PeerGate) => {
    const [own, size] = [2 ** targets.length, 2 ** (targets.length + controls.length)];
    const rows = Array.from({ length: size }, (_, row) =>
      Array.from({ length: size }, (_, column) => {
        const [down, across] = [row - size + own, column - size + own];
        if (down < 0 || across < 0) return Number(row === column);
        const at = 2 * (down * own + across);
        return entryOf(matrix[at], matrix[at + 1]);
      }),
    );
    return [rows, [...controls, ...targets.toReversed()]] satisfies [unknown, unknown];
  };

  return (qubits, gates, limitMs) => {
    const transforms = gates.flatMap(toPeerGates).map(transformOf);
    const simulator = new Simulator(qubits);
    const start = performance.now();
    simulator.initState();
    let applied = 0;
    while (applied < transforms.length && performance.now() - start < limitMs)
      simulator.applyTransform(...transforms[applied++]);
    return {
      ms: performance.now() - start,
      done: applied / transforms.length,
      amplitudes: (indices) =>
        indices.flatMap((index) => {
          const { re = 0, im = 0 } = simulator.state[index] ?? {};
          return [re, im];
        }),
    };
  };
}
