import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import type { Instruction } from '../../src/circuit/instruction.js';
import { draw, type DrawOptions } from '../../src/draw/draw.js';
import { ArgumentError, LimitError } from '../../src/errors.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { readPicture } from './read-picture.js';
import { assembleCircuit } from '../support/internals.js';

const read = (circuit: Circuit, options?: DrawOptions) => readPicture(draw(circuit, options));
const figuresOf = (program: string) =>
  read(parseQasm(program)).seen.map(({ text }) => text.replace(/\S+:┆ /g, ''));

describe('a text picture', () => {
  it('shows controls, crossings, measurements and a condition', () => {
    const circuit = new Circuit(3)
      .h(0)
      .x(2, { openControls: [0] })
      .measure(0, 0)
      .measure(2, 1);
    circuit.ifEquals('c', 3, (then) => then.swap(0, 1));
    expect(draw(circuit).split('\n')).toEqual([
      'q[0] ──┤H├──○──┤M→c[0]├───────╳───────',
      '            │                 │',
      'q[1] ───────┼─────────────────╳───────',
      '            │                 ║',
      'q[2] ───────⊕──┤M→c[1]├───────╫───────',
      '                              ║',
      '     ════════════════════╡if c == 3╞══',
    ]);
  });

  it('folds, and marks where it was cut', () => {
    const circuit = new Circuit(1).h(0).s(0).t(0).x(0).y(0).measureAll();
    expect(draw(circuit, { width: 15, maxGates: 4 }).split('\n').slice(0, 4)).toEqual([
      'q ──┤H├──┤S├─»',
      '',
      '',
      'q «─┤T├──┤X├─…',
    ]);
    expect(read(circuit, { maxGates: 4 }).notes).toBe(
      'Not shown: the last 1 gate and 1 measurement.',
    );
  });

  it("uses the program's names", () => {
    expect(read(parseQasm('qubit a; qubit[2] data;')).wires).toEqual(['a', 'data[0]', 'data[1]']);
    expect(
      figuresOf('bit flag; bit[2] out; h $1; out[1] = measure $1; flag = measure $0;'),
    ).toEqual(['$1:H', '$0:M→flag', '$1:M→out[1]']);
  });

  it('shows loops, jumps, assignments and measurements into variables', () => {
    const program = `
      qubit q; bit[2] c; int n = 0;
      def look(qubit a) -> bit { return measure a; }
      while (c != 3) {
        n += int(look(q));
        if (n > 2) break;
        c[1] = c[0];
        rx(n / 2.0) q;
      }`;
    // The reader numbers its variables as it likes.
    expect(figuresOf(program).map((text) => text.replace(/v\d+/g, 'v'))).toEqual([
      ':v = 0',
      ':while c != 3',
      ':v = v',
      'q:M→v',
      ':v = v',
      ':v = v + v',
      ':if v > 2: break',
      ':c[1] = c[0]',
      'q:Rx(float(v)/2)',
      ':end while',
    ]);
  });

  it('shows a loop with no body, and a mistake that a shot may reach', () => {
    expect(figuresOf('qubit q; bit c = measure q; while (c) {}')).toEqual([
      'q:M→c',
      ':while c',
      ':continue',
      ':end while',
    ]);
    expect(figuresOf('qubit[2] q; bit c = measure q[0]; cx q[int(c)], q[0];')).toContainEqual(
      expect.stringMatching(/^:if v\d+ == 0: error: q\[0\] is given to cx twice/),
    );
  });

  it('puts an angle that reads a bit between the measurements of that bit', () => {
    const program =
      'qubit[3] q; bit c; h q[0]; c = measure q[0]; rx(int(c)) q[1]; c = measure q[2]; h q[2];';
    const places = read(parseQasm(program)).seen.slice(1, 4);
    expect(places.map(({ wires }) => wires[0])).toEqual(['q[0]', 'q[1]', 'q[2]']);
    expect(new Set(places.map(({ place }) => place)).size).toBe(3);
  });

  it.each([
    ['2 * gamma + pi / 4', '2*gamma + π/4'],
    ['a - (b - c)', 'a - (b - c)'],
    ['(a - b) - c', 'a - b - c'],
    ['a / (pi / 2)', 'a/(π/2)'],
    ['a / (2 * pi)', 'a/(2π)'],
    ['-(a + b) * sin(c)', '-(a + b)*sin(c)'],
    ['(-a) ** (b ** 2)', '(-a)**(b**2)'],
    ['(-2) ** a', '(-2)**a'],
    ['1 / 3', '0.3333'],
  ])('writes the angle %s as %s', (angle, text) => {
    expect(read(new Circuit(1).rz(angle, 0)).seen[0].text).toBe(`q:Rz(${text})`);
  });

  it('sums the global phase, unless it is open', () => {
    const circuit = new Circuit(1)
      .gphase(Math.PI)
      .gphase(Math.PI / 2)
      .gphase('a');
    expect(read(circuit)).toMatchObject({
      seen: [{ text: ':gphase(a)' }],
      notes: 'Global phase: -π/2.',
    });
    expect(read(new Circuit(1).gphase(Math.PI).gphase(Math.PI)).notes).toBe('');
  });

  it('keeps its columns straight beside wide characters', () => {
    expect(draw(parseQasm('qubit 量子; qubit abc; cx 量子, abc;')).split('\n')).toEqual([
      '量子 ──●──',
      '       │',
      ' abc ──⊕──',
    ]);
  });
});

