import { DRAW_DEFAULTS, DRAW_FORMATS, draw } from '../../draw/draw.js';
import { ArgumentError } from '../../errors.js';
import { parseQasm } from '../../qasm/parse.js';
import { fileCommand } from '../command.js';
import { choiceFlag, numberFlag, type Flag } from '../flags.js';
import { interruptibly } from '../interrupt.js';
import { onWarning } from '../notify.js';
import { PARAM_FLAG, parsing, readProgram } from '../read-program.js';

const { textWidth, svgWidth, maxGates, maxQubits } = DRAW_DEFAULTS;

const FLAGS = {
  format: choiceFlag(DRAW_FORMATS, 'text by default'),
  width: boundFlag(`Fold at N characters: the terminal's, else ${textWidth}; ${svgWidth} for SVG`),
  maxGates: boundFlag(`Show the first N gates; ${maxGates} by default`),
  maxQubits: boundFlag(`Show N qubits, idle ones last; ${maxQubits} by default`),
  param: PARAM_FLAG,
};

const MANUAL = {
  name: 'draw',
  about: 'Draws an OpenQASM program, and says what it leaves out. FILE may be - for stdin.',
  flags: FLAGS,
  examples: [
    ['qsim draw examples/ghz.qasm', 'Draw it in the terminal'],
    ['qsim draw examples/ghz.qasm --format svg > ghz.svg', 'Make a picture for a page or a slide'],
    ['qsim draw examples/ghz.qasm --width all --max-gates all', 'Draw every gate, with no folding'],
  ],
} as const;

export const drawCommand = fileCommand(MANUAL, async (path, values, signal) => {
  const { param: params, ...options } = values;
  const { file, text } = await readProgram(path, signal);
  const circuit = parsing(text, () => parseQasm(text, { file, params, onWarning }));
  // A pipe has no columns, and a terminal that does not know its size says 0.
  const terminalWidth = (options.format !== 'svg' && process.stdout.columns) || undefined;
  return interruptibly(() => draw(circuit, { width: terminalWidth, ...options }));
});

/** A number from 1 up, or `all` for no bound. */
function boundFlag(help: string): Flag<number> {
  const number = numberFlag('N|all', help);
  const parse = (text: string, name: string) => {
    if (text === 'all') return Infinity;
    if (/^0*[1-9]\d*(e\d+)?$/i.test(text)) return number.parse(text, name);
    throw new ArgumentError(`${name} takes a whole number from 1 up, or all, not '${text}'.`);
  };
  return { ...number, parse };
}
