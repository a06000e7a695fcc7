// The released package, bundled by Vite, in Chromium.

import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../report/chromium.js';
import { LIBRARY, Project, expectPortfolio } from './project.js';

const ISOLATION = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};
const LOCAL = { host: '127.0.0.1', port: 0 };

let browser: Browser;
let project: Project;
const settingsFor = (root: string) => ({ root, configFile: false, logLevel: 'error' }) as const;

beforeAll(async () => {
  [browser, project] = await Promise.all([launchChromium(), new Project().install([LIBRARY])]);
});
afterAll(() => browser.close());

/** `deeds` has each error and dialog, and each request to another site. */
async function open(server: { resolvedUrls: { local: string[] } | null; close(): Promise<void> }) {
  const [url] = server.resolvedUrls!.local;
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  onTestFinished(() => page.close().then(() => server.close()));
  const deeds: string[] = [];
  page.on('pageerror', (error) => deeds.push(error.message));
  page.on('console', (message) => message.type() === 'error' && deeds.push(message.text()));
  page.on('dialog', (dialog) => (deeds.push(dialog.message()), dialog.dismiss()));
  page.on('request', (request) => {
    if (!request.url().includes(url) && !request.url().startsWith('data:'))
      deeds.push(request.url());
  });
  await page.goto(url);
  return { page, deeds };
}

describe('the library', () => {
  const REPORT = `const report = async () => ({
    printed: JSON.stringify(await portfolio()),
    refusal: await StateVector.load('state.qsim').catch((error) => error.name + ': ' + error.message),
  });`;
  const IMPORTS = "import { StateVector } from 'qsim'; import { portfolio } from './portfolio.js';";

  beforeAll(async () => {
    const write = (name: string, text: string) => writeFileSync(join(project.cwd, name), text);
    write(
      'index.html',
      '<link rel="icon" href="data:,"><script type="module" src="page.js"></script>',
    );
    write(
      'worker.js',
      `${IMPORTS} ${REPORT}
       let workers = 0;
       self.Worker = class extends Worker { constructor(...given) { super(...given); workers++; } };
       onmessage = () => report().then((found) => postMessage({ ...found, workers }), (error) => postMessage({ printed: error.stack }));`,
    );
    write(
      'page.js',
      `${IMPORTS} ${REPORT}
       window.onPage = report;
       window.inWorker = () => new Promise((resolve, reject) => {
         const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
         worker.onmessage = ({ data }) => resolve(data);
         worker.onerror = ({ message }) => reject(new Error(message));
         worker.postMessage('go');
       });`,
    );
    await build(settingsFor(project.cwd));
  });

  const openBuilt = async (headers: Record<string, string>) =>
    open(await preview({ ...settingsFor(project.cwd), preview: { ...LOCAL, headers } }));

  async function expectToWork(page: Page, call: string) {
    await page.waitForFunction(() => 'inWorker' in globalThis);
    const found = await page.evaluate<{ printed: string; refusal: string; workers?: number }>(call);
    await expectPortfolio(found.printed, 'wasm');
    expect(found.refusal).toContain('DeviceError: a browser has neither files');
    return found.workers;
  }

  it.each([
    ['on one thread without isolation', {}],
    ['with threads under isolation', ISOLATION],
  ])('runs %s, in a worker and on the page', async (_, headers) => {
    const { page, deeds } = await openBuilt(headers);
    expect((await expectToWork(page, 'inWorker()'))! > 0).toBe(headers === ISOLATION);
    await expectToWork(page, 'onPage()');
    expect(deeds).toEqual([]);
  });

  it('runs on one thread where a policy forbids its workers', async () => {
    const policy = "default-src 'self' data:; script-src 'self' 'wasm-unsafe-eval'";
    const headers = { ...ISOLATION, 'Content-Security-Policy': policy };
    const { page } = await openBuilt(headers);
    const notes: string[] = [];
    page.on('console', (message) => notes.push(message.text()));
    await expectToWork(page, 'inWorker()');
    expect(notes.filter((note) => note.includes('a worker did not start'))).toHaveLength(1);
  });

  it('names the remedy where a policy forbids WebAssembly', async () => {
    const headers = { 'Content-Security-Policy': "default-src 'self' data:" };
    const { page } = await openBuilt(headers);
    await page.waitForFunction(() => 'inWorker' in globalThis);
    const { printed } = await page.evaluate<{ printed: string }>('inWorker()');
    expect(printed).toMatch(/^DeviceError: WebAssembly was not compiled: [^]*policy that allows/);
  });

  it("runs from Vite's development server", async () => {
    const server = await createServer({
      ...settingsFor(project.cwd),
      server: { ...LOCAL, headers: ISOLATION },
    });
    const { page } = await open(await server.listen());
    await expectToWork(page, 'inWorker()');
  });
});

