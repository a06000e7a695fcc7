import type { ProgramError } from './error.js';
import { Lexer } from './lexer.js';
import type { Integer, Name } from './syntax.js';

/** A lexer with the moves that the grammar is written in. */
export class Tokens extends Lexer {
  /** Whether the current token is this symbol or keyword. */
  at(text: string): boolean {
    return this.text === text;
  }

  atEnd(): boolean {
    return this.kind === 'end';
  }

  /** Takes the current token if it is `text`. */
  accept(text: string): boolean {
    if (!this.at(text)) return false;
    this.advance();
    return true;
  }

  /** Takes `text`, or fails at the place where it belongs: just after the previous token. */
  expect(text: string, expected?: string): void {
    if (!this.accept(text)) throw this.unexpected(expected ?? `'${text}'`, this.previousEnd);
  }

  /** Takes a name. `expected` says what it should name, for the error. */
  name(expected: string): Name {
    if (this.kind !== 'name') throw this.unexpected(expected);
    const name = { text: this.text, offset: this.offset };
    this.advance();
    return name;
  }

  /** Takes a whole number without a sign. */
  integer(expected: string): Integer {
    if (this.kind !== 'integer') throw this.unexpected(expected);
    const integer = { value: Number(this.text), offset: this.offset };
    this.advance();
    return integer;
  }

  /** Takes one or more items, separated by commas. */
  list<Item>(parseItem: (tokens: Tokens) => Item): Item[] {
    const items = [parseItem(this)];
    while (this.accept(',')) items.push(parseItem(this));
    return items;
  }

  /** Takes a list in round brackets. It may be empty, and then the brackets may be missing. */
  optionalBracketedList<Item>(parseItem: (tokens: Tokens) => Item): Item[] {
    if (!this.accept('(') || this.accept(')')) return [];
    const items = this.list(parseItem);
    this.expect(')', "',' or ')'");
    return items;
  }

  /** The error for finding the current token in place of what was expected. */
  unexpected(
    expected: string,
    offset = this.atEnd() ? this.previousEnd : this.offset,
  ): ProgramError {
    return this.source.error(offset, `expected ${expected}, found ${this.#describe()}`);
  }

  #describe(): string {
    if (this.atEnd()) return 'the end of the file';
    if (this.kind === 'string') return 'a string';
    if (this.kind !== 'symbol' || /^[!-~]/.test(this.text)) return `'${this.text}'`;
    const codePoint = (this.text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return `the character U+${codePoint}`;
  }
}
