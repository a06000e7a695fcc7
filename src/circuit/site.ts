// Places in a program, and the errors that point at them, whether it is being read or run.

import { LimitError, QsimError } from '../errors.js';

/** The most characters of a line that a report shows on each side of the caret. */
const CONTEXT = 50;
/** The most characters of one name or number that a report quotes. */
const MAX_WORD = 60;

/** Where something was written. Lines are counted only when there is something to report. */
export interface Site {
  readonly source: { readonly file: string; readonly text: string };
  readonly offset: number;
}

/** A place in a program. Lines and columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** A mistake in a program. The message has the place, the cause, the line and a caret. */
export class ProgramError extends QsimError implements Place {
  readonly name: string = 'ProgramError';
  readonly code = 'QSIM_BAD_PROGRAM';
  readonly file: string;
  readonly line: number;
  readonly column: number;

  constructor(message: string, place: Place) {
    super(message);
    this.file = place.file;
    this.line = place.line;
    this.column = place.column;
  }
}

/** The error for a mistake at `site`. `problem` gives the cause, then the remedy. */
export function errorAt(site: Site, problem: string): ProgramError {
  return new ProgramError(reportAt(site, `error: ${problem}`), locate(site));
}

/** The error for a valid program that passes one of the stated limits at `site`. */
export function limitErrorAt(site: Site, problem: string): LimitError {
  return new LimitError(reportAt(site, problem));
}

/** The line and column of a site. A line ends with LF, CRLF or CR. */
export function locate({ source: { file, text }, offset }: Site): Place {
  let line = 1;
  let lineStart = 0;
  for (let index = 0; index < offset; index++) {
    const character = text[index];
    if (character === '\n' || (character === '\r' && text[index + 1] !== '\n')) {
      line++;
      lineStart = index + 1;
    }
  }
  return { file, line, column: offset - lineStart + 1 };
}

/** Three lines: the place and `problem`, the program's line, and a caret. */
export function reportAt(site: Site, problem: string): string {
  const { file, line, column } = locate(site);
  const { source, offset } = site;
  let before = source.text.slice(offset - Math.min(column - 1, CONTEXT + 1), offset);
  let [after] = source.text.slice(offset, offset + CONTEXT + 1).split(/[\r\n]/, 1);
  if (before.length > CONTEXT) before = `...${before.slice(-CONTEXT)}`;
  if (after.length > CONTEXT) after = `${after.slice(0, CONTEXT)}...`;
  return [
    `${file}:${line}:${column}: ${printable(clipWords(problem))}`,
    `${line} | ${printable(before + after)}`.trimEnd(),
    `${' '.repeat(`${line}`.length)} | ${' '.repeat([...before].length)}^`,
  ].join('\n');
}

/** Tabs would move the caret, and other control characters would act on the terminal. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

function clipWords(text: string): string {
  return text
    .split(' ')
    .map((word) => (word.length > MAX_WORD ? `${word.slice(0, MAX_WORD)}...` : word))
    .join(' ');
}