describe('a large circuit', () => {
  it('of a million gates shows its start', () => {
    const layer = new Circuit(4).h(0).cx(0, 1).cx(1, 2).cx(2, 3).instructions;
    const gates = Array.from({ length: 1e6 }, (_, at) => layer[at % 4]);
    const circuit = assembleCircuit(4, [], gates).measureAll();
    const { seen, notes } = read(circuit);
    expect(seen).toHaveLength(1000);
    expect(notes).toBe('Not shown: the last 999,000 gates and 4 measurements.');
  });

  it('of 100,000 qubits shows those in use, and a wire for the rest', () => {
    const circuit = new Circuit(100_000).cx(7, 99_999).h(500).h(600).cx(600, 99_999);
    expect(read(circuit).wires).toEqual(['q[7]', 'q[500]', 'q[600]', 'q[99999]']);
    expect(read(circuit, { maxQubits: 2 })).toMatchObject({
      seen: [{ text: 'q[7]:● +2:◇' }, { text: 'q[500]:H' }],
      notes:
        'Not shown: 99,996 idle qubits. ' +
        'Not shown: 2 qubits from q[600] on, with 2 gates on no other qubit.',
    });
  });

  it('leaves out a block that touches no wire shown', () => {
    const circuit = new Circuit(2).measure(0, 0);
    circuit.ifEquals(
      0,
      1,
      (then) => then.x(1).y(1),
      (otherwise) => otherwise.z(1),
    );
    circuit.ifEquals(
      0,
      0,
      (then) => then.x(1),
      (otherwise) => otherwise.z(0),
    );
    expect(read(circuit, { maxQubits: 1 }).seen.map(({ text }) => text.split(':').at(-1))).toEqual([
      'M→c',
      'if c == 0',
      'else',
      'Z',
      'end if',
    ]);
  });

  it('may nest more deeply than the stack', () => {
    let body: readonly Instruction[] = new Circuit(1).x(0).instructions;
    const condition = { kind: 'bits', first: 0, size: 1 } as const;
    for (let depth = 0; depth < 50_000; depth++)
      body = [{ kind: 'if', condition, body, otherwise: [] }];
    const circuit = assembleCircuit(1, [{ name: 'c', size: 1 }], [...body]);
    expect(read(circuit).notes).toBe('Not shown: the last 1 gate.');
  });

  it('is refused if all of it is asked for and would not fit', () => {
    const circuit = new Circuit(2000);
    for (let turn = 0; turn < 501; turn++) circuit.h(0);
    expect(() => draw(circuit, { maxQubits: Infinity })).toThrow(LimitError);
  });
});

describe('names', () => {
  const named = (name: string) =>
    new Circuit(1)
      .addRegister(name, 2)
      .measure(0, 0)
      .ifEquals(name, 1, (then) => then.x(0));
  const units = fc.oneof(
    fc.nat(0xa0),
    fc.nat(0xffff),
    fc.constantFrom(0x202e, 0x2028, 0xd800, 0xffff),
  );
  const names = fc
    .array(units, { minLength: 1, maxLength: 40 })
    .map((codes) => String.fromCharCode(...codes));

  it('bring no control character to a terminal, and no markup to an SVG', () => {
    const tagsOf = (svg: string) => svg.match(/<\/?\w*/g);
    const plain = tagsOf(draw(named('c'), { format: 'svg', width: Infinity }));
    const property = fc.property(names, (name) => {
      const [text, svg] = (['text', 'svg'] as const).map((format) =>
        draw(named(name), { format, width: Infinity }),
      );
      expect(text.split('\n')).toHaveLength(3);
      expect((text + svg).replaceAll('\n', '')).not.toMatch(/[\p{C}\u2028\u2029]/u);
      expect(tagsOf(svg)).toEqual(plain);
      expect(svg).not.toMatch(/&(?!#\d+;)/);
    });
    fc.assert(property, { seed: 8, numRuns: 300 });
  });

  it('are escaped and clipped visibly', () => {
    expect(draw(named('\x1b[2J'))).toContain('M→\\u{1b}[2J[0]');
    expect(draw(named('x'.repeat(1e6)))).toContain(`M→${'x'.repeat(19)}…[0]`);
  });
});

describe('bad arguments', () => {
  it.each([
    [undefined, {}, /needs a Circuit/],
    [{ qubits: 1, instructions: [] }, {}, /needs a Circuit/],
    [new Circuit(1), null, /must be an object/],
    [new Circuit(1), 'svg', /must be an object/],
    [new Circuit(1), { fold: 3 }, /format, width, maxGates, maxQubits/],
    [new Circuit(1), { format: 'png' }, /text, svg/],
    [new Circuit(1), { format: null }, /text, svg/],
    [new Circuit(1), { width: 0 }, /width must be a whole number from 1 up/],
    [new Circuit(1), { maxGates: NaN }, /maxGates must be/],
    [new Circuit(1), { maxQubits: '3' }, /maxQubits must be/],
  ])('are refused: %#', (circuit, options, message) => {
    const call = () => draw(circuit as Circuit, options as DrawOptions);
    expect(call).toThrow(ArgumentError);
    expect(call).toThrow(message);
  });
});
