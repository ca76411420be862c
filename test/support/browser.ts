import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  '--disable-quic',
];
const SOFTWARE_WEBGL = ['--use-gl=angle', '--use-angle=swiftshader', '--enable-unsafe-swiftshader'];

function findChromium() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(directory, name)))
    .find((path) => existsSync(path));
  if (!found) throw new Error('chromium is not on PATH');
  return found;
}

export function launchBrowser({ webgl = true } = {}) {
  const args = [...QUIET, ...(webgl ? SOFTWARE_WEBGL : ['--disable-3d-apis'])];
  return chromium.launch({ executablePath: findChromium(), args });
}

/**
 * Opens a file or a page of a loopback server, until the test ends. The test fails on a page error, a console error
 * (which includes what the page's policy refused), a dialog, or a request for anything else; that is never sent.
 * `expectedErrors` matches the console errors that the test brings about.
 */
export async function openPage(browser, url, { expectedErrors = null, ...options } = {}) {
  const home = new URL(url);
  const isOwn = (target) => (home.protocol === 'file:' ? target.href === home.href : target.origin === home.origin);
  const problems = [];
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, timezoneId: 'UTC', ...options });
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  await context.route(
    (target) => !isOwn(target) && !['data:', 'blob:'].includes(target.protocol),
    (route) => {
      problems.push(`request: ${route.request().url()}`);
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.on('pageerror', (error) => problems.push(`page error: ${error.stack ?? error}`));
  page.on('console', (message) => {
    if (message.type() === 'error' && !expectedErrors?.test(message.text()))
      problems.push(`console: ${message.text()}`);
  });
  page.on('dialog', (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(home.href);
  return page;
}
