// A diagram as SVG. It is styled by attributes alone, which every viewer reads, and which the style
// sheet of a page can override by class.

import type { Figure, Mark, Wire } from './figures.js';
import { fold, spanOf, type Diagram, type Slot } from './layout.js';
import { widthOf, wrapped } from './lettering.js';
import { markup, type Content, type Markup } from './markup.js';

// All in pixels. A monospaced character is 0.6 of the font's size wide.
const FONT_SIZE = 13;
const CHARACTER = 8;
const LINE = 19;
const MARGIN = 16;
const PITCH = 40;
const BOX = 30;
const GAP = 12;
const METER = 24;
const ROW_GAP = 28;
/** The wire before the first column of a row, and after the last. */
const LEAD = 8;

const FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const [PAPER, INK, FAINT, LINK, CLASSICAL] = ['#fff', '#1c2230', '#7b8496', '#2f5bd0', '#a86a00'];
const BOX_COLOURS = {
  gate: ['#e2ebff', LINK],
  rotation: ['#f0e6ff', '#7a48c9'],
  measure: ['#edf0f4', '#566074'],
  reset: ['#edf0f4', '#566074'],
  statement: ['#fff3d9', CLASSICAL],
};

/** `width` is in characters. The notes come first, where they are seen without scrolling. */
export function renderSvg(diagram: Diagram, width: number): string {
  const { wires, columns, isCut, notes } = diagram;
  const names = wires.reduce((most, { name }) => Math.max(most, widthOf(name)), 0);
  const left = MARGIN + (names + 1) * CHARACTER;
  const besides = left + 2 * LEAD + 2 * CHARACTER + MARGIN;
  const rows = fold(columns, width * CHARACTER - besides, (mark) => widthOfMark(mark) + GAP);
  const lines = notes.flatMap((note) =>
    wrapped(note, Math.min(width, 100) - (2 * MARGIN) / CHARACTER),
  );
  const top = MARGIN + (lines.length > 0 ? lines.length * LINE + GAP : 0);
  const rowHeight = wires.length * PITCH + ROW_GAP;

  const lengths = rows.map((slots) => slots.reduce((sum, slot) => sum + slot.width, 0));
  const longest = lengths.reduce((most, length) => Math.max(most, length));
  let depth = 0;
  const drawn = rows.map((slots, row) => {
    const isLast = row === rows.length - 1;
    const length = (isLast ? lengths[row] : longest) + 2 * LEAD;
    const ending = !isLast ? '»' : isCut ? '…' : '';
    const shades = drawShades(slots, depth, length, heightOf(wires.length - 1));
    depth = shades.depth;
    return markup`<g transform="translate(${left} ${top + row * rowHeight})">
${shades.content}${wires.map((wire, at) => drawWire(wire, heightOf(at), length, ending))}${drawSlots(slots)}</g>
`;
  });

  const noteWidth = Math.max(0, ...lines.map(widthOf)) * CHARACTER + 2 * MARGIN;
  const [across, down] = [
    Math.max(longest + besides, noteWidth),
    top + rows.length * rowHeight - ROW_GAP + MARGIN,
  ];
  const title = ['A quantum circuit.', ...notes].join(' ');
  return markup`<svg xmlns="http://www.w3.org/2000/svg" class="qsim-circuit" width="${across}" height="${down}" viewBox="0 0 ${across} ${down}" role="img" aria-label="${title}" font-family="${FONTS}" font-size="${FONT_SIZE}" text-anchor="middle" fill="${INK}" stroke-width="1.5">
<rect class="paper" width="${across}" height="${down}" fill="${PAPER}"/>
${lines.map((line, at) => markup`${drawText(line, MARGIN, MARGIN + (at + 0.5) * LINE, 'start')}\n`)}${drawn}</svg>`
    .source;
}

function heightOf(wire: number): number {
  return (wire + 0.5) * PITCH;
}

function widthOfMark(mark: Mark): number {
  if (!('label' in mark)) return 20;
  const extra = mark.shape === 'measure' ? METER : 0;
  return Math.max(BOX, (widthOf(mark.label) + 2) * CHARACTER - 2 + extra);
}

function drawText(text: string, x: number, y: number, anchor?: 'start' | 'end'): Markup {
  return markup`<text x="${x}" y="${y + 4.5}"${anchor && markup` text-anchor="${anchor}"`}>${text}</text>`;
}

