import type { Source } from './source.js';

/** A `symbol` is an operator, punctuation, or any character that starts no other token. */
export type TokenKind = 'name' | 'integer' | 'real' | 'string' | 'symbol' | 'end';

const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const APOSTROPHE = 39;
const STAR = 42;
const PLUS = 43;
const MINUS = 45;
const DOT = 46;
const SLASH = 47;
const UPPER_E = 69;
const UNDERSCORE = 95;
const LOWER_E = 101;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLetter = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === UNDERSCORE;
const isSpace = (code: number): boolean =>
  code === SPACE || (code >= TAB && code <= CARRIAGE_RETURN);
const endsLine = (code: number): boolean => code === LINE_FEED || code === CARRIAGE_RETURN;

/** Reads a program one token at a time. Its fields describe the current token; none is stored. */
export class Lexer {
  kind: TokenKind = 'end';
  /** The token as written, with its quotes if it is a string. */
  text = '';
  offset = 0;
  /** The offset just past the token before this one. */
  previousEnd = 0;

  readonly #input: string;
  #position = 0;

  constructor(readonly source: Source) {
    this.#input = source.text;
    this.advance();
  }

  /** Moves to the next token. */
  advance(): void {
    this.previousEnd = this.#position;
    this.#skipSpaceAndComments();
    this.offset = this.#position;
    this.kind = this.#scanToken();
    this.text = this.#input.slice(this.offset, this.#position);
  }

  /** The code of a character at or after the position, or NaN past the end. */
  #peek(distance = 0): number {
    return this.#input.charCodeAt(this.#position + distance);
  }

  #skipSpaceAndComments(): void {
    for (;;) {
      while (isSpace(this.#peek())) this.#position++;
      if (this.#peek() !== SLASH) return;
      if (this.#peek(1) === SLASH) {
        while (this.#position < this.#input.length && !endsLine(this.#peek())) this.#position++;
      } else if (this.#peek(1) === STAR) {
        const close = this.#input.indexOf('*/', this.#position + 2);
        if (close < 0) throw this.source.error(this.#position, 'this comment never ends; add */');
        this.#position = close + 2;
      } else {
        return;
      }
    }
  }

  #scanToken(): TokenKind {
    if (this.#position >= this.#input.length) return 'end';
    const code = this.#peek();
    if (isLetter(code)) return this.#scanName();
    if (isDigit(code) || (code === DOT && isDigit(this.#peek(1)))) return this.#scanNumber();
    if (code === QUOTE || code === APOSTROPHE) return this.#scanString(code);
    const isArrow = code === MINUS && this.#input.startsWith('->', this.#position);
    const isSurrogatePair = this.#input.codePointAt(this.#position) !== code;
    this.#position += isArrow || isSurrogatePair ? 2 : 1;
    return 'symbol';
  }

  #scanName(): TokenKind {
    while (isLetter(this.#peek()) || isDigit(this.#peek())) this.#position++;
    return 'name';
  }

  #scanNumber(): TokenKind {
    this.#skipDigits();
    const integerEnd = this.#position;
    if (this.#peek() === DOT) {
      this.#position++;
      this.#skipDigits();
    }
    if (this.#peek() === LOWER_E || this.#peek() === UPPER_E) {
      const prefix = this.#peek(1) === PLUS || this.#peek(1) === MINUS ? 2 : 1;
      if (isDigit(this.#peek(prefix))) {
        this.#position += prefix;
        this.#skipDigits();
      }
    }
    return this.#position === integerEnd ? 'integer' : 'real';
  }

  #skipDigits(): void {
    while (isDigit(this.#peek())) this.#position++;
  }

  #scanString(quote: number): TokenKind {
    do {
      this.#position++;
      if (this.#position >= this.#input.length || endsLine(this.#peek())) {
        throw this.source.error(this.offset, 'this string never ends; add the closing quote');
      }
    } while (this.#peek() !== quote);
    this.#position++;
    return 'string';
  }
}
