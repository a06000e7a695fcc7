import { ArgumentError } from '../errors.js';

/** The source of a pattern for a decimal number without a sign. */
export const DECIMAL = String.raw`(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?`;

const SPACE = /\s*/y;

/** Reads short notations piece by piece, skipping white space. Patterns must be sticky. */
export class TextScanner {
  private position = 0;
  /** The white space that came before the present piece. */
  space = '';

  constructor(private readonly text: string) {
    this.skipTo(0);
  }

  get isAtEnd(): boolean {
    return this.position === this.text.length;
  }

  /** Whether `pattern` comes next. It is not taken. */
  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.position;
    return pattern.test(this.text);
  }

  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.skipTo(pattern.lastIndex);
    return match;
  }

  require(pattern: RegExp, wanted: string): RegExpExecArray {
    return this.take(pattern) ?? this.expected(wanted);
  }

  /** Whether the present piece is the first of a later line. */
  get startsLine(): boolean {
    return /[\r\n]/.test(this.space);
  }

  /** Such as `line 2, column 5`. */
  get place(): string {
    const before = this.text.slice(0, this.position).split(/\r\n?|\n/);
    const line = /[\r\n]/.test(this.text) ? `line ${before.length}, ` : '';
    return `${line}column ${before.at(-1)!.length + 1}`;
  }

  expected(wanted: string): never {
    const [rest] = this.text.slice(this.position, this.position + 20).split(/[\r\n]/);
    throw new ArgumentError(
      `expected ${wanted} at ${this.place}, not ${this.isAtEnd ? 'the end' : JSON.stringify(rest)}`,
    );
  }

  private skipTo(position: number): void {
    SPACE.lastIndex = position;
    [this.space] = SPACE.exec(this.text)!;
    this.position = SPACE.lastIndex;
  }
}