function drawWire({ kind, name }: Wire, y: number, length: number, ending: string): Markup {
  const path = kind === 'classical' ? `M0 ${y - 1.5}h${length}m0 3H0` : `M0 ${y}h${length}`;
  return markup`${name !== '' && drawText(name, -CHARACTER, y, 'end')}<path class="wire" d="${path}" stroke="${FAINT}" stroke-width="1"${kind === 'others' && markup` stroke-dasharray="2 4"`}/>${ending !== '' && drawText(ending, length + CHARACTER, y)}\n`;
}

/** Tints what lies in a block. `depth` counts the blocks that are open, before and after the row. */
function drawShades(slots: readonly Slot[], depth: number, length: number, height: number) {
  const content: Content[] = [];
  let [start, x] = [0, LEAD];
  const shadeUpTo = (end: number) => {
    const opacity = 0.07 * Math.min(depth, 3);
    if (depth > 0) {
      content.push(
        markup`<rect class="block" x="${start}" width="${end - start}" height="${height}" fill="${CLASSICAL}" opacity="${opacity}"/>\n`,
      );
    }
    start = end;
  };
  for (const { figures, width } of slots) {
    const { nesting } = figures[0];
    if (nesting) shadeUpTo(x + width / 2);
    depth += nesting ?? 0;
    x += width;
  }
  shadeUpTo(length);
  return { content, depth };
}

function drawSlots(slots: readonly Slot[]): Content {
  let x = LEAD;
  return slots.map(({ figures, width }) => {
    x += width;
    return figures.map((figure) => {
      const middle = x - width / 2;
      const marks = figure.marks.map((mark) => drawMark(mark, middle, heightOf(mark.wire)));
      return markup`${drawJoins(figure, middle)}${marks}\n`;
    });
  });
}

function drawJoins(figure: Figure, x: number): Content {
  const [top, bottom] = spanOf(figure).map(heightOf);
  if (figure.isFence) {
    return markup`<path class="condition" d="M${x} 0V${bottom}" stroke="${CLASSICAL}" stroke-dasharray="4 3"/>`;
  }
  const lastQuantum = figure.marks.findLast(({ shape }) => shape !== 'statement');
  const middle = lastQuantum ? heightOf(lastQuantum.wire) : bottom;
  return [
    middle < bottom &&
      markup`<path class="condition" d="M${x - 1.5} ${middle}V${bottom}m3 0V${middle}" stroke="${CLASSICAL}" stroke-width="1"/>`,
    top < middle && markup`<path class="link" d="M${x} ${top}V${middle}" stroke="${LINK}"/>`,
  ];
}

function drawMark(mark: Mark, x: number, y: number): Markup {
  const ring = (radius: number) =>
    markup`<circle class="link paper" cx="${x}" cy="${y}" r="${radius}" fill="${PAPER}" stroke="${LINK}"/>`;
  switch (mark.shape) {
    case 'control':
      return markup`<circle class="dot" cx="${x}" cy="${y}" r="5" fill="${LINK}"/>`;
    case 'open-control':
      return ring(4.5);
    case 'not':
      return markup`${ring(10)}<path class="link" d="M${x - 10} ${y}h20m-10-10v20" stroke="${LINK}"/>`;
    case 'swap':
      return markup`<path class="link" d="M${x - 6} ${y - 6}l12 12m0-12l-12 12" stroke="${LINK}" stroke-width="2"/>`;
    case 'elsewhere':
      return markup`<path class="link paper" d="M${x - 6} ${y}l6-6 6 6-6 6z" fill="${PAPER}" stroke="${LINK}"/>`;
    default: {
      const [fill, stroke] = BOX_COLOURS[mark.shape];
      const width = widthOfMark(mark);
      const start = x - width / 2;
      const box = markup`<rect class="${mark.shape}" x="${start}" y="${y - BOX / 2}" width="${width}" height="${BOX}" rx="${mark.shape === 'statement' ? 12 : 5}" fill="${fill}" stroke="${stroke}" stroke-width="1"/>`;
      if (mark.shape !== 'measure') return markup`${box}${drawText(mark.label, x, y)}`;
      const meter = markup`<path class="meter" d="M${start + 7} ${y + 5}a9 9 0 0 1 18 0m-9 0l7-12" fill="none" stroke="${INK}" stroke-width="1.2"/>`;
      return markup`${box}${meter}${drawText(mark.label, x + METER / 2, y)}`;
    }
  }
}
