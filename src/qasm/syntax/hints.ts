// What a text that is not OpenQASM was probably meant to be. It is never read as if it were.

import type { Site } from '../../circuit/site.js';

const CHARACTERS: readonly (readonly [RegExp, string])[] = [
  [/^[“”„‟‘’‚«»″′＂]/, 'a curly quote; write the straight one, "'],
  [/^[−–—‐‑‒]/, 'a typographic dash; write the plain minus, -'],
  [/^[×·⋅∗]/, 'a multiplication sign; write *'],
  [/^[÷⁄∕]/, 'a division sign; write /'],
  [/^→/, 'an arrow; write ->'],
  [/^°/, 'a degree sign; angles are in radians, so write *pi/180'],
  [/^\u037E/, 'a Greek question mark; write a semicolon'],
  [/^\uFFFD/, 'what is left of a wrongly decoded character; save the file as UTF-8'],
];

/** What the later bytes of a character in UTF-8 become in a file that is read as Latin-1. */
const MISREAD = /^[\u0080-\u00BF€…†‡ˆ‰‹›•˜™]/;

/** What an unexpected character outside ASCII is, and what to write. */
export function explainCharacter(character: string): string | undefined {
  const known = CHARACTERS.find(([pattern]) => pattern.test(character));
  if (known) return known[1];
  const plain = character.normalize('NFKC');
  if (/^[²³]$/.test(character)) return `a superscript; write a power, such as pow(x, ${plain})`;
  return /^[!-~]$/.test(plain)
    ? `a variant of ${plain}; write the plain one`
    : MISREAD.test(character)
      ? 'perhaps from a file in mixed encodings; save it as UTF-8'
      : undefined;
}

/** The remedy, if the character at `site` is a comma with a digit on each side. */
export function explainComma({ source: { text }, offset }: Site): string | undefined {
  const whole = /(?<![\w.])\d+$/.exec(text.slice(Math.max(0, offset - 30), offset));
  const fraction = /^,(\d+)(?![\d.])/.exec(text.slice(offset, offset + 30));
  if (!whole || !fraction) return undefined;
  return `if ${whole[0]},${fraction[1]} has a decimal comma, write ${whole[0]}.${fraction[1]}`;
}

/** How much of a text is searched for signs of another language. */
const SEARCHED = 20_000;

const LANGUAGES: readonly (readonly [RegExp, string])[] = [
  [
    /^\{\s{0,9}"/,
    'this looks like JSON or a notebook, not OpenQASM; export the circuit as OpenQASM',
  ],
  [
    /^(?:from [\w.]+ import |import [\w.]+|\w+ ?= ?(?:\w+\.)?(?:Quantum)?Circuit\(|\w+\.\w+\(.*\)$)/m,
    'this looks like Python, not OpenQASM; run it to export the circuit, ' +
      'as with qiskit.qasm3.dump(circuit, file) or cirq.qasm(circuit)',
  ],
  [/^```/m, 'this is a Markdown fence; keep only the program that is inside it'],
  [/^<(?:!doctype|html)/im, 'this is a web page, not OpenQASM; download the raw file'],
];

/** The first sign that a text is in another language. */
export function findOtherLanguage(text: string): { offset: number; problem: string } | undefined {
  for (const [pattern, problem] of LANGUAGES) {
    const match = pattern.exec(text.slice(0, SEARCHED));
    if (match) return { offset: match.index, problem };
  }
  return undefined;
}
