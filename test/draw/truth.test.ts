// A picture must never lie: what is read back from it is compared with the circuit.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Circuit } from '../../src/circuit/circuit.js';
import type { Expression } from '../../src/circuit/classical/expression.js';
import type { Gate } from '../../src/circuit/gates.js';
import type { Instruction } from '../../src/circuit/instruction.js';
import { draw } from '../../src/draw/draw.js';
import { formatAngle } from '../../src/draw/labels.js';
import { DYNAMIC_BITS, buildDynamicCircuit, dynamicSteps } from '../support/dynamic-circuits.js';
import { readPicture, type Seen } from './read-picture.js';

// prettier-ignore
const TITLES: Record<string, string> = {
  id: 'I', x: 'X', y: 'Y', z: 'Z', h: 'H', s: 'S', sdg: 'S†', t: 'T', tdg: 'T†', sx: '√X', sxdg: '√X†',
  p: 'P', rx: 'Rx', ry: 'Ry', rz: 'Rz', r: 'R', u: 'U', gphase: 'gphase', unitary: 'Unitary',
  iswap: 'iSWAP', dcx: 'DCX', ecr: 'ECR', rxx: 'Rxx', ryy: 'Ryy', rzz: 'Rzz', rzx: 'Rzx',
  xx_plus_yy: 'XX+YY', xx_minus_yy: 'XX-YY',
};
const ORDERED = ['dcx', 'ecr', 'rzx', 'xx_plus_yy', 'unitary'];

/** What one instruction or one edge of a block should look like. */
interface Expected {
  readonly marks: [qubit: number, symbol: string][];
  readonly statement?: string;
  readonly isEdge?: boolean;
  readonly reads?: number;
  readonly writes?: number;
}

function marksOf({ name, params, targets, controls }: Gate): Expected['marks'] {
  const angles = params.length > 0 ? `(${params.map(formatAngle).join(', ')})` : '';
  const marks: Expected['marks'] = controls.map(({ qubit, value }) => [qubit, value ? '●' : '○']);
  const controlled: Record<string, string> = controls.length > 0 ? { x: '⊕', z: '●' } : {};
  targets.forEach((qubit, at) => {
    const place = targets.length > 1 && ORDERED.includes(name) ? `#${at}` : '';
    marks.push([
      qubit,
      name === 'swap' ? '╳' : (controlled[name] ?? TITLES[name] + place + angles),
    ]);
  });
  marks.sort(([a], [b]) => a - b);
  if (name === 'gphase' && marks.length > 0) marks[0][1] += ` gphase${angles}`;
  return marks;
}

function bitOf(condition: Expression): number {
  if (condition.kind === 'operation') return bitOf(condition.operands[0]);
  return condition.kind === 'bits' ? condition.first : NaN;
}

function expected(instructions: readonly Instruction[], isTop = true): Expected[] {
  return instructions.flatMap((instruction): Expected | Expected[] => {
    switch (instruction.kind) {
      case 'gate': {
        const marks = marksOf(instruction);
        if (marks.length > 0) return { marks };
        return isTop ? [] : { marks, statement: `gphase(${formatAngle(instruction.params[0])})` };
      }
      case 'measure':
        return { marks: [[instruction.qubit, `M→c[${instruction.bit}]`]], writes: instruction.bit };
      case 'reset':
        return { marks: [[instruction.qubit, '|0⟩']] };
      case 'if': {
        const reads = bitOf(instruction.condition);
        const guard = `if c[${reads}] == 1`;
        const [body, otherwise] = [instruction.body, instruction.otherwise].map((block) =>
          expected(block, false),
        );
        if (body.length === 1 && otherwise.length === 0) {
          return {
            ...body[0],
            reads,
            statement: [guard, body[0].statement].filter(Boolean).join(': '),
          };
        }
        if (body.length + otherwise.length === 0) return [];
        const edge = (statement: string): Expected => ({ marks: [], statement, isEdge: true });
        const rest = otherwise.length > 0 ? [edge('else'), ...otherwise] : [];
        return [{ ...edge(guard), reads }, ...body, ...rest, edge('end if')];
      }
      default:
        throw new Error(`the random circuits have no ${instruction.kind}`);
    }
  });
}

/** As `readPicture` would give it, in a picture with these wires. */
function appearance({ marks, statement, isEdge }: Expected, wires: readonly string[]) {
  const named = marks.map(([qubit, symbol]) => [`q[${qubit}]`, symbol]);
  const shown = isEdge
    ? wires.slice(0, -1).map((wire) => [wire, '┆'])
    : named.filter(([wire]) => wires.includes(wire));
  if (!isEdge && shown.length < named.length)
    shown.push([wires.find((wire) => wire[0] === '+')!, '◇']);
  if (statement) shown.push(['', statement]);
  return {
    text: shown.map((mark) => mark.join(':')).join(' '),
    wires: shown.map(([wire]) => wire),
  };
}

/** Checks the order on every wire, and gives the place at which each step was seen. */
function compare(
  steps: readonly Expected[],
  seen: readonly Seen[],
  wires: readonly string[],
): number[] {
  const looks = steps.map((step) => appearance(step, wires));
  const places = new Array<number>(steps.length);
  for (const wire of wires) {
    const found = seen.filter((figure) => figure.wires.includes(wire));
    const wanted = [...looks.keys()].filter((at) => looks[at].wires.includes(wire));
    expect(found.map(({ text }) => text)).toEqual(wanted.map((at) => looks[at].text));
    wanted.forEach((at, turn) => (places[at] = found[turn].place));
  }
  expect(seen).toHaveLength(steps.length);
  return places;
}

