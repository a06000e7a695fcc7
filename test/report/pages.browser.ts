/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { draw } from '../../src/draw/draw.js';
import { renderReport } from '../../src/report/report.js';
import { runNode } from '../support/processes.js';
import { CHROMIUM, launchChromium, withPage } from './chromium.js';
import { manyShards, manySpans, reportWith, resultWith } from './runs.js';

const SCREENS = [
  { viewport: { width: 1200, height: 800 }, colorScheme: 'light' },
  { viewport: { width: 340, height: 640 }, colorScheme: 'dark' },
] as const;

/** Each is short enough to be shown whole, and none names a host. */
const MARKUP = [
  '<script>alert(1)//',
  '"><img src=x>',
  "'><svg onload=a()>",
  '</text></svg><b>',
  '</title></style><i>',
  '&amp;&#60;]]><!--',
];

let browser: Browser;
let folder: string;

async function saved(name: string, text: string): Promise<string> {
  await writeFile(join(folder, name), text);
  return join(folder, name);
}

async function reportOf(program: string, ...flags: string[]): Promise<string> {
  const path = join(folder, 'run.html');
  const outcome = await runNode(['dist/cli/main.js', 'run', program, ...flags, '--report', path]);
  expect(outcome).toMatchObject({ status: 0 });
  return path;
}

/** Every element with the names of its attributes, which no name of a user's may change. */
function structureOf(page: Page): Promise<string[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll('*')].map(
      (each) => `${each.localName} ${each.getAttributeNames().join()}`,
    ),
  );
}

/** Text that overlaps other text or leaves its box, and a page that is wider than its screen. */
function flawsOf(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const flaws: string[] = [];
    const holds = (outer: DOMRect, inner: DOMRect) =>
      outer.left <= inner.left + 1 &&
      inner.right <= outer.right + 1 &&
      outer.top <= inner.top + 1 &&
      inner.bottom <= outer.bottom + 1;
    for (const details of document.querySelectorAll('details')) details.open = true;
    const labels: { text: string; box: DOMRect; pane: Element | null }[] = [];
    const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      const [text, parent] = [node.textContent!.trim(), node.parentElement!];
      const range = document.createRange();
      range.selectNodeContents(node);
      for (const box of text === '' ? [] : range.getClientRects()) {
        labels.push({ text, box, pane: parent.closest('.scrolling') });
        const gate = parent.hasAttribute('text-anchor') ? null : parent.previousElementSibling;
        const frame = gate?.matches('rect') ? gate : parent.closest('svg, td, th, section');
        if (frame && !holds(frame.getBoundingClientRect(), box))
          flaws.push(`${text} leaves its box`);
      }
    }
    labels.sort((a, b) => a.box.top - b.box.top);
    labels.forEach(({ text, box, pane }, at) => {
      for (let next = at + 1; labels[next]?.box.top < box.bottom - 2; next++) {
        const other = labels[next];
        const overlap = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        if (other.pane === pane && overlap > 1) flaws.push(`${text} overlaps ${other.text}`);
      }
    });
    const { scrollWidth, clientWidth } = document.documentElement;
    if (document.body && scrollWidth > clientWidth) flaws.push('the page scrolls sideways');
    return flaws;
  });
}

/** The least contrast of any text with what is behind it, as WCAG measures it. */
function leastContrastOf(page: Page): Promise<number> {
  return page.evaluate(() => {
    const luminance = (colour: string) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
        const value = Number(colour.match(/[\d.]+/g)![at]) / 255;
        return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
      }, 0.05);
    const behind = (element: Element): string => {
      const box = element.previousElementSibling;
      if (element.matches('text') && box?.matches('rect')) return getComputedStyle(box).fill;
      if (element.matches('.qsim-circuit'))
        return getComputedStyle(element.firstElementChild!).fill;
      const { backgroundColor } = getComputedStyle(element);
      return backgroundColor.startsWith('rgba') ? behind(element.parentElement!) : backgroundColor;
    };
    const contrasts = [...document.querySelectorAll('h1, h2, p, dt, dd, th, td, span, text')]
      .filter((element) => element.textContent !== '')
      .map((element) => {
        const { fill, color } = getComputedStyle(element);
        const ratio =
          luminance(element.matches('text') ? fill : color) / luminance(behind(element));
        return Math.max(ratio, 1 / ratio);
      });
    return Math.min(...contrasts);
  });
}

