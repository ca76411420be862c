import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { DEPLOY, shipped, startAlertmanager } from '../support/alerting.js';
import { eventually } from '../support/scratch.js';

const amtool = async (...args) => (await execa('amtool', args, { cwd: DEPLOY })).stdout;

test('amtool accepts the configuration', async () => {
  expect(await amtool('check-config', 'alertmanager.yml')).toContain('SUCCESS');
});

test('job alerts go to the owner, exporter alerts to the administrator, and information to nobody', async () => {
  const route = (...labels) => amtool('config', 'routes', 'test', '--config.file=alertmanager.yml', ...labels);
  for (const { alert } of shipped('alerts.yml').groups.flatMap(({ rules }) => rules)) {
    const receiver = alert.startsWith('SlurmExporter') ? 'admin' : 'owner';
    expect(await route(`alertname=${alert}`, 'severity=warning'), alert).toBe(receiver);
    expect(await route(`alertname=${alert}`, 'severity=info'), alert).toBe('nobody');
  }
});

test('an array of 5,000 tasks, seen by two exporters, makes one short mail in plain text', async () => {
  const { address, mails } = await startAlertmanager('8s', onTestFinished);
  const name = '<a href="x">x</a>\nBcc: user2@example.org';
  const task = (index) => ({
    labels: {
      alertname: 'SlurmJobTimedOut',
      severity: 'warning',
      cluster: 'a',
      instance: `login${index % 2}:10341`,
      user: 'user1',
      job_id: `7_${index}`,
      array_job_id: '7',
      name,
    },
    annotations: {
      summary: 'Timed out.',
      description: `Job 7_${index} (${JSON.stringify(name)})`,
      runbook_url: 'docs/alerts.md',
    },
  });
  const down = { labels: { alertname: 'SlurmExporterDown', severity: 'critical', cluster: 'a' } };
  const response = await fetch(`http://${address}/api/v2/alerts`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify([...Array.from({ length: 5000 }, (_, index) => task(index)), down]),
  });
  expect(response.status).toBe(200);

  await eventually(
    () => expect(mails.flatMap(({ to }) => to).sort()).toEqual(['slurm-admin@example.org', 'user1@example.org']),
    60,
  );
  const { headers, body } = mails.find(({ to }) => to[0] === 'user1@example.org');
  expect(headers).toContain('Subject: Slurm job 7 on a: Timed out.');
  expect(headers).not.toMatch(/href|user2/);
  expect(body.match(/^Content-Type: [\w/]+/gm)).toEqual(['Content-Type: text/plain']);
  expect(body.match(/^Job 7_\d+ \("<a href/gm)).toHaveLength(10);
  expect(body).toContain('These are 10 of 5000 alerts for this array.');
});
