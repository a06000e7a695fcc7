// Opens files in an installed Chromium, and notes whatever they try to do.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const QUIET_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** `QSIM_CHROMIUM`, which then has to work, or else one on the PATH. */
export const CHROMIUM =
  process.env.QSIM_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: CHROMIUM, args: QUIET_FLAGS });
}

/** `deeds` has each other request, which is also stopped, each dialog, and each message or error. */
export async function withPage(
  browser: Browser,
  path: string,
  options: BrowserContextOptions,
  use: (page: Page, deeds: string[]) => Promise<void>,
): Promise<void> {
  const page = await browser.newPage(options);
  const url = pathToFileURL(path).href;
  const deeds: string[] = [];
  page.on('console', (message) => deeds.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => deeds.push(`error: ${error.message}`));
  page.on('dialog', (dialog) => {
    deeds.push(`dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  await page.route('**', (route) => {
    if (route.request().isNavigationRequest() && page.url() === 'about:blank')
      return route.continue();
    deeds.push(`request: ${route.request().url()}`);
    return route.abort();
  });
  try {
    await page.goto(url);
    await use(page, deeds);
  } finally {
    await page.close();
  }
}
