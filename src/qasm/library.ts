// The built-in gates. Each maps straight to base gates with controls, never to a decomposition.

import type { BaseGateName } from '../circuit/gates.js';
import type { Definition, Part } from './definition.js';

/** Gates by name. */
export type Library = ReadonlyMap<string, Definition>;

function builtIn(name: string, angles: number, qubits: number, parts: readonly Part[]): Definition {
  const cost = { instructions: parts.length, steps: 0, depth: 0 };
  return { kind: 'built-in', name, angles, qubits, cost, parts };
}

/** A gate that is one base gate, with any controls before its targets. */
function direct(
  name: string,
  base: BaseGateName,
  { angles = 0, controls = 0, targets = 1 } = {},
): Definition {
  const part: Part = {
    base,
    controls: Array.from({ length: controls }, () => 1),
    targets: Array.from({ length: targets }, (_, index) => controls + index),
  };
  return builtIn(name, angles, controls + targets, [part]);
}

function libraryOf(definitions: readonly Definition[]): Library {
  return new Map(definitions.map((definition) => [definition.name, definition]));
}

/** The gates that every program has. */
export const PRIMITIVES = libraryOf([
  direct('U', 'u', { angles: 3 }),
  direct('CX', 'x', { controls: 1 }),
]);

/** The paper's `qelib1.inc` with the gates that Qiskit adds to it, all with Qiskit's matrices. */
const QELIB1 = libraryOf([
  ...(['id', 'x', 'y', 'z', 'h', 's', 'sdg', 't', 'tdg', 'sx', 'sxdg'] as const).map((base) =>
    direct(base, base),
  ),
  ...(['x', 'y', 'z', 'h', 'sx'] as const).map((base) => direct(`c${base}`, base, { controls: 1 })),
  ...(['p', 'rx', 'ry', 'rz'] as const).flatMap((base) => [
    direct(base, base, { angles: 1 }),
    direct(`c${base}`, base, { angles: 1, controls: 1 }),
  ]),
  direct('u', 'u', { angles: 3 }),
  direct('u3', 'u', { angles: 3 }),
  direct('u1', 'p', { angles: 1 }),
  direct('cu3', 'u', { angles: 3, controls: 1 }),
  direct('cu1', 'p', { angles: 1, controls: 1 }),
  direct('swap', 'swap', { targets: 2 }),
  direct('cswap', 'swap', { controls: 1, targets: 2 }),
  direct('rxx', 'rxx', { angles: 1, targets: 2 }),
  direct('rzz', 'rzz', { angles: 1, targets: 2 }),
  direct('ccx', 'x', { controls: 2 }),
  direct('c3x', 'x', { controls: 3 }),
  direct('c4x', 'x', { controls: 4 }),
  direct('c3sqrtx', 'sx', { controls: 3 }),
  builtIn('u0', 1, 1, [{ base: 'id', controls: [], targets: [0], angles: () => [] }]),
  builtIn('u2', 2, 1, [
    {
      base: 'u',
      controls: [],
      targets: [0],
      angles: ([phi, lambda]) => [Math.PI / 2, phi, lambda],
    },
  ]),
  builtIn('cu', 4, 2, [
    { base: 'u', controls: [1], targets: [1], angles: (angles) => angles.slice(0, 3) },
    { base: 'gphase', controls: [1], targets: [], angles: (angles) => angles.slice(3) },
  ]),
  builtIn('rccx', 0, 3, [
    { base: 'z', controls: [1, 0], targets: [2] },
    { base: 'y', controls: [1, 1], targets: [2] },
  ]),
  builtIn('rc3x', 0, 4, [
    { base: 'z', controls: [1, 1, 0], targets: [3] },
    { base: 'y', controls: [1, 1, 1], targets: [3] },
    { base: 's', controls: [1], targets: [1] },
  ]),
]);

/** The files that a program may include, by name. */
export const INCLUDES: ReadonlyMap<string, Library> = new Map([['qelib1.inc', QELIB1]]);
