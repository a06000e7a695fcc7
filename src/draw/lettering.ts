// Users' text, made fit for a grid of characters.

/** Controls, bidirectional and other invisible marks, lone surrogates and non-characters. */
const UNPRINTABLE = /[\p{C}\u2028\u2029]/gu;
const COMBINING = /[\p{Mn}\p{Me}]/u;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3ffff}\p{Emoji_Presentation}]/u;

/** The text with an escape such as `\u{1b}` for whatever a terminal would obey or XML forbids. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
}

/** The columns that printable text takes in a terminal. */
export function widthOf(text: string): number {
  let width = 0;
  for (const character of text) {
    width +=
      character < '\u0300' ? 1 : COMBINING.test(character) ? 0 : WIDE.test(character) ? 2 : 1;
  }
  return width;
}

/** Printable text of at most `most` characters, the last of them `…` if some are left out. */
export function clipped(text: string, most: number): string {
  const characters = [...printable(text.slice(0, 2 * most + 2))];
  return characters.length <= most
    ? characters.join('')
    : `${characters.slice(0, most - 1).join('')}…`;
}

/** Lines of at most `width` columns, but for a word that is longer. */
export function wrapped(sentence: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of sentence.split(' ')) {
    const fits = lines.length > 0 && widthOf(`${lines.at(-1)} ${word}`) <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}
