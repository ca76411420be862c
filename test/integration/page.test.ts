import { join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchBrowser, openPage } from '../support/browser.js';
import { fast, startExporter } from '../support/exporter.js';
import { eventually, put, scratch } from '../support/scratch.js';
import { PENDING, row } from '../support/squeue-rows.js';
import { standIn } from '../support/stand-in.js';

const HOSTILE = '<script>alert(1)</script><img src=x onerror=alert(2)>';
let browser = null;
beforeAll(async () => {
  browser = await launchBrowser({ webgl: false });
});
afterAll(() => browser.close());

const namesOn = (page) => page.locator('td.name .strong').allTextContents();
const shows = (page, names) => eventually(async () => expect(await namesOn(page)).toEqual(names));

test('it filters, sorts, refreshes itself and shows an outage, behind the password; names stay text', async () => {
  const jobs = [
    row(1, { Name: HOSTILE, Comment: 'progress=42.5%' }),
    row(2, { Name: 'late', TimeUsed: '59:00' }),
    row(3, { Name: 'far', Comment: 'progress=90%' }),
    row(4, { ...PENDING, Name: 'queued' }),
  ];
  const slurm = standIn({ jobs });
  const file = put(join(scratch(), 'web.yml'), `basic_auth_users: {me: ${hashSync('secret', 4)}}`);
  const exporter = await startExporter(['--all', '--risk.hold=0s', ...fast('1s'), `--web.config.file=${file}`], {
    env: slurm.env,
  });
  const page = await openPage(browser, exporter.url, {
    httpCredentials: { username: 'me', password: 'secret', send: 'always' },
  });
  await shows(page, ['late', HOSTILE, 'far', 'queued']);
  await page.getByText('42.5%').waitFor();
  expect(
    await page
      .getByRole('progressbar', { name: 'Progress' })
      .evaluateAll((bars) => bars.map((bar) => bar.ariaValueNow)),
  ).toEqual(['43', '90']);
  expect(await page.getByRole('link', { name: 'Metrics' }).evaluate((link) => link.href)).toBe(
    `${exporter.url}/metrics`,
  );

  await page.getByRole('button', { name: 'Progress' }).dblclick();
  await shows(page, ['far', HOSTILE, 'late', 'queued']);
  await page.getByRole('button', { name: 'At risk' }).click();
  await shows(page, ['late']);
  await page.getByRole('button', { name: 'All' }).click();
  await page.getByRole('searchbox').fill('NODE1 fa');
  await page.reload();
  await shows(page, ['far']);
  slurm.set({ jobs: [...jobs, row(5, { Name: 'fast' })] });
  await shows(page, ['far', 'fast']);

  slurm.set({ faults: { squeue: 'down' } });
  await page.getByText('jobs: failing').waitFor();
  expect(await page.getByRole('alert').textContent()).toMatch(/Unable to contact.*The table is from/);
  await shows(page, ['far', 'fast']);
});

test('without a job list it does not say that the queue is empty', async () => {
  const exporter = await startExporter([], { env: standIn({ faults: { squeue: 'down' } }).env });
  const page = await openPage(browser, exporter.url);
  await page.getByText('There is no job list from Slurm.').waitFor();
  expect(await page.locator('#groups b').allTextContents()).toEqual(['–', '–', '–', '–']);
});

test('on a phone in the dark, the demo fits the width, with its projects and a red ETA', async () => {
  const exporter = await startExporter(['--demo', ...fast('1s')]);
  const page = await openPage(browser, exporter.url, { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
  const overrunning = page.locator('tr.at-risk', { hasText: 'overrunning' }).first();
  await overrunning.getByText(/ over$/).waitFor();
  expect(await overrunning.locator('td.project').textContent()).toContain('translation');
  expect(await page.getByText('Demo: simulated jobs').isVisible()).toBe(true);
  const look = await page.evaluate(() => ({
    overflow:
      Math.max(
        ...[...document.querySelectorAll('td, button, input')].map((each) => each.getBoundingClientRect().right),
      ) - innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
    eta: getComputedStyle(document.querySelector('td.eta .bad')).color,
  }));
  expect(look.overflow).toBeLessThanOrEqual(0);
  expect(look).toMatchObject({ background: 'rgb(15, 19, 25)', eta: 'rgb(255, 123, 123)' });
});

test('of 10,000 jobs it draws a hundred at a time, and finds any', async () => {
  const slurm = standIn({
    jobs: Array.from({ length: 10_000 }, (_, index) => row(index + 1, { Name: `run-${index + 1}` })),
  });
  const page = await openPage(
    browser,
    (await startExporter(['--all', '--no-collector.progress'], { env: slurm.env })).url,
  );
  await page.getByRole('button', { name: 'Show more (100 of 10,000)' }).click();
  expect(await namesOn(page)).toHaveLength(200);
  await page.getByRole('searchbox').fill('run-9999');
  await shows(page, ['run-9999']);
});
