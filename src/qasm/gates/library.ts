// The built-in gates. Each maps straight to base gates with controls, never to a decomposition.

import { constant, operation, type Expression } from '../../circuit/classical/expression.js';
import type { BaseGateName } from '../../circuit/gates.js';
import type { Version } from '../syntax/tree.js';
import type { Definition, Part } from './definition.js';

/** Gates by name. */
export type Library = ReadonlyMap<string, Definition>;

function builtIn(name: string, angles: number, qubits: number, parts: readonly Part[]): Definition {
  const cost = { instructions: parts.length, steps: 0 };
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

/** A part without controls. */
function part(base: BaseGateName, targets: readonly number[], angles: Part['angles']): Part {
  return { base, controls: [], targets, angles };
}

const QUARTER_TURN = constant(Math.PI / 2);

const times = (factor: number, angle: Expression): Expression =>
  operation('*', [constant(factor), angle]);

const phaseOfU3 = (phi: Expression, lambda: Expression): Expression[] => [
  times(-0.5, operation('+', [phi, lambda])),
];

const U2 = part('u', [0], ([phi, lambda]) => [QUARTER_TURN, phi, lambda]);
const CX = direct('CX', 'x', { controls: 1 });

/** The gates that every program has, and that none may define. */
export const PRIMITIVES: Readonly<Record<Version, Library>> = {
  2: libraryOf([direct('U', 'u', { angles: 3 }), CX]),
  3: libraryOf([
    builtIn('U', 3, 1, [
      part('u', [0], undefined),
      part('gphase', [], ([theta]) => [times(0.5, theta)]),
    ]),
    direct('gphase', 'gphase', { angles: 1, targets: 0 }),
  ]),
};

/** The paper's `qelib1.inc` with the gates that Qiskit adds to it, all with Qiskit's matrices. */
const QELIB1 = libraryOf([
  ...(['id', 'x', 'y', 'z', 'h', 's', 'sdg', 't', 'tdg', 'sx', 'sxdg'] as const).map((base) =>
    direct(base, base),
  ),
  ...(['x', 'y', 'z', 'h', 's', 'sdg', 'sx'] as const).map((base) =>
    direct(`c${base}`, base, { controls: 1 }),
  ),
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
  builtIn('u0', 1, 1, [part('id', [0], () => [])]),
  builtIn('u2', 2, 1, [U2]),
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

const SHARED_WITH_QELIB1 = new Set(
  'id x y z h s sdg t tdg sx p rx ry rz u1 u2 u3 cx cy cz ch cp crx cry crz cu swap ccx cswap'.split(
    ' ',
  ),
);

const STDGATES = libraryOf([
  ...[...QELIB1.values()].filter(({ name }) => SHARED_WITH_QELIB1.has(name)),
  CX,
  direct('phase', 'p', { angles: 1 }),
  direct('cphase', 'p', { angles: 1, controls: 1 }),
]);

/** What version 3 has with or without an include. Cirq uses `sxdg` and does not define it. */
export const STANDARD = libraryOf([
  ...STDGATES.values(),
  direct('sxdg', 'sxdg'),
  builtIn('u2', 2, 1, [U2, part('gphase', [], ([phi, lambda]) => phaseOfU3(phi, lambda))]),
  builtIn('u3', 3, 1, [
    part('u', [0], undefined),
    part('gphase', [], ([, phi, lambda]) => phaseOfU3(phi, lambda)),
  ]),
]);

function delay(name: string, unit: 'seconds' | 'dt'): Definition {
  return { kind: 'delay', name, angles: 1, qubits: 1, cost: { instructions: 1, steps: 0 }, unit };
}

/** Quantinuum's own gates. `order` and `group` only guide its compiler, as a barrier does. */
const QUANTINUUM = libraryOf([
  delay('sleep', 'seconds'),
  ...Array.from({ length: 19 }, (_, at) => at + 2).flatMap((qubits) =>
    ['order', 'group'].map((stem) => builtIn(`${stem}${qubits}`, 0, qubits, [])),
  ),
  direct('Rz', 'rz', { angles: 1 }),
  direct('U1q', 'r', { angles: 2 }),
  direct('RZZ', 'rzz', { angles: 1, targets: 2 }),
  builtIn('ZZ', 0, 2, [part('rzz', [0, 1], () => [QUARTER_TURN])]),
  builtIn(
    'Rxxyyzz',
    3,
    2,
    (['rxx', 'ryy', 'rzz'] as const).map((base, at) => part(base, [0, 1], (all) => [all[at]])),
  ),
]);

/** The library that pytket includes for Quantinuum. */
const HQSLIB1 = libraryOf([...QELIB1.values(), ...QUANTINUUM.values()]);

/** Gates with one accepted meaning, which files use without defining or including them. */
const UNDECLARED = libraryOf([
  ...QUANTINUUM.values(),
  ...(['iswap', 'dcx', 'ecr'] as const).map((base) => direct(base, base, { targets: 2 })),
  ...(['ryy', 'rzx'] as const).map((base) => direct(base, base, { angles: 1, targets: 2 })),
  ...(['xx_plus_yy', 'xx_minus_yy'] as const).map((base) =>
    direct(base, base, { angles: 2, targets: 2 }),
  ),
  direct('r', 'r', { angles: 2 }),
  direct('ccz', 'z', { controls: 2 }),
  direct('c3sx', 'sx', { controls: 3 }),
  { ...QELIB1.get('rc3x')!, name: 'rcccx' },
  direct('gphase', 'gphase', { angles: 1, targets: 0 }),
  delay('delay', 'dt'),
]);

/** What a name means if nothing else gives it a meaning. */
export const FALLBACKS: Readonly<Record<Version, Library>> = {
  2: UNDECLARED,
  3: new Map([...QELIB1, ...UNDECLARED]),
};

/** Amazon Braket's own names, which a version 3 program has if it includes no library. */
export const BRAKET = libraryOf([
  direct('i', 'id'),
  direct('si', 'sdg'),
  direct('ti', 'tdg'),
  direct('v', 'sx'),
  direct('vi', 'sxdg'),
  direct('phaseshift', 'p', { angles: 1 }),
  direct('prx', 'r', { angles: 2 }),
  direct('cnot', 'x', { controls: 1 }),
  direct('ccnot', 'x', { controls: 2 }),
  direct('cv', 'sx', { controls: 1 }),
  direct('cphaseshift', 'p', { angles: 1, controls: 1 }),
  direct('iswap', 'iswap', { targets: 2 }),
  direct('ecr', 'ecr', { targets: 2 }),
  ...(['xx', 'yy', 'zz'] as const).map((name) =>
    direct(name, `r${name}`, { angles: 1, targets: 2 }),
  ),
  builtIn('cphaseshift00', 1, 2, [{ base: 'gphase', controls: [0, 0], targets: [] }]),
  builtIn('cphaseshift01', 1, 2, [{ base: 'gphase', controls: [0, 1], targets: [] }]),
  builtIn('cphaseshift10', 1, 2, [{ base: 'gphase', controls: [1, 0], targets: [] }]),
  builtIn('xy', 1, 2, [part('xx_plus_yy', [0, 1], ([theta]) => [times(-1, theta), constant(0)])]),
  builtIn('pswap', 1, 2, [
    part('swap', [0, 1], () => []),
    { base: 'gphase', controls: [0, 1], targets: [] },
    { base: 'gphase', controls: [1, 0], targets: [] },
  ]),
  builtIn('gpi', 1, 1, [part('x', [0], () => []), part('rz', [0], ([phi]) => [times(2, phi)])]),
  builtIn('gpi2', 1, 1, [part('r', [0], ([phi]) => [QUARTER_TURN, phi])]),
  builtIn('ms', 3, 2, [
    ...[0, 1].map((qubit) => part('rz', [qubit], (phases) => [times(-1, phases[qubit])])),
    part('rxx', [0, 1], ([, , theta]) => [theta]),
    ...[0, 1].map((qubit) => part('rz', [qubit], (phases) => [phases[qubit]])),
  ]),
]);

/** The files that are built in, by name. */
export const INCLUDES: ReadonlyMap<string, Library> = new Map([
  ['qelib1.inc', QELIB1],
  ['stdgates.inc', STDGATES],
  ['hqslib1.inc', HQSLIB1],
  ['hqslib1_dev.inc', HQSLIB1],
]);
