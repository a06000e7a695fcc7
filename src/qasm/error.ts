import { QsimError } from '../errors.js';

/** A place in a program. Lines and columns count from 1. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** A program that cannot be read. The message has the place, the cause, the line and a caret. */
export class ProgramError extends QsimError implements Place {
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
