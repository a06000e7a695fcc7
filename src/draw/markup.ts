// Builds SVG and HTML. Whatever is put into a template is escaped, unless a template made it.

import { printable } from './lettering.js';

export class Markup {
  /** `source` is trusted as it is. */
  constructor(readonly source: string) {}
}

/** `false` and `undefined` stand for nothing. A number is a coordinate, written to two decimals. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

/** A tag for templates whose attributes are all in double quotes. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.reduce((source, part, at) => source + sourceOf(contents[at - 1]) + part));
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'number') return String(Math.round(content * 100) / 100);
  if (typeof content !== 'string') return content.map(sourceOf).join('');
  return printable(content).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