/** Few gates among many measurements and conditions, so that only their bits keep them in order. */
function classicalSteps(qubits: number) {
  const [qubit, bit] = [fc.nat(qubits - 1), fc.nat(DYNAMIC_BITS - 1)];
  const measurement = fc.record({ measure: qubit, bit });
  const simple = fc.oneof(measurement, fc.record({ reset: qubit }));
  const conditional = fc.record({ bit, ifOne: fc.tuple(simple), ifZero: fc.constant([]) });
  return fc.array(fc.noBias(fc.oneof(simple, measurement, conditional)), {
    minLength: 8,
    maxLength: 20,
  });
}

const circuits = fc.oneof(
  ...[2, 4, 7].flatMap((qubits) =>
    [dynamicSteps(qubits, 3), classicalSteps(qubits)].map((steps) =>
      steps.map((drawn) => buildDynamicCircuit(qubits, drawn)),
    ),
  ),
);
const widths = fc.oneof(fc.integer({ min: 1, max: 120 }), fc.constant(Infinity));
const SETTINGS = { seed: 8, numRuns: 100 };

function countIn(text: string | undefined): number {
  return (text?.match(/\d+/g) ?? []).reduce((sum, digits) => sum + Number(digits), 0);
}

describe('a text picture, read back', () => {
  it('has the gates of each wire in order, and keeps the order of what shares a bit', () => {
    const property = fc.property(circuits, widths, (circuit: Circuit, width) => {
      const { seen, wires, notes } = readPicture(draw(circuit, { width }));
      const steps = expected(circuit.instructions);
      const places = compare(steps, seen, wires);
      expect(notes).not.toContain('Not shown');
      const misplaced = steps.filter((step, at) =>
        steps.slice(0, at).some(({ reads, writes }, before) => {
          const clashes =
            (writes !== undefined && [step.reads, step.writes].includes(writes)) ||
            (reads !== undefined && reads === step.writes);
          return clashes && places[before] >= places[at];
        }),
      );
      expect(misplaced).toEqual([]);
    });
    fc.assert(property, SETTINGS);
  });

  it('is the start of the circuit on some wires, and counts all the rest', () => {
    const bounds = fc.record({
      maxGates: fc.integer({ min: 1, max: 60 }),
      maxQubits: fc.integer({ min: 1, max: 7 }),
      width: widths,
    });
    const property = fc.property(circuits, bounds, (circuit: Circuit, options) => {
      const { seen, wires, notes } = readPicture(draw(circuit, options));
      const all = expected(circuit.instructions).filter(({ isEdge }) => !isEdge);
      const drawn = seen.filter(({ text }) => !text.includes('┆'));
      const visible = all.filter(
        ({ marks }) => marks.length === 0 || marks.some(([qubit]) => wires.includes(`q[${qubit}]`)),
      );
      compare(visible.slice(0, drawn.length), drawn, wires);
      expect(drawn.length).toBeLessThanOrEqual(options.maxGates);
      expect(countIn(/the last ([^.]*)/.exec(notes)?.[1])).toBe(visible.length - drawn.length);
      expect(countIn(/ on, with ([^.]*)/.exec(notes)?.[1])).toBe(all.length - visible.length);

      const qubits = wires.filter((wire) => wire[0] === 'q').length;
      const leftOut = countIn(notes.match(/\d+ (idle )?qubits?/g)?.join());
      expect(qubits).toBeLessThanOrEqual(options.maxQubits);
      expect(qubits + leftOut).toBe(circuit.qubits);
    });
    fc.assert(property, SETTINGS);
  });

  it('is no wider than asked', () => {
    const property = fc.property(
      circuits,
      fc.integer({ min: 60, max: 200 }),
      (circuit: Circuit, width) => {
        const lengths = draw(circuit, { width })
          .split('\n')
          .map((line) => line.length);
        expect(Math.max(...lengths)).toBeLessThanOrEqual(width);
      },
    );
    fc.assert(property, { ...SETTINGS, numRuns: 30 });
  });

  it('has the labels that the SVG has', () => {
    const property = fc.property(circuits, (circuit: Circuit) => {
      const text = draw(circuit, { width: Infinity });
      const svg = draw(circuit, { format: 'svg', width: Infinity });
      const inText = [...text.matchAll(/[┤╡](?:M→)?([^├╞]*)/g)].map(([, label]) => label);
      const inSvg = [...svg.matchAll(/<text x="[^"]*" y="[^"]*">([^<]*)/g)].map(
        ([, label]) => label,
      );
      expect(inSvg.sort()).toEqual(inText.sort());
    });
    fc.assert(property, { ...SETTINGS, numRuns: 30 });
  });
});

describe('an angle', () => {
  it('reads back to four digits, and to twelve if it is written with π', () => {
    const fractions = fc.tuple(fc.integer({ min: -70, max: 70 }), fc.integer({ min: 1, max: 64 }));
    const angles = fc.oneof(
      fc.double({ min: -1e300, max: 1e300, noNaN: true }),
      fractions.map(([above, below]) => (above * Math.PI) / below),
      fractions.map(([above, below]) => (above * Math.PI) / below + 1e-9),
    );
    const property = fc.property(angles, (angle) => {
      const text = formatAngle(angle);
      const [, sign, above, below = '1'] = /^(-?)(\d*)π(?:\/(\d+))?$/.exec(text) ?? [];
      const isFraction = text.includes('π');
      const value = isFraction
        ? (Number(sign + (above || '1')) * Math.PI) / Number(below)
        : Number(text);
      expect(Math.abs(value - angle)).toBeLessThanOrEqual(
        Math.abs(angle) * (isFraction ? 1e-12 : 5.01e-4),
      );
    });
    fc.assert(property, { seed: 8, numRuns: 1000 });
  });
});
