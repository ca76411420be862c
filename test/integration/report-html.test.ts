import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { launchBrowser, openPage } from '../support/browser.js';
import { HOSTILE_NAMES, htmlOf, plottedJob, plottedJobs } from '../support/html-report.js';
import { eventually, put, scratch } from '../support/scratch.js';

let browser: Browser;

function useBrowser(options) {
  beforeAll(async () => {
    browser = await launchBrowser(options);
    return () => browser.close();
  });
}

const drawn = (page) => page.waitForSelector('#plot[aria-busy="false"]', { state: 'attached' });

async function open(jobs, about = {}, options = {}) {
  const file = put(join(scratch(), 'report.html'), await htmlOf(jobs, about));
  const page = await openPage(browser, pathToFileURL(file), options);
  if (jobs.length > 0) await drawn(page);
  return page;
}

async function choose(page, choices) {
  for (const [id, value] of Object.entries(choices)) {
    const control = page.locator(`[id="${id}"]`);
    await (typeof value === 'boolean' ? control.setChecked(value) : control.selectOption(value));
    await drawn(page);
  }
}

const traces = (page) =>
  page.$eval('#plot', (plot) =>
    plot.data.map(({ type, name, x, y, z }) => ({
      type,
      name,
      length: x.length,
      x: x.slice(0, 99),
      y: y.slice(0, 99),
      z,
    })),
  );
const total = (values) => values.reduce((sum, value) => sum + value, 0);

async function hoverAt(page, locator, text) {
  let nudge = 0;
  await eventually(async () => {
    const box = await locator.boundingBox();
    await page.mouse.move(box.x + box.width / 2 + (nudge++ % 2), box.y + box.height / 2);
    expect(await page.isVisible('#details')).toBe(true);
    expect(await page.textContent('#details')).toContain(text);
  });
}

describe('with WebGL', () => {
  useBrowser({ webgl: true });

  test('opens on time used against time asked for, with both histograms and no way to upload', async () => {
    const page = await open(plottedJobs(5), { isDemo: true });
    expect(await page.textContent('#summary')).toBe(
      '5 jobs · 2026-12-01 00:00 to 2026-12-08 00:00 (UTC) · account physics',
    );
    expect(await page.isVisible('#demo')).toBe(true);
    const [points, guide, top, right] = await traces(page);
    expect(points).toMatchObject({ x: [1, 2, 3, 4, 5], y: [0.5, 1, 1.5, 2, 2.5] });
    expect(guide).toMatchObject({ name: 'y = x', y: guide.x });
    expect([total(top.y), total(right.x)]).toEqual([5, 5]);
    expect(await page.locator('[href]:not(link)').count()).toBe(0);
    const buttons = await page.$$eval('.modebar-btn', (all) => all.map((button) => button.dataset.title));
    expect(buttons).toContain('Zoom');
    expect(buttons.join()).not.toMatch(/cloud|share|studio/i);
  });

  test('follows the chosen fields, and counts the jobs that it cannot place', async () => {
    const peaks = [undefined, 0, 2 ** 30, 2 ** 32];
    const page = await open(plottedJobs(4, (index) => ({ memoryPeak: peaks[index] })));
    await choose(page, { y: 'memory_peak_bytes' });
    expect(await page.textContent('#status')).toBe(
      '2 jobs plotted. 2 jobs left out: 1 without “Peak memory”; 1 with “Peak memory” at 0, which a log scale cannot show.',
    );
    await choose(page, { 'y-log': false, colour: 'elapsed_seconds' });
    expect(await page.textContent('.ytitle')).toBe('Peak memory (GiB)');
    expect(await page.textContent('.colorbar')).toContain('Elapsed');
    expect(await traces(page)).toMatchObject([{ y: [0, 1, 4] }, { type: 'bar' }, { type: 'bar' }]);
    await choose(page, { x: 'held_seconds' });
    expect(await page.textContent('#status')).toMatch(/^Nothing to plot\. 4 jobs left out/);
    await choose(page, { 'x-log': false });
    expect(await page.locator('.scatterlayer .point').count()).toBe(3);
  });

  test('a time axis and the details agree on the time zone', async () => {
    const page = await open(plottedJobs(1), {}, { timezoneId: 'Asia/Tokyo' });
    await choose(page, { x: 'end' });
    await hoverAt(page, page.locator('.scatterlayer .point'), 'Ended2026-12-01 09:40');
    expect(await page.locator('.xtick').allTextContents()).toContain('09:30');
  });

  test('caps the legend, and hides a group on a click', async () => {
    const page = await open(plottedJobs(30, (index) => ({ user: `user${index}` })));
    await choose(page, { colour: 'user' });
    expect(await page.locator('#legend button').count()).toBe(10);
    await page.getByText('(21 more)').click();
    await drawn(page);
    expect(await page.locator('.scatterlayer .point').count()).toBe(9);
  });

  test('names stay text in the header, the legend and the details', async () => {
    const jobs = HOSTILE_NAMES.map((name, index) => plottedJob(index, { name }));
    const page = await open(jobs, { scope: HOSTILE_NAMES[0] });
    await choose(page, { colour: 'name' });
    expect(await page.textContent('#summary')).toContain(HOSTILE_NAMES[0]);
    expect(await page.locator('#legend bdi').allTextContents()).toEqual(HOSTILE_NAMES);
    for (const [index, { id, name }] of jobs.entries()) {
      await hoverAt(page, page.locator('.scatterlayer .point').nth(index), `${id} · ${name}`);
      expect(await page.locator('a, b, img').count()).toBe(0);
    }
  });

  test('3D has memory per node as its third axis, and details on hover', async () => {
    const page = await open(plottedJobs(1));
    await choose(page, { '3d': true });
    expect(await traces(page)).toMatchObject([{ type: 'scatter3d', z: [2] }]);
    await page.$eval('#plot', (plot) => Plotly.relayout(plot, { 'scene.camera.center': { x: 0, y: 0, z: 0 } }));
    await hoverAt(page, page.locator('#plot'), 'Memory per node2 GiB');
    await choose(page, { '3d': false });
    expect(await page.locator('.scatterlayer .point').count()).toBe(1);
  });

  test('follows the system into dark', async () => {
    const page = await open(plottedJobs(2));
    await page.emulateMedia({ colorScheme: 'dark' });
    await eventually(async () =>
      expect(await page.$eval('#plot', (plot) => plot.layout.paper_bgcolor)).toBe('#14171d'),
    );
  });

  test('draws all of 100,000 jobs', async () => {
    const page = await open(plottedJobs(100_000));
    expect((await traces(page))[0]).toMatchObject({ type: 'scattergl', length: 100_000 });
    await hoverAt(page, page.locator('.nsewdrag').first(), 'train');
  });

  test('says so when there are no jobs', async () => {
    const page = await open([]);
    expect(await page.innerText('body')).toMatch(/^Finished jobs\s+0 jobs .*\s+No jobs finished in this range\.$/);
  });
});

describe('without WebGL', () => {
  useBrowser({ webgl: false });

  test('2D draws a sample of many jobs, and 3D says why it is off', async () => {
    const page = await open(plottedJobs(20_002));
    expect(await page.locator('.scatterlayer .point').count()).toBe(10_001);
    expect(await page.textContent('#status')).toContain('1 job in 2 is drawn');
    expect(total((await traces(page))[2].y)).toBe(20_002);
    expect(await page.getByLabel('3D needs WebGL').isDisabled()).toBe(true);
  });
});
