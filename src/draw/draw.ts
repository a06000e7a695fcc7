import { dataOf, type Circuit } from '../circuit/circuit.js';
import { ArgumentError } from '../errors.js';
import { checkChoice, checkOptionNames } from '../options.js';
import { describeValue } from '../wording.js';
import { excerptOf } from './excerpt.js';
import { figuresOf } from './figures.js';
import { Labels } from './labels.js';
import { columnsOf } from './layout.js';
import { renderSvg } from './svg.js';
import { renderText } from './text.js';

/** What to draw, and how much of it. */
export interface DrawOptions {
  /** `text` by default. */
  readonly format?: 'text' | 'svg';
  /** Where the picture folds, in characters: 80 for text, and 120 of 8 pixels each for SVG. */
  readonly width?: number;
  /** How many gates to show from the start, with measurements and classical steps; 1,000 by default. */
  readonly maxGates?: number;
  /** How many qubits to show; 64 by default. Idle ones are the first to be left out. */
  readonly maxQubits?: number;
}

export const DRAW_FORMATS = ['text', 'svg'] as const;
export const DRAW_DEFAULTS = { textWidth: 80, svgWidth: 120, maxGates: 1000, maxQubits: 64 };

const OPTION_NAMES = ['format', 'width', 'maxGates', 'maxQubits'];

/**
 * A picture of a circuit, as lines of text or as an SVG document. Of a large circuit it shows a
 * part, and says what it leaves out. `Infinity` turns off the folding or either bound.
 *
 * @throws LimitError if the picture would have more than a million places, wires times columns.
 */
export function draw(circuit: Circuit, options: DrawOptions = {}): string {
  const data = dataOf(circuit, 'draw');
  const { format, width, ...bounds } = readOptions(options);
  const labels = new Labels(data);
  const excerpt = excerptOf(data, labels, bounds);
  const { wires, figures } = figuresOf(excerpt, labels);
  const { isCut, notes } = excerpt;
  const diagram = { wires, columns: columnsOf(figures, wires.length), isCut, notes };
  return format === 'svg' ? renderSvg(diagram, width) : renderText(diagram, width);
}

function readOptions(options: DrawOptions): Required<DrawOptions> {
  checkOptionNames(options, OPTION_NAMES);
  const {
    format = 'text',
    width = format === 'svg' ? DRAW_DEFAULTS.svgWidth : DRAW_DEFAULTS.textWidth,
    maxGates = DRAW_DEFAULTS.maxGates,
    maxQubits = DRAW_DEFAULTS.maxQubits,
  } = options;
  checkChoice('format', format, DRAW_FORMATS);
  for (const [name, value] of Object.entries({ width, maxGates, maxQubits })) {
    if (value === Infinity || (Number.isInteger(value) && value >= 1)) continue;
    throw new ArgumentError(
      `${name} must be a whole number from 1 up, or Infinity, not ${describeValue(value)}.`,
    );
  }
  return { format, width, maxGates, maxQubits };
}