async function expectReadable(path: string, ...phrases: string[]): Promise<void> {
  for (const screen of SCREENS) {
    await withPage(browser, path, screen, async (page, deeds) => {
      expect(await flawsOf(page)).toEqual([]);
      expect(await leastContrastOf(page)).toBeGreaterThanOrEqual(4.5);
      const text = await page.textContent('main');
      for (const phrase of phrases) expect(text).toContain(phrase);
      expect(deeds).toEqual([]);
    });
  }
}

function circuitNamed(name: string): Circuit {
  const circuit = new Circuit(2).addRegister(name, 2).h(0).measure(0, 0);
  return circuit.ifEquals(name, 1, (then) => then.x(1));
}

describe.skipIf(CHROMIUM === undefined)('in Chromium', () => {
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'qsim-pages-'));
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    await rm(folder, { recursive: true });
  });

  it('a report is styled for light and dark, and its policy stops what is put into it', async () => {
    const path = await reportOf('examples/ghz.qasm', '--shards', '4');
    await expectReadable(path, '4 shards on the CPU', '11111');
    const backgrounds: string[] = [];
    for (const screen of SCREENS) {
      await withPage(browser, path, screen, async (page) => {
        backgrounds.push(
          await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
        );
        expect(await page.locator('script, link, img, [style], [href], [src]').count()).toBe(0);
        expect(await page.getByRole('img', { name: 'A quantum circuit' }).count()).toBe(1);
        expect(
          await page.getByRole('img', { name: 'Passes over time' }).locator('rect').count(),
        ).toBeGreaterThan(0);
      });
    }
    expect(backgrounds).toEqual(['rgb(244, 245, 248)', 'rgb(15, 18, 24)']);

    const text = (await readFile(path, 'utf8')).replace('<main>', '<script>alert(1)</script>$&');
    await withPage(browser, await saved('altered.html', text), {}, async (page, deeds) => {
      await page.title();
      expect(deeds).toEqual([expect.stringMatching(/^console: .*Content Security Policy/)]);
    });
  });

  it('markup in any name of a report stays text', async () => {
    const pageNamed = (name: string) =>
      renderReport(
        reportWith({
          file: name.replaceAll('/', '∕'),
          command: ['run', name],
          circuit: circuitNamed(name),
          points: [{ [name]: 0 }, { [name]: 1 }],
          results: [0, 1].map((expectation) =>
            resultWith({
              expectation,
              gradient: { [name]: 1 },
              shards: [{ index: 0, device: name, memory: 'host', rank: 0, bytes: 1 }],
            }),
          ),
          observables: [name],
          notices: [name],
        }),
      );
    let plain: string[] = [];
    for (const name of ['plain', ...MARKUP]) {
      await withPage(
        browser,
        await saved('names.html', pageNamed(name)),
        {},
        async (page, deeds) => {
          if (name === 'plain') plain = await structureOf(page);
          expect(await structureOf(page)).toEqual(plain);
          expect(await page.title()).toBe(`${name.replaceAll('/', '∕')} · qsim`);
          expect(await page.locator('text').allTextContents()).toContain(`if ${name} == 1`);
          expect(await page.locator('th').allTextContents()).toContain(`d/d${name}`);
          expect(await page.textContent('summary')).toBe(`Point 1: ${name} = 0`);
          expect(await page.textContent('.legend')).toBe(name);
          expect(deeds).toEqual([]);
        },
      );
    }
  });

  it("markup in a file's name stays text, beside the program's own names", async () => {
    const name = `<img src=x onerror=alert(1)>"'&amp;.qasm`;
    const program =
      'input float θ; gate script(a) b { rx(a) b; } qubit 量子; bit img; script(θ) 量子; img = measure 量子;';
    const flags = ['--param', 'θ=1', '--observable', 'Z0', '--gradient'];
    const path = await reportOf(await saved(name, program), ...flags);
    await withPage(browser, path, {}, async (page, deeds) => {
      expect(await page.textContent('h1')).toBe(name);
      expect(await page.locator('text').allTextContents()).toEqual(['量子', 'Rx(θ)', 'img']);
      expect(await page.locator('img, script').count()).toBe(0);
      expect(deeds).toEqual([]);
    });
  });

  it('an SVG is well-formed XML whatever the names are', async () => {
    const shownAs = new Map([
      ['\0\x1b', '\\u{0}\\u{1b}'],
      ['\ud800\uffff', '\\u{d800}\\u{ffff}'],
    ]);
    let plain: string[] = [];
    for (const name of ['plain', ...MARKUP, ...shownAs.keys(), '量子ビット']) {
      const svg = draw(circuitNamed(name), { format: 'svg' });
      await withPage(browser, await saved('names.svg', svg), {}, async (page, deeds) => {
        if (name === 'plain') plain = await structureOf(page);
        expect(plain[0]).toMatch(/^svg /);
        expect(await structureOf(page)).toEqual(plain);
        const texts = await page.evaluate(() =>
          [...document.querySelectorAll('text')].map((text) => text.textContent),
        );
        expect(texts).toContain(`${shownAs.get(name) ?? name}[0]`);
        expect(await flawsOf(page)).toEqual([]);
        expect(deeds).toEqual([]);
      });
    }
  });

  it('a million different outcomes make a small, readable page', async () => {
    const program = await saved('wide.qasm', 'qubit[20] q; h q;');
    const path = await reportOf(
      program,
      '--shots',
      '4e6',
      '--seed',
      '1',
      '--probabilities',
      [...Array(20).keys()].join(),
    );
    expect((await stat(path)).size).toBeLessThan(100_000);
    const [, outcomes] = /gave ([\d,]+) different/.exec(await readFile(path, 'utf8'))!;
    expect(Number(outcomes.replaceAll(',', ''))).toBeGreaterThan(1e6);
    await expectReadable(path, 'Not shown: 1,048,560 more outcomes');
  });

  it('a million gates make a small, readable page', async () => {
    const turn = 'h q[0]; cx q[0], q[1]; rz(i / 7.0) q[1]; cswap q[1], q[2], q[3];';
    const program = await saved('long.qasm', `qubit[4] q; for int i in [1:250000] { ${turn} }`);
    const path = await reportOf(program, '--shards', '2');
    expect((await stat(path)).size).toBeLessThan(400_000);
    await expectReadable(path, 'Not shown: the last 999,500 gates');
  });

  it('thousands of shards, spans, points and qubits make a small, readable page', async () => {
    const circuit = new Circuit(3000);
    for (let qubit = 1; qubit < 3000; qubit++) circuit.cp('2 * gamma', qubit, 0);
    const key = (at: number) => at.toString(2).padStart(3000, '1');
    const counts = Object.fromEntries(Array.from({ length: 500 }, (_, at) => [key(at), at + 1]));
    const shards = manyShards(4096, 256);
    const points = Array.from({ length: 5000 }, (_, at) => ({ gamma: -1234.5678 + at * 1e-6 }));
    const results = points.map((_, at) =>
      resultWith({ shards, counts, expectation: Math.sin(at / 99) }),
    );
    const fields = {
      file: 'long'.repeat(60),
      circuit,
      points,
      results,
      observables: ['Z0 + '.repeat(999)],
      spans: manySpans(4000),
    };
    const path = await saved('large.html', renderReport(reportWith(fields)));
    expect((await stat(path)).size).toBeLessThan(500_000);
    await expectReadable(path, '4,096 shards', '2,960 qubits from q[40] on');
  });

  it('the check of readability sees text that overlaps or leaves its box', async () => {
    const svg = draw(circuitNamed('outcomes'), { format: 'svg' }).replace(
      'font-size="13"',
      'font-size="50"',
    );
    await withPage(browser, await saved('crowded.svg', svg), {}, async (page) => {
      expect(await flawsOf(page)).toEqual(
        expect.arrayContaining(['H leaves its box', 'q[0] overlaps q[1]']),
      );
    });
  });
});
