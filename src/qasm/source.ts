import { LimitError } from '../errors.js';
import { ProgramError, type Place } from './error.js';

/** The most characters of a line that an error shows on each side of the caret. */
const CONTEXT = 50;
/** The most characters of one name or number that an error quotes. */
const LONGEST_WORD = 60;

/**
 * The text of a program, and the errors that point into it. The rest of the reader knows a place
 * only as an offset, so lines are counted only when something is wrong.
 */
export class Source {
  readonly text: string;

  constructor(
    text: string,
    readonly file: string,
  ) {
    this.text = text.startsWith('\uFEFF') ? text.slice(1) : text;
  }

  /** The error for a mistake at `offset`. `problem` gives the cause, then the remedy. */
  error(offset: number, problem: string): ProgramError {
    const place = this.locate(offset);
    return new ProgramError(this.#report(offset, place, `error: ${problem}`), place);
  }

  /** The error for a valid program that passes one of the stated limits at `offset`. */
  limitError(offset: number, problem: string): LimitError {
    return new LimitError(this.#report(offset, this.locate(offset), problem));
  }

  /** The line and column of an offset. A line ends with LF, CRLF or CR. */
  locate(offset: number): Place {
    let line = 1;
    let lineStart = 0;
    for (let index = 0; index < offset; index++) {
      const character = this.text[index];
      if (character === '\n' || (character === '\r' && this.text[index + 1] !== '\n')) {
        line++;
        lineStart = index + 1;
      }
    }
    return { file: this.file, line, column: offset - lineStart + 1 };
  }

  #report(offset: number, { file, line, column }: Place, problem: string): string {
    let before = this.text.slice(offset - Math.min(column - 1, CONTEXT + 1), offset);
    let [after] = this.text.slice(offset, offset + CONTEXT + 1).split(/[\r\n]/, 1);
    if (before.length > CONTEXT) before = `...${before.slice(-CONTEXT)}`;
    if (after.length > CONTEXT) after = `${after.slice(0, CONTEXT)}...`;
    return [
      `${file}:${line}:${column}: ${printable(clipWords(problem))}`,
      `${line} | ${printable(before + after)}`.trimEnd(),
      `${' '.repeat(`${line}`.length)} | ${' '.repeat([...before].length)}^`,
    ].join('\n');
  }
}

/** Tabs would move the caret, and other control characters would act on the terminal. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

function clipWords(text: string): string {
  return text
    .split(' ')
    .map((word) => (word.length > LONGEST_WORD ? `${word.slice(0, LONGEST_WORD)}...` : word))
    .join(' ');
}