describe('the playground', () => {
  const HEADER = 'OPENQASM 3;\ninclude "stdgates.inc";\n';
  let settings: ReturnType<typeof settingsFor>;

  beforeAll(async () => {
    settings = settingsFor(join(project.cwd, 'playground'));
    cpSync(join(project.cwd, 'node_modules/qsim/examples/playground'), settings.root, {
      recursive: true,
    });
    await build(settings);
  });

  const openPlayground = async () => open(await preview({ ...settings, preview: LOCAL }));
  const pictureOf = async (page: Page) => {
    await page.waitForFunction('!circuit.hidden && circuit.naturalWidth > 0');
    return decodeURIComponent((await page.getAttribute('#circuit', 'src'))!);
  };
  async function countsOf(page: Page, program?: string): Promise<string[]> {
    if (program !== undefined) {
      await page.getByLabel('OpenQASM').fill(program);
      await page.getByRole('button', { name: 'Run' }).click();
    }
    await page.getByText('shots with the seed').waitFor();
    return page.locator('#counts td:not(:last-child)').allTextContents();
  }

  it('shows a circuit and its counts, and follows an edit', async () => {
    const { page, deeds } = await openPlayground();
    expect(await countsOf(page)).toEqual(['000', expect.any(String), '111', expect.any(String)]);
    expect(await pictureOf(page)).toContain('>H<');
    await page.getByLabel('Shots').fill('50');
    await page.getByLabel('Params').fill('turn = pi');
    expect(
      await countsOf(page, `${HEADER}input float turn; qubit[2] other; ry(turn) other[1];`),
    ).toEqual(['10', '50']);
    await expect.poll(() => pictureOf(page), { timeout: 300_000 }).toContain('other');
    await page.getByLabel('OpenQASM').press('Space');
    expect(await page.locator('#counts td').count()).toBe(0);
    expect(deeds).toEqual([]);
  });

  it("shows a program's other outputs, and names what it lacks or leaves out", async () => {
    const { page, deeds } = await openPlayground();
    const program = `${HEADER}input float t; output int n; qubit[3] q; bit[3] c; rx(t) q[0:1];
      pragma qsim snapshot middle {"entropy": [0]}
      c = measure q; n = popcount(c);`;
    await page.getByLabel('OpenQASM').fill(program);
    await page.getByRole('button', { name: 'Run' }).click();
    await page.getByRole('alert').getByText('t=VALUE under Params').waitFor();
    await page.getByLabel('Params').fill('t=pi');
    expect(await countsOf(page, program)).toEqual(['011', '1024', '2', '1024']);
    expect(await page.locator('#counts th').allTextContents()).toEqual(['Bits', 'n']);
    expect(await page.getByRole('status').textContent()).toContain('does not show snapshots');
    expect(deeds).toEqual([]);
  });

  it('marks the line of an error, and keeps what was typed as text', async () => {
    const { page, deeds } = await openPlayground();
    const markup = '<img src=x onerror=alert(1)>';
    await page.getByLabel('OpenQASM').fill(`${HEADER}qubit q;\nfrob q; // ${markup}\n`);
    await page.getByRole('alert').getByText('frob').waitFor();
    expect(await page.getByRole('alert').textContent()).toMatch(new RegExp(`:4:1: [^]*<img src=x`));
    expect(await page.locator('#lines mark').textContent()).toBe('4\n');
    expect(await page.locator('img').count()).toBe(1);
    expect(deeds).toEqual([]);
  });

  it('stops a long run, and then runs another', async () => {
    const { page, deeds } = await openPlayground();
    const layers = 'for int i in [1:4000] { rx(i) q; for int k in [0:22] { cz q[k], q[k + 1]; } }';
    await page.getByLabel('OpenQASM').fill(`${HEADER}qubit[24] q;\n${layers}`);
    await page.getByRole('button', { name: 'Run' }).click();
    await page.waitForFunction('progress.value > 0');
    await page.getByRole('button', { name: 'Stop' }).click();
    expect(await page.getByRole('status').textContent()).toBe('Stopped.');
    expect(await countsOf(page, `${HEADER}qubit q; x q;`)).toEqual(['1', '1024']);
    expect(deeds).toEqual([]);
  });
});
