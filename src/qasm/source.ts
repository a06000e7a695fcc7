import { errorAt, limitErrorAt, locate, reportAt } from '../circuit/site.js';
import type { ProgramError, Site } from '../circuit/site.js';
import type { LimitError } from '../errors.js';
import { MAX_WARNINGS } from './limits.js';

/** One text. Its characters have the offsets from `base` up. */
export interface Source {
  readonly file: string;
  readonly text: string;
  readonly base: number;
}

/**
 * The texts of a program and of what it includes, and the errors that point into them. They are
 * numbered end to end, so the rest of the reader knows a place only as an offset.
 */
export class Sources {
  private readonly list: Source[] = [];
  private readonly warned = new Set<number>();
  private readonly onWarning: (message: string) => void;
  private total = 0;

  constructor(onWarning: (message: string) => void) {
    this.onWarning = onWarning;
  }

  /** The characters in all the texts. */
  get length(): number {
    return this.total;
  }

  add(file: string, text: string): Source {
    const source = { file, text: text.replace(/^\uFEFF/, ''), base: this.total };
    this.list.push(source);
    this.total += text.length + 1;
    return source;
  }

  site(offset: number): Site {
    const source = this.list.findLast(({ base }) => base <= offset) ?? this.list[0];
    return { source, offset: offset - source.base };
  }

  /** "on line 3", with the file if it is not that of `seenFrom`. */
  describeLine(offset: number, seenFrom: number): string {
    const site = this.site(offset);
    const { line, file } = locate(site);
    return `on line ${line}${site.source === this.site(seenFrom).source ? '' : ` of ${file}`}`;
  }

  /** The error for a mistake at `offset`. `problem` gives the cause, then the remedy. */
  error(offset: number, problem: string): ProgramError {
    return errorAt(this.site(offset), problem);
  }

  /** The error for a valid program that passes one of the stated limits at `offset`. */
  limitError(offset: number, problem: string): LimitError {
    return limitErrorAt(this.site(offset), problem);
  }

  /** Reports what is valid but probably not meant, once for each place. */
  warn(offset: number, problem: string): void {
    if (this.warned.has(offset) || this.warned.size === MAX_WARNINGS) return;
    this.warned.add(offset);
    this.onWarning(reportAt(this.site(offset), `warning: ${problem}`));
  }
}
