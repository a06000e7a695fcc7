// A diagram in box-drawing characters: a line for each wire, and one between neighbours.

import type { Mark, Wire } from './figures.js';
import { fold, spanOf, type Diagram, type Slot } from './layout.js';
import { widthOf, wrapped } from './lettering.js';

const STROKES = { qubit: '─', others: '┄', classical: '═' };
const SYMBOLS = { control: '●', 'open-control': '○', not: '⊕', swap: '╳', elsewhere: '◇' };
/** What joins the marks of a figure: between wires, and across one. */
const JOINS = { quantum: '│┼', classical: '║╫', fence: '┆┆' };

export function renderText({ wires, columns, isCut, notes }: Diagram, width: number): string {
  const gutter = wires.reduce((most, { name }) => Math.max(most, widthOf(name)), 0);
  // Beside the columns, a line has its name, a space, and a character at each end.
  const rows = fold(columns, width - gutter - 3, (mark) => widthOf(textOf(mark)) + 2);
  const paragraphs = rows.map((slots, row) => {
    const cells = slots.map((slot) => cellsOf(slot, wires));
    const middle = (line: number) => cells.map((column) => column[line]).join('');
    const lines = wires.flatMap(({ kind, name }, wire) => {
      const start = row > 0 ? '«' : STROKES[kind];
      const end = row < rows.length - 1 ? '»' : isCut ? '…' : STROKES[kind];
      const own = `${' '.repeat(gutter - widthOf(name))}${name} ${start}${middle(2 * wire)}${end}`;
      return wire === 0 ? own : [(' '.repeat(gutter + 2) + middle(2 * wire - 1)).trimEnd(), own];
    });
    return lines.join('\n');
  });
  const picture = paragraphs.join('\n\n\n');
  return [picture, notes.flatMap((note) => wrapped(note, width)).join('\n')]
    .filter(Boolean)
    .join('\n\n');
}

/** A column's part of each line. Wire `w` is line `2w`. */
function cellsOf({ figures, width }: Slot, wires: readonly Wire[]): string[] {
  const contents = new Array<string>(2 * wires.length - 1).fill('');
  for (const figure of figures) {
    const { marks, isFence } = figure;
    const [top, bottom] = spanOf(figure);
    const lastQuantum = marks.findLast(({ shape }) => shape !== 'statement')?.wire ?? bottom;
    for (let line = 2 * top; line < 2 * bottom; line++) {
      const join = isFence ? JOINS.fence : line > 2 * lastQuantum ? JOINS.classical : JOINS.quantum;
      contents[line] = join[line % 2 === 0 ? 1 : 0];
    }
    for (const mark of marks) contents[2 * mark.wire] = textOf(mark);
  }
  return contents.map((content, line) => {
    const filler = line % 2 === 0 ? STROKES[wires[line / 2].kind] : ' ';
    const own = widthOf(content);
    // Every middle character is in the same place, whether the widths are odd or even.
    const before = ((width - 1) >> 1) - ((own - 1) >> 1);
    return filler.repeat(before) + content + filler.repeat(width - own - before);
  });
}

function textOf(mark: Mark): string {
  if (!('label' in mark)) return SYMBOLS[mark.shape];
  if (mark.shape === 'statement') return `╡${mark.label}╞`;
  return `┤${mark.shape === 'measure' ? 'M→' : ''}${mark.label}├`;
}
