// What the sections of a report are made of. Charts are SVG in percentages, and their labels are
// HTML, so that both fit any screen with no script.

import { markup, type Content, type Markup } from '../draw/markup.js';

/** The most rows of a table of outcomes, amplitudes or derivatives. */
export const MAX_ROWS = 32;

/** Longer strings of bits lose their middle. */
const MAX_BITS = 96;

export function section(title: string, ...content: Content[]): Markup {
  return markup`<section><h2>${title}</h2>\n${content}</section>\n`;
}

export function note(text: string): Markup {
  return markup`<p class="note">${text}</p>\n`;
}

export function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>\n${content}</details>\n`;
}

/** A box that scrolls if its content is too large, by the keyboard too. */
export function scrolling(name: string, content: Content): Markup {
  return markup`<div class="scrolling" role="group" aria-label="${name}" tabindex="0">${content}</div>\n`;
}

/** A heading, and the class that lays its column out. */
export type Heading = readonly [text: string, kind: 'name' | 'code' | 'number' | 'chart'];

export function table(
  name: string,
  headings: readonly Heading[],
  rows: readonly Content[][],
): Markup {
  const head = headings.map(([text, kind]) =>
    text === ''
      ? markup`<td class="${kind}"></td>`
      : markup`<th scope="col" class="${kind}">${text}</th>`,
  );
  const body = rows.map(
    (cells) =>
      markup`<tr>${cells.map((cell, at) => markup`<td class="${headings[at][1]}">${cell}</td>`)}</tr>\n`,
  );
  return scrolling(
    name,
    markup`<table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>`,
  );
}

/** A share from 0 to 1 as an SVG length. */
export function part(share: number): string {
  return `${Number((100 * share).toFixed(3))}%`;
}

/** A bar between two shares of a cell's width. The numbers beside it say the same. */
export function bar(from: number, to: number, colour = 'hue0'): Markup {
  const width = from === to ? 0 : Math.max(Math.abs(to - from), 0.003);
  const start = Math.min(from, to, 1 - width);
  const origin =
    from > 0 &&
    markup`<line class="rule" x1="${part(from)}" x2="${part(from)}" y1="-30%" y2="130%"/>`;
  return markup`<svg class="bar" aria-hidden="true">${origin}<rect class="${colour}" x="${part(start)}" width="${part(width)}" height="100%" rx="2"/></svg>`;
}

/** Labels at the start, the middle and the end of a chart. */
export function axis(labels: readonly [string, string, string], direction = 'across'): Markup {
  return markup`<div class="axis ${direction}">${labels.map((label) => markup`<span>${label}</span>`)}</div>`;
}

/** A plot, with the labels of its axes from the left and from the top. */
export function chart(
  description: string,
  marks: Content,
  labels: { across: readonly [string, string, string]; down: readonly [string, string, string] },
): Markup {
  const rules = [0, 0.5, 1].map(
    (y) => markup`<line class="rule" x2="100%" y1="${part(y)}" y2="${part(y)}"/>`,
  );
  return markup`<figure><figcaption>${description}</figcaption><div class="plot">${axis(labels.down, 'down')}<svg role="img" aria-label="${description}">${rules}${marks}</svg>${axis(labels.across)}</div></figure>\n`;
}

export function swatch(colour: string): Markup {
  return markup`<span class="swatch ${colour}"></span>`;
}

/** The class of the colour for one of a series. */
export function hue(position: number): string {
  return `hue${position % 8}`;
}

export function whole(count: number): string {
  return count.toLocaleString('en-US');
}

export function figure(value: number, digits = 7): string {
  return String(Number(value.toPrecision(digits)));
}

/** For a column of results, whose decimal points then line up. */
export function aligned(value: number): string {
  const size = Math.abs(value);
  return size === 0 ? '0' : size < 1e-4 || size >= 1e7 ? value.toExponential(3) : value.toFixed(7);
}

/** Never 0% or 100% for what is neither. */
export function percent(share: number): string {
  if (share > 0 && share < 0.001) return share < 1e-6 ? '<0.0001%' : `${figure(100 * share, 2)}%`;
  return share > 0.999 && share < 1 - 1e-9 ? '>99.9%' : `${(100 * share).toFixed(1)}%`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 999.5) return `${figure(Number(milliseconds.toFixed(3)), 3)} ms`;
  const seconds = milliseconds / 1000;
  return seconds < 600 ? `${figure(seconds, 3)} s` : `${figure(seconds / 60, 3)} min`;
}

export function shortBits(bits: string): string {
  return bits.length <= MAX_BITS
    ? bits
    : `${bits.slice(0, MAX_BITS / 2)}…${bits.slice(-MAX_BITS / 2)}`;
}
