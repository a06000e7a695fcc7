import { ArgumentError } from '../errors.js';

/** The source of a pattern for a decimal number without a sign. */
export const DECIMAL = String.raw`(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?`;

const SPACE = /\s*/y;

/** Reads short notations piece by piece, skipping white space. Patterns must be sticky. */
export class TextScanner {
  #position = 0;

  constructor(private readonly text: string) {
    this.#skipTo(0);
  }

  get isAtEnd(): boolean {
    return this.#position === this.text.length;
  }

  /** Whether `pattern` comes next. It is not taken. */
  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#position;
    return pattern.test(this.text);
  }

  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#position;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.#skipTo(pattern.lastIndex);
    return match;
  }

  require(pattern: RegExp, wanted: string): RegExpExecArray {
    return this.take(pattern) ?? this.expected(wanted);
  }

  expected(wanted: string): never {
    const before = this.text.slice(0, this.#position).split('\n');
    const line = this.text.includes('\n') ? `line ${before.length}, ` : '';
    const [rest] = this.text.slice(this.#position, this.#position + 20).split(/[\r\n]/);
    throw new ArgumentError(
      `expected ${wanted} at ${line}column ${before.at(-1)!.length + 1}, ` +
        `not ${this.isAtEnd ? 'the end' : JSON.stringify(rest)}`,
    );
  }

  #skipTo(position: number): void {
    SPACE.lastIndex = position;
    SPACE.test(this.text);
    this.#position = SPACE.lastIndex;
  }
}
