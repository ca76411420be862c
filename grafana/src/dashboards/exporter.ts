import { BigValueTextMode } from '@grafana/grafana-foundation-sdk/common';
import type { Dashboard } from '@grafana/grafana-foundation-sdk/dashboard';
import * as units from '@grafana/grafana-foundation-sdk/units';
import { dashboard } from '../dashboard.js';
import { type Chart, graph, stat } from '../panels/charts.js';
import { inWords } from '../panels/common.js';
import { PER_EXPORTER, selecting } from '../queries/promql.js';

const select = selecting();
const WHO = '{{cluster}} {{instance}}';
const buildInfo = select('slurm_exporter_build_info');

/** Other targets have `up` and the process metrics too. */
function ofExporters(expression: string, exporters = buildInfo): string {
  return `${expression} and on ${PER_EXPORTER} ${exporters}`;
}

function perMinute(counter: string): string {
  return `60 * rate(${select(counter)}[$__rate_interval])`;
}

function total(counter: string, ...labels: string[]): string {
  return `sum by (${labels.join(', ')}) (${select(counter)})`;
}

function status(chart: Omit<Chart, 'unit'>, good: string, bad: string): ReturnType<typeof stat> {
  return stat({ ...chart, unit: units.NoUnit })
    .textMode(BigValueTextMode.ValueAndName)
    .mappings(inWords({ 0: { text: bad, color: 'red' }, 1: { text: good, color: 'green' } }));
}

function third(chart: Chart): ReturnType<typeof graph> {
  return graph({ ...chart, width: 8 });
}

export function exporterDashboard(): Dashboard {
  const rejected = `sum by ${PER_EXPORTER} (${select('slurm_exporter_rejected_rows_total')})`;
  return dashboard({
    uid: 'slurm-exporter',
    title: 'Slurm / Exporter health',
    description: 'Whether the figures on the other dashboards are fresh and complete.',
    from: 'now-6h',
    variables: [],
    panels: [
      status(
        {
          title: 'Exporters',
          description: 'Whether Prometheus reaches each exporter that has answered in the last seven days.',
          series: { [WHO]: ofExporters(select('up'), `last_over_time(${buildInfo}[7d])`) },
        },
        'up',
        'down',
      ),
      status(
        {
          title: 'Collectors',
          description: 'Whether the last run succeeded on every selected exporter. One that is off is not listed.',
          width: 10,
          series: { '{{collector}}': `min by (collector) (${select('slurm_exporter_collector_success')})` },
        },
        'ok',
        'failing',
      ),
      stat({
        title: 'Versions',
        description: 'The exporters and clusters in view, and how each cluster measures memory.',
        unit: units.NoUnit,
        width: 8,
        series: {
          'Exporter {{version}}': `group by (version) (${buildInfo})`,
          '{{cluster_name}}: Slurm {{version}}, memory {{memory_accounting}}': `group by (cluster_name, version, memory_accounting) (${select('slurm_exporter_slurm_info')})`,
        },
      }).textMode(BigValueTextMode.Name),
      third({
        title: 'Time since the last success',
        description: "It should stay near each collector's interval. One that never succeeded has no line.",
        unit: units.Seconds,
        series: {
          [`{{collector}} ${WHO}`]: `time() - ${select('slurm_exporter_collector_last_success_timestamp_seconds')}`,
        },
      }),
      third({
        title: 'Collector duration',
        description: 'How long the last run took.',
        unit: units.Seconds,
        series: { [`{{collector}} ${WHO}`]: select('slurm_exporter_collector_duration_seconds') },
      }),
      third({
        title: 'Slurm commands',
        description: 'The load that the selected exporters put on Slurm, by command and outcome.',
        unit: units.OpsPerMinute,
        series: {
          '{{command}} {{outcome}}': `sum by (command, outcome) (${perMinute('slurm_exporter_commands_total')})`,
        },
      }),
      third({
        title: 'Progress reads',
        description: "Looks at a job's progress, by what came of them.",
        unit: units.OpsPerMinute,
        series: { '{{outcome}}': `sum by (outcome) (${perMinute('slurm_exporter_progress_reads_total')})` },
      }),
      third({
        title: 'Progress backlog',
        description: 'Jobs waiting to be read, and jobs whose files do not answer.',
        unit: units.Short,
        series: {
          [`Waiting ${WHO}`]: select('slurm_exporter_progress_queue_length'),
          [`Hung ${WHO}`]: select('slurm_exporter_progress_hung_reads'),
        },
      }),
      third({
        title: 'Usage sweep',
        description: 'How long sstat needs to visit every job once. Memory and CPU figures can be this old.',
        unit: units.Seconds,
        series: { [WHO]: select('slurm_exporter_usage_sweep_seconds') },
      }),
      third({
        title: 'Omitted jobs',
        description: 'Jobs without series of their own because of a --jobs.max-* cap.',
        unit: units.Short,
        series: { [`{{kind}} ${WHO}`]: select('slurm_exporter_omitted_jobs') },
      }),
      third({
        title: 'Rejected rows',
        description: "Rows of a command's output that could not be read, since the exporter started.",
        unit: units.Short,
        // The counter appears with the first such row, so for an exporter that answers, its absence does mean 0.
        series: { [WHO]: `${rejected} or 0 * group by ${PER_EXPORTER} (${buildInfo})` },
      }),
      third({
        title: 'Samples per scrape',
        description: 'The load that each exporter puts on Prometheus.',
        unit: units.Short,
        series: { [WHO]: ofExporters(select('scrape_samples_scraped')) },
      }),
      third({
        title: 'Notifications',
        description: 'Messages since the exporter started. Each try that fails counts. Empty without --notify.*.',
        unit: units.Short,
        series: { '{{channel}} {{outcome}}': total('slurm_exporter_notifications_total', 'channel', 'outcome') },
      }),
      third({
        title: 'Rescues',
        description:
          'Limits raised, refusals and rescued jobs that completed, since the exporter started. Empty without --rescue.mode.',
        unit: units.Short,
        series: {
          'Extended ({{mode}})': total('slurm_rescue_extensions_total', 'mode'),
          'Refused: {{reason}} ({{mode}})': total('slurm_rescue_refusals_total', 'mode', 'reason'),
          Completed: total('slurm_rescue_completed_jobs_total'),
        },
      }),
      third({
        title: 'Time that rescues gave and saved',
        description:
          'Time added to limits, and the CPU and GPU time of the jobs that then completed, since the exporter started.',
        unit: units.Seconds,
        series: {
          'Added ({{mode}})': total('slurm_rescue_added_seconds_total', 'mode'),
          'CPU time saved': total('slurm_rescue_completed_cpu_seconds_total'),
          'GPU time saved': total('slurm_rescue_completed_gpu_seconds_total'),
        },
      }),
      graph({
        title: 'Memory',
        description: 'Resident memory of the daemon, without its reader processes and Slurm commands.',
        unit: units.BytesIEC,
        series: { [WHO]: ofExporters(select('process_resident_memory_bytes')) },
      }),
      graph({
        title: 'CPU',
        description: 'CPU time of the daemon as a share of one core, without its reader processes and Slurm commands.',
        unit: units.PercentUnit,
        series: {
          [WHO]: ofExporters(`rate(${select('process_cpu_seconds_total')}[$__rate_interval])`),
        },
      }),
    ],
  });
}
