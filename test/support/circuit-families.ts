// Random circuits. Each family is shaped to reach one of the planner's ways of saving work.

import fc, { type Arbitrary } from 'fast-check';
import { UNITARY_SHAPES, range } from './random.js';
import { GATES, GATE_NAMES, type GateName } from './reference-gates.js';
import { step, type Step } from './reference.js';

type Qubits = readonly number[];
export type Family = (qubits: Qubits) => Arbitrary<Step[]>;

const { PI } = Math;

export const anySeed = fc.noShrink(fc.noBias(fc.nat()));
export const ordinaryAngle = anySeed.map((seed) => 4 * PI * (seed / 2 ** 30 - 1));
const specialAngle = fc
  .tuple(
    fc.constantFrom(0, PI, PI / 2, -PI, -PI / 2, PI / 4, 3 * (PI / 2), 2 * PI, 4 * PI, 101 * PI),
    fc.constantFrom(0, 0, 0, 0, 1e-15, -1e-12, 1e-9, -1e-7, 1e-5, -1e-3),
  )
  .map(([angle, nudge]) => angle + nudge);
const anyAngle = fc.oneof(ordinaryAngle, specialAngle);

const widthOf = (name: GateName) => GATES[name].controls + GATES[name].targets;
const ONE_QUBIT_GATES = GATE_NAMES.filter((name) => widthOf(name) === 1);
const PERMUTING_GATES: GateName[] = ['x', 'cx', 'cx', 'cx', 'swap', 'dcx', 'ccx', 'cswap'];
// prettier-ignore
const DIAGONAL_GATES: GateName[] = [
  'gphase', 'z', 's', 'sdg', 't', 'tdg', 'p', 'rz', 'rzz', 'cz', 'cs', 'csdg', 'cp', 'crz', 'ccz',
];

/** From `fewest` to `most` of the qubits, in any order. */
function pick(qubits: Qubits, fewest: number, most = fewest): Arbitrary<number[]> {
  const clamp = (count: number) => Math.min(count, qubits.length);
  return fc.shuffledSubarray([...qubits], { minLength: clamp(fewest), maxLength: clamp(most) });
}

/** Takes `width` qubits as operands, and up to `most` others as open or closed controls. */
function operands(qubits: Qubits, width: number, most: number) {
  return fc.tuple(pick(qubits, width, width + most), anySeed).map(([chosen, openBits]) => {
    const others = chosen.slice(width);
    const isOpen = (qubit: number) => ((openBits >> qubit) & 1) === 1;
    return {
      qubits: chosen.slice(0, width),
      ...(others.length > 0 && {
        controls: others.filter((qubit) => !isOpen(qubit)),
        openControls: others.filter(isOpen),
      }),
    };
  });
}

/** One of the named gates that fit, with up to `controls` further controls. */
function gate(
  qubits: Qubits,
  names: readonly GateName[],
  { controls = 0, angle = anyAngle } = {},
): Arbitrary<Step> {
  const choices = names
    .filter((name) => widthOf(name) <= qubits.length)
    .map((name) => {
      const count = GATES[name].angles;
      const angles = fc.array(angle, { minLength: count, maxLength: count });
      return fc
        .tuple(angles, operands(qubits, widthOf(name), controls))
        .map(([values, where]): Step => ({ gate: name, angles: values, ...where }));
    });
  return fc.noBias(fc.oneof(...choices));
}

function unitary(qubits: Qubits, controls: number): Arbitrary<Step> {
  const widths = range(Math.min(qubits.length, 5)).map((index) => index + 1);
  const where = fc.oneof(...widths.map((width) => operands(qubits, width, controls)));
  return fc
    .tuple(fc.constantFrom('dense', ...UNITARY_SHAPES), anySeed, where)
    .map(([shape, seed, placed]): Step => ({ gate: 'unitary', shape, seed, ...placed }));
}

function generalPair(qubits: Qubits): Arbitrary<Step> {
  return fc
    .tuple(anySeed, pick(qubits, 2))
    .map(([seed, pair]): Step => ({ gate: 'unitary', shape: 'dense', seed, qubits: pair }));
}

