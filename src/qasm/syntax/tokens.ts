import type { ProgramError } from '../../circuit/site.js';
import { plural } from '../../wording.js';
import { MAX_HELD_TOKENS, MAX_NESTING } from '../limits.js';
import { explainCharacter, explainComma } from './hints.js';
import { Lexer } from './lexer.js';
import type { Name, Version } from './tree.js';

const VERSION_2_WORDS = 'OPENQASM include qreg creg gate opaque measure reset barrier if';
const VERSION_3_WORDS = `
  defcalgrammar def cal defcal extern box let break continue else end return for while in switch
  case default pragma input output const readonly mutable qubit bool bit int uint float angle
  complex array duration stretch inv ctrl negctrl delay durationof true false`;

/** The words that cannot be names. */
export const KEYWORDS: Readonly<Record<Version, ReadonlySet<string>>> = {
  2: new Set(VERSION_2_WORDS.split(' ')),
  3: new Set((VERSION_2_WORDS + VERSION_3_WORDS).split(/\s+/)),
};

/** A lexer with the moves that the grammar is written in. */
export class Tokens extends Lexer {
  version: Version = 3;
  /** Whether numbers are real and `^` is the power, as in the angles of version 2. */
  allReal = false;
  /** The tokens whose tree is still in memory. Whoever drops a tree takes its tokens off. */
  held = 0;
  /** Whether a gate that has been defined makes no use of its angles. */
  ignoresAngles: (gate: string) => boolean = () => false;
  private depth = 0;

  override advance(): void {
    if (++this.held > MAX_HELD_TOKENS) {
      throw this.sources.limitError(
        this.offset,
        'the definitions and this statement are too long; ' +
          `the limit is ${plural(MAX_HELD_TOKENS, 'token')}`,
      );
    }
    super.advance();
  }

  /** Starts a level of nesting. Every cycle of the grammar passes through here. */
  descend(): void {
    if (++this.depth <= MAX_NESTING) return;
    throw this.sources.limitError(
      this.offset,
      `this is nested too deeply; the limit is ${plural(MAX_NESTING, 'level')}`,
    );
  }

  ascend(): void {
    this.depth--;
  }

  /** Whether the current token is this symbol or keyword. */
  at(text: string): boolean {
    return this.text === text;
  }

  atEnd(): boolean {
    return this.kind === 'end';
  }

  /** Whether the current token is a name that is no keyword. */
  atName(): boolean {
    return this.kind === 'name' && !KEYWORDS[this.version].has(this.text);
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
    if (!this.atName()) throw this.unexpected(expected);
    const name = { text: this.text, offset: this.offset };
    this.advance();
    return name;
  }

  /** Takes a name that is being declared. */
  newName(expected: string): Name {
    if (this.kind === 'name' && !this.atName()) {
      throw this.error(`${this.text} is a keyword; use another name`);
    }
    return this.name(expected);
  }

  /** Takes one or more items, separated by commas. A comma may also come before `closer`. */
  list<Item>(parseItem: (tokens: Tokens) => Item, closer: string): Item[] {
    const items = [parseItem(this)];
    while (this.accept(',') && !this.at(closer)) items.push(parseItem(this));
    return items;
  }

  /** Takes the rest of a list whose opening bracket has been taken. */
  listUntil<Item>(closer: string, parseItem: (tokens: Tokens) => Item): Item[] {
    const items = this.list(parseItem, closer);
    if (this.accept(closer)) return items;
    throw this.unexpected(`',' or '${closer}'`, this.previousEnd);
  }

  /** Takes a list in round brackets. It may be empty, and then the brackets may be missing. */
  optionalBracketedList<Item>(parseItem: (tokens: Tokens) => Item): Item[] {
    return !this.accept('(') || this.accept(')') ? [] : this.listUntil(')', parseItem);
  }

  /** The error for a mistake at the current token. */
  error(problem: string): ProgramError {
    return this.sources.error(this.offset, problem);
  }

  /** The error for finding the current token in place of what was expected. */
  unexpected(
    expected: string,
    offset = this.atEnd() ? this.previousEnd : this.offset,
  ): ProgramError {
    return this.sources.error(offset, `expected ${expected}, found ${this.describe()}`);
  }

  private describe(): string {
    if (this.atEnd()) return 'the end of the file';
    if (this.kind === 'string') return 'a string';
    if (this.kind !== 'symbol' || /^[!-~]/.test(this.text)) {
      const hint = this.hint();
      return `'${this.text}'${hint ? `; ${hint}` : ''}`;
    }
    const codePoint = (this.text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    const explanation = explainCharacter(this.text);
    return `the character U+${codePoint}${explanation ? `, ${explanation}` : ''}`;
  }

  private hint(): string | undefined {
    const site = this.sources.site(this.offset);
    if (this.at(',')) return explainComma(site);
    if (this.at('#') || this.at('%')) return 'a comment starts with //';
    if (this.at('=')) return 'a comparison is written ==';
    if (this.version === 2 && this.at('@')) return 'modifiers need OPENQASM 3';
    const followsDigit = /\d/.test(site.source.text.charAt(site.offset - 1));
    return this.kind === 'name' && followsDigit ? 'a product needs *' : undefined;
  }
}
