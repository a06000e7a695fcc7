import type { Source, Sources } from '../source.js';

/** A `symbol` is an operator, punctuation, or any character that starts no other token. */
export type TokenKind = 'name' | 'integer' | 'real' | 'physical' | 'string' | 'symbol' | 'end';

const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const DOLLAR = 36;
const AMPERSAND = 38;
const APOSTROPHE = 39;
const STAR = 42;
const PLUS = 43;
const MINUS = 45;
const DOT = 46;
const SLASH = 47;
const ZERO = 48;
const UPPER_E = 69;
const UNDERSCORE = 95;
const LOWER_E = 101;
const BAR = 124;
const LAST_ASCII = 127;

/** Non-breaking and other wide spaces, and the invisible marks that editors leave. */
const OTHER_SPACE = /[\p{Zs}\u0085\u200B\u200E\u200F\u2028\u2029\u2060\uFEFF]/uy;
const OTHER_NAME_START = /[\p{L}\p{Nl}]/uy;
const OTHER_NAME_PART = /[\p{L}\p{Nl}\p{Nd}\p{M}\p{Join_Control}]/uy;
const PREFIXED_INTEGER = /0(?:[xX][\da-fA-F][\da-fA-F_]*|[oO][0-7][0-7_]*|[bB][01][01_]*)/y;
const LONG_SYMBOL = /(?:\*\*|<<|>>)=?|[-+*/%&|^<>=!]=|->|\+\+|&&|\|\|/y;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === UNDERSCORE;
const isSpace = (code: number): boolean =>
  code === SPACE || (code >= TAB && code <= CARRIAGE_RETURN);
/** One of & * + < = > |. */
const mayEndLongSymbol = (code: number): boolean =>
  (code >= 60 && code <= 62) ||
  code === STAR ||
  code === PLUS ||
  code === AMPERSAND ||
  code === BAR;
const endsLine = (code: number): boolean => code === LINE_FEED || code === CARRIAGE_RETURN;

/** Reads a text one token at a time. Its fields describe the current token; none is stored. */
export class Lexer {
  kind: TokenKind = 'end';
  /** The token as written, with its quotes if it is a string. */
  text = '';
  offset = 0;
  /** The offset just past the token before this one. */
  previousEnd = 0;

  private readonly input: string;
  private position = 0;

  constructor(
    readonly sources: Sources,
    readonly source: Source,
  ) {
    this.input = source.text;
    this.next();
  }

  /** Moves to the next token. */
  advance(): void {
    this.next();
  }

  /** Takes the current token and the rest of its line, whatever that holds. */
  takeLine(): string {
    const start = this.offset - this.source.base;
    this.skipLine();
    const line = this.input.slice(start, this.position);
    this.next();
    return line;
  }

  /** What a sticky pattern matches from the start of the current token on. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset - this.source.base;
    return pattern.exec(this.input);
  }

  /** Takes so many characters, from the start of the current token on. */
  jump(length: number): void {
    this.position = this.offset - this.source.base + length;
    this.next();
  }

  private next(): void {
    this.previousEnd = this.source.base + this.position;
    this.skipSpaceAndComments();
    const start = this.position;
    this.offset = this.source.base + start;
    const kind = this.scanToken();
    const text = this.input.slice(start, this.position);
    // An accent may be saved as part of its letter or after it.
    this.text = kind === 'wide name' ? text.normalize() : text;
    this.kind = kind === 'wide name' ? 'name' : kind;
  }

  /** The code of a character at or after the position, or -1 past the end. */
  private peek(distance = 0): number {
    const index = this.position + distance;
    return index < this.input.length ? this.input.charCodeAt(index) : -1;
  }

  /** Moves past `pattern`, which is sticky, if it is at the position. */
  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.position;
    if (!pattern.test(this.input)) return false;
    this.position = pattern.lastIndex;
    return true;
  }

  private skipLine(): void {
    while (this.position < this.input.length && !endsLine(this.peek())) this.position++;
  }

  private skipSpaceAndComments(): void {
    for (;;) {
      while (isSpace(this.peek())) this.position++;
      if (this.peek() > LAST_ASCII && this.skip(OTHER_SPACE)) continue;
      if (this.peek() !== SLASH) return;
      if (this.peek(1) === SLASH) {
        this.skipLine();
      } else if (this.peek(1) === STAR) {
        const close = this.input.indexOf('*/', this.position + 2);
        if (close < 0) {
          const offset = this.source.base + this.position;
          throw this.sources.error(offset, 'this comment never ends; add */');
        }
        this.position = close + 2;
      } else {
        return;
      }
    }
  }

  private scanToken(): TokenKind | 'wide name' {
    const code = this.peek();
    if (code < 0) return 'end';
    if (isLetter(code)) return this.scanName('name');
    if (isDigit(code) || (code === DOT && isDigit(this.peek(1)))) return this.scanNumber();
    if (code === QUOTE || code === APOSTROPHE) return this.scanString(code);
    if (code === DOLLAR && isDigit(this.peek(1))) {
      do this.position++;
      while (isDigit(this.peek()));
      return 'physical';
    }
    if (code > LAST_ASCII && this.skip(OTHER_NAME_START)) return this.scanName('wide name');
    if (mayEndLongSymbol(this.peek(1)) && this.skip(LONG_SYMBOL)) return 'symbol';
    this.position += code > LAST_ASCII && this.input.codePointAt(this.position) !== code ? 2 : 1;
    return 'symbol';
  }

  private scanName(kind: 'name' | 'wide name'): 'name' | 'wide name' {
    for (;;) {
      while (isLetter(this.peek()) || isDigit(this.peek())) this.position++;
      if (this.peek() <= LAST_ASCII || !this.skip(OTHER_NAME_PART)) return kind;
      kind = 'wide name';
    }
  }

  private scanNumber(): TokenKind {
    if (this.peek() === ZERO && isLetter(this.peek(1)) && this.skip(PREFIXED_INTEGER)) {
      return 'integer';
    }
    this.skipDigits();
    const integerEnd = this.position;
    if (this.peek() === DOT) {
      this.position++;
      this.skipDigits();
    }
    if (this.peek() === LOWER_E || this.peek() === UPPER_E) {
      const prefix = this.peek(1) === PLUS || this.peek(1) === MINUS ? 2 : 1;
      if (isDigit(this.peek(prefix))) {
        this.position += prefix;
        this.skipDigits();
      }
    }
    return this.position === integerEnd ? 'integer' : 'real';
  }

  private skipDigits(): void {
    while (isDigit(this.peek()) || (this.peek() === UNDERSCORE && isDigit(this.peek(1)))) {
      this.position++;
    }
  }

  private scanString(quote: number): TokenKind {
    do {
      this.position++;
      if (this.peek() < 0 || endsLine(this.peek())) {
        throw this.sources.error(
          this.offset,
          `this string never ends; close it with a straight ${String.fromCharCode(quote)}`,
        );
      }
    } while (this.peek() !== quote);
    this.position++;
    return 'string';
  }
}