/** Nearly `most` pieces, each drawn with the given weights, end to end. */
function sequence(most: number, ...pieces: [number, Arbitrary<Step | Step[]>][]) {
  const piece = fc.oneof(...pieces.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  // Optional pieces in an array of fixed length: long when drawn, yet able to shrink to nothing.
  return fc
    .array(fc.option(piece, { freq: 10 }), { minLength: most, maxLength: most })
    .map((drawn) => drawn.flatMap((steps) => steps ?? []));
}

/** exp(-i angle P / 2) for a Pauli string P: basis changes and a CX ladder round one rotation. */
function pauliRotation(qubits: Qubits): Arbitrary<Step[]> {
  const axes = fc.array(fc.constantFrom('x', 'y', 'z'), { minLength: 8, maxLength: 8 });
  const centre = fc.constantFrom<GateName>('rz', 'rz', 'rz', 'p', 'rx');
  return fc
    .tuple(pick(qubits, 1, 8), axes, centre, anyAngle, fc.boolean())
    .map(([chosen, axis, rotation, angle, fanIn]) => {
      const last = chosen[chosen.length - 1];
      const basis = (sign: number) =>
        chosen.flatMap((qubit, position) => {
          if (axis[position] === 'z') return [];
          return axis[position] === 'x' ? step('h', [qubit]) : step('rx', [qubit], (sign * PI) / 2);
        });
      const ladder = chosen
        .slice(0, -1)
        .map((qubit, position) => step('cx', [qubit, fanIn ? last : chosen[position + 1]]));
      return [
        ...basis(1),
        ...ladder,
        step(rotation, [last], angle),
        ...ladder.toReversed(),
        ...basis(-1),
      ];
    });
}

function runOnOnePair(qubits: Qubits): Arbitrary<Step[]> {
  const slots = range(Math.min(qubits.length, 2));
  const run = sequence(
    10,
    [4, gate(slots, ONE_QUBIT_GATES)],
    [2, gate(slots, ['x', 'cx', 'cz'])],
    [2, gate(slots, GATE_NAMES)],
    [1, unitary(slots, 1)],
  );
  return fc.tuple(run, pick(qubits, 2)).map(([steps, pair]) => {
    const place = (list: Qubits = []) => list.map((slot) => pair[slot]);
    return steps.map((each) => ({
      ...each,
      qubits: place(each.qubits),
      controls: place(each.controls),
      openControls: place(each.openControls),
    }));
  });
}

/** Three CX gates in turn, in any basis. An angle may spoil them a little, or a lot. */
function compiledSwap(qubits: Qubits): Arbitrary<Step[]> {
  const basis = fc.constantFrom('cx', 'cz', 'ecr');
  const flaw = fc.constantFrom(0, 0, 0, 0, 1e-15, 1e-10, 1e-4, 1, PI);
  return fc.tuple(pick(qubits, 2), basis, flaw, anyAngle).map(([[a, b], name, angle, twist]) => {
    const cx = (control: number, target: number): Step[] => {
      const entangler = step(name, [control, target]);
      if (name === 'cz') return [step('h', [target]), entangler, step('h', [target])];
      if (name === 'cx')
        return [step('rz', [control], twist), entangler, step('rz', [control], -twist)];
      return [step('sdg', [control]), step('sxdg', [target]), entangler, step('x', [control])];
    };
    return b === undefined ? [] : [...cx(a, b), step('ry', [a], angle), ...cx(b, a), ...cx(a, b)];
  });
}

/** Some of the XX, YY and ZZ terms of an edge, in any order, whole or as CX gates round a rotation. */
function trotterEdge(qubits: Qubits): Arbitrary<Step[]> {
  const terms = fc.shuffledSubarray<GateName>(['rxx', 'ryy', 'rzz'], { minLength: 2 });
  const angles = fc.oneof(
    fc.tuple(anyAngle, anyAngle, anyAngle),
    anyAngle.map((angle) => [angle, angle, angle]),
  );
  return fc
    .tuple(pick(qubits, 2), terms, angles, fc.boolean())
    .map(([pair, names, values, isWhole]) =>
      names.flatMap((name, at) => {
        if (pair.length < 2) return [];
        if (isWhole) return step(name, pair, values[at]);
        const basis = (sign: number) =>
          pair.flatMap((qubit) =>
            name === 'rzz'
              ? []
              : name === 'rxx'
                ? step('h', [qubit])
                : step('rx', [qubit], (sign * PI) / 2),
          );
        const cx = step('cx', pair);
        return [...basis(1), cx, step('rz', [pair[1]], values[at]), cx, ...basis(-1)];
      }),
    );
}

/** A rotation of its own on each of the qubits. */
export function rotationLayer(qubits: Qubits): Arbitrary<Step[]> {
  return fc.tuple(...qubits.map((qubit) => gate([qubit], ['u'], { angle: ordinaryAngle })));
}

function entanglingLayer(qubits: Qubits): Arbitrary<Step[]> {
  const entangler = fc.constantFrom<GateName>('cx', 'cz', 'ecr', 'iswap');
  return fc
    .tuple(pick(qubits, qubits.length), entangler, fc.boolean())
    .map(([order, name, chained]) =>
      range(order.length - 1)
        .filter((position) => chained || position % 2 === 0)
        .map((position) => step(name, order.slice(position, position + 2))),
    );
}

/** Some qubits move, some only flip, control and gather phases, and the rest are never named. */
export const partlyAsleep: Family = (qubits) =>
  pick(qubits, Math.ceil(qubits.length * 0.7), qubits.length).chain((named) =>
    fc.integer({ min: 1, max: named.length }).chain((count) => {
      const moving = named.slice(0, count);
      const controlledMove = fc
        .tuple(gate(moving, GATE_NAMES), operands(named.slice(count), 0, 2))
        .map(([move, { controls, openControls }]): Step => ({ ...move, controls, openControls }));
      return sequence(
        70,
        [5, controlledMove],
        [3, gate(moving, ['h', 'u'])],
        [3, gate(named, ['x', 'y'])],
        [3, gate(named, DIAGONAL_GATES, { controls: 1 })],
        [1, gate(named, ['swap', 'cx', 'id'])],
      );
    }),
  );

export const everyGate: Family = (qubits) =>
  sequence(
    80,
    [6, gate(qubits, GATE_NAMES)],
    [3, gate(qubits, GATE_NAMES, { controls: 2 })],
    [1, gate(qubits, ['h', 'u'])],
  );

/** Some thousands of gates. */
export const deepCircuit: Family = (qubits) =>
  sequence(
    2500,
    [40, gate(qubits, GATE_NAMES)],
    [10, gate(qubits, GATE_NAMES, { controls: 2 })],
    [1, pauliRotation(qubits)],
    [1, runOnOnePair(qubits)],
  );

/** In f64, a full pass of these has more numbers than fit into one launch of a GPU's kernel. */
export const hundredsOfPairs: Family = (qubits) =>
  sequence(500, [20, generalPair(qubits)], [1, gate(qubits, GATE_NAMES)]);

export const FAMILIES: Readonly<Record<string, Family>> = {
  'every gate': everyGate,
  'any number of open and closed controls': (qubits) =>
    sequence(
      60,
      [3, gate(qubits, GATE_NAMES, { controls: qubits.length })],
      [3, gate(qubits, GATE_NAMES, { controls: 4 })],
      [2, gate(qubits, ['h', 'u'])],
    ),
  // On few qubits at a time, so that a CZ often lies between rotations, or repeats.
  'circuits compiled to CZ and ECR': (qubits) =>
    pick(qubits, 4).chain((few) =>
      sequence(
        120,
        [5, gate(few, ['h', 'sx', 'sxdg'])],
        [4, gate(few, ['cz', 'ecr', 'z'])],
        [2, gate(few, ['rx', 'rz', 'u'])],
        [2, gate(few, ['x', 's', 'cx'])],
        [1, gate(qubits, ['h', 'cz'])],
      ),
    ),
  'CX gates onto one target, between phases': (qubits) =>
    pick(qubits, 4).chain(([target, ...controls]) => {
      const onto =
        controls.length === 0
          ? gate([target], ['x'])
          : fc.constantFrom(...controls).map((control) => step('cx', [control, target]));
      const few = [target, ...controls];
      return sequence(
        100,
        [6, onto],
        [5, gate(few, ['t', 'rz', 'cp'])],
        [1, gate(few, ['h', 'ccx', 'cx'])],
      );
    }),
  // More terms than a round has tests for, and than may wait at once.
  'phases on hundreds of parities': (qubits) =>
    fc
      .tuple(
        rotationLayer(qubits),
        sequence(500, [1, gate(qubits, ['rzz', 'cp', 'rz'], { controls: 1 })]),
        sequence(30, [2, gate(qubits, ['u', 'cx'])], [1, gate(qubits, GATE_NAMES)]),
      )
      .map((parts) => parts.flat()),
  // Rotations are not normalised, and those near a half turn make amplitudes grow fastest.
  'steep rotations': (qubits) => {
    const angle = fc.integer({ min: 1, max: 14 }).map((digits) => PI - 2 ** -digits);
    return sequence(
      150,
      [2, gate(qubits, ['rx', 'ry'], { angle })],
      [1, gate(qubits, ['cz', 'z'])],
    );
  },
  'unitaries on 1 to 5 targets': (qubits) =>
    sequence(24, [2, unitary(qubits, 0)], [2, unitary(qubits, 3)], [3, gate(qubits, GATE_NAMES)]),
  'special angles': (qubits) => {
    const rotations = GATE_NAMES.filter((name) => GATES[name].angles > 0);
    return sequence(
      70,
      [4, gate(qubits, rotations, { angle: specialAngle })],
      [1, gate(qubits, rotations, { angle: specialAngle, controls: 2 })],
      [1, gate(qubits, ['h'])],
    );
  },
  'long runs of CX, X and SWAP': (qubits) =>
    sequence(
      120,
      [20, gate(qubits, PERMUTING_GATES)],
      [2, gate(qubits, PERMUTING_GATES, { controls: 2 })],
      [2, gate(qubits, DIAGONAL_GATES)],
      [2, gate(qubits, ['h', 'u'])],
    ),
  'CX ladders round a rotation': (qubits) =>
    sequence(12, [4, pauliRotation(qubits)], [1, gate(qubits, GATE_NAMES)]),
  'many diagonal gates': (qubits) =>
    sequence(
      140,
      [12, gate(qubits, DIAGONAL_GATES)],
      [4, gate(qubits, DIAGONAL_GATES, { controls: 5 })],
      [1, gate(qubits, ['x', 'y', 'cx', 'swap'])],
      [2, gate(qubits, ['h', 'rx'])],
    ),
  'runs on one pair': (qubits) => sequence(12, [1, runOnOnePair(qubits)]),
  // Each leaves its one-qubit gates to the next, which may be a special one, or a rotation.
  'two-qubit gates in a row': (qubits) =>
    sequence(
      40,
      [12, generalPair(qubits)],
      [2, runOnOnePair(qubits)],
      [1, trotterEdge(qubits)],
      [2, gate(qubits, ['u', 'h', 'cx', 'cz', 'ccx'])],
    ),
  'SWAP gates that a compiler has taken apart': (qubits) =>
    sequence(
      16,
      [3, compiledSwap(qubits)],
      [2, gate(qubits, GATE_NAMES)],
      [1, gate(qubits, ['u'])],
    ),
  'Trotter steps of a spin model': (qubits) =>
    sequence(16, [6, trotterEdge(qubits)], [1, gate(qubits, ['rz', 'x', 'rx', 'cx'])]),
  // The factors that they leave spread over parities, which no phase need share.
  'rotations between layers of CX': (qubits) => {
    const angle = fc.constantFrom(0.07, 0.9, PI / 2, 2.3, PI - 0.07, PI - 1e-4);
    const rotations = pick(qubits, Math.ceil(qubits.length / 2), qubits.length).chain((some) =>
      fc.tuple(...some.map((qubit) => gate([qubit], ['rx', 'ry'], { angle }))),
    );
    const chain = pick(qubits, qubits.length).map((order) =>
      order.slice(1).map((target, at) => step('cx', [order[at], target])),
    );
    return sequence(
      16,
      [5, rotations],
      [4, chain],
      [2, gate(qubits, ['cx', 'cz', 'x'])],
      [1, gate(qubits, GATE_NAMES)],
    );
  },
  // Each leaves its wire short of a factor near the limit, and all of them pass the limit for all.
  'layers of rotations that are all flat or all steep': (qubits) => {
    const layer = fc
      .constantFrom(0.06, 0.07, 0.2, PI - 0.2, PI - 0.07, PI - 0.06)
      .map((angle) =>
        qubits.flatMap((qubit, at) => [
          step('rx', [qubit], angle),
          ...(at > 0 ? [step('cp', [qubits[at - 1], qubit], 1)] : []),
        ]),
      );
    return sequence(10, [4, layer], [1, unitary(qubits, 1)], [1, runOnOnePair(qubits)]);
  },
  'layers across all qubits': (qubits) =>
    sequence(8, [1, rotationLayer(qubits)], [1, entanglingLayer(qubits)]),
};
