import { expect, onTestFinished, test } from 'vitest';
import { hurriedRules, shipped } from '../support/alerting.js';
import { fast, startExporter } from '../support/exporter.js';
import { startPrometheus } from '../support/prometheus.js';
import { eventually } from '../support/scratch.js';

test("real Prometheus raises the demo's troubled jobs, and not the sound ones; then only the exporter, once that stops", async () => {
  const exporter = await startExporter(['--demo', ...fast('1s')]);
  const static_configs = [{ targets: [new URL(exporter.url).host], labels: { cluster: 'demo' } }];
  const prometheus = await startPrometheus(exporter, onTestFinished, {
    scrape: { job_name: 'any-name', static_configs },
    config: { rule_files: hurriedRules('2s', onTestFinished) },
  });
  const firing = async () => (await prometheus.api('alerts')).alerts.filter(({ state }) => state === 'firing');

  const alerts = await eventually(async () => {
    const all = await firing();
    const raised = all.map(({ labels }) => `${labels.alertname} ${labels.name}`);
    expect(raised).toEqual(
      expect.arrayContaining([
        'SlurmJobProjectedToExceedTimeLimit overrunning',
        'SlurmJobMemoryNearLimit near-memory-limit',
        'SlurmJobNeverRunnable never-runnable',
        'SlurmJobLikelyToTimeOut fold',
        'SlurmJobLikelyToTimeOut docking',
        'SlurmJobMemoryGrowing leaking',
        'SlurmJobStalled hung',
        'SlurmJobGpusIdle idle-gpus',
        'SlurmJobTimedOut overrunning',
        'SlurmJobOutOfMemory near-memory-limit',
        'SlurmJobMemoryOverRequested reports-nothing',
      ]),
    );
    return all;
  }, 90);
  const running = new Set((await prometheus.query('slurm_job_info')).map(({ labels }) => labels.job_id));
  const named = alerts.filter(({ labels }) => running.has(labels.job_id)).map(({ labels }) => labels.name);
  for (const sound of ['on-track', 'multi-node', 'reports-nothing', 'waiting', 'idle-cpus'])
    expect(named).not.toContain(sound);
  const withoutItsRisk =
    'ALERTS and on (job_id) slurm_job_info unless on (job_id, severity) last_over_time(slurm_job_risk[1m])';
  expect(await prometheus.query(withoutItsRisk)).toEqual([]);
  const ofQueued = 'ALERTS{severity="warning"} and on (job_id) slurm_job_info';
  const [raised, warnings] = [ofQueued, 'slurm_job_risk{severity="warning"}'].map(
    (each) => `count by (job_id) (${each})`,
  );
  await prometheus.shows(`${warnings} unless ${warnings} == ${raised}`, []);
  for (const { labels, annotations } of alerts) {
    expect(
      Object.keys(labels)
        .filter((label) => label !== 'time_limit')
        .sort()
        .join(' '),
    ).toBe('account alertname array_job_id cluster instance job job_id name severity user');
    expect(annotations.description).not.toMatch(/error|no value|NaN/);
  }

  const rules = (await prometheus.api('rules')).groups.flatMap((group) => group.rules);
  expect(rules.filter(({ health }) => health !== 'ok')).toEqual([]);
  for (const { record } of shipped('recording-rules.yml').groups[0].rules) {
    expect(await prometheus.values(record), record).not.toEqual([]);
  }

  // The rules tell a restart by this series, which is not in the catalogue.
  expect(await prometheus.values('0 < time() - process_start_time_seconds < bool 300')).toEqual([1]);

  await exporter.stop();
  await eventually(async () =>
    expect((await firing()).map(({ labels }) => labels.alertname)).toEqual(['SlurmExporterDown']),
  );
});
