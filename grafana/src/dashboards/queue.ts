import { VisibilityMode } from '@grafana/grafana-foundation-sdk/common';
import type { Dashboard } from '@grafana/grafana-foundation-sdk/dashboard';
import * as units from '@grafana/grafana-foundation-sdk/units';
import { dashboard } from '../dashboard.js';
import { bars, graph, stackedGraph, stat } from '../panels/charts.js';
import { scatter } from '../panels/scatter.js';
import { ACCOUNT, newest, PARTITION, selecting } from '../queries/promql.js';
import { queueFilter } from '../variables.js';

const exporter = selecting();
const select = selecting(ACCOUNT, PARTITION);

const finished = `${newest(exporter('slurm_finished_job_info'))} and ${select('slurm_finished_job_info')}`;

const POINTS =
  "A point per job that ended within the exporter's --accounting.retention before the end of the time range. " +
  'On the red line, it used all that it asked for.';

/** With no jobs to go by, the result is NaN, which the comparison drops. */
function waitQuantile(quantile: number): string {
  const buckets = `rate(${select('slurm_accounting_wait_seconds_bucket')}[$__rate_interval])`;
  return `histogram_quantile(${quantile}, sum by (le) (${buckets})) >= 0`;
}

function mean(histogram: string): string {
  const total = (part: string): string => `sum(increase(${select(`${histogram}_${part}`)}[$__range]))`;
  return `${total('sum')} / (${total('count')} > 0)`;
}

export function queueDashboard(): Dashboard {
  const ended = select('slurm_accounting_jobs_total');
  const share = (title: string, what: string, histogram: string): ReturnType<typeof stat> =>
    stat({
      title,
      description: `${what}: the mean over the jobs that ended in the time range.`,
      unit: units.PercentUnit,
      series: { [title]: mean(histogram) },
    });
  return dashboard({
    uid: 'slurm-queue',
    title: 'Slurm / Queue and efficiency',
    description: 'What waits and why, how jobs end, and how much of their requests they use.',
    from: 'now-24h',
    variables: [queueFilter('account', 'Account'), queueFilter('partition', 'Partition')],
    panels: [
      stackedGraph({
        title: 'Jobs by state',
        description: 'Each array task counts. A job that is pending in several partitions counts in the first.',
        unit: units.Short,
        series: { '{{state}}': `sum by (state) (${select('slurm_queue_jobs')})` },
      }),
      stackedGraph({
        title: 'Pending jobs by reason, all accounts',
        description:
          'Why jobs wait. The exporter does not count reasons by account, so that filter has no effect here.',
        unit: units.Short,
        series: { '{{reason}}': `sum by (reason) (${exporter('slurm_queue_pending_jobs', PARTITION)})` },
      }),
      ...[
        { title: 'CPUs', metric: 'slurm_queue_cpus', unit: units.Short },
        { title: 'GPUs', metric: 'slurm_queue_gpus', unit: units.Short },
        { title: 'Memory', metric: 'slurm_queue_memory_bytes', unit: units.BytesIEC },
      ].map(({ title, metric, unit }) =>
        graph({
          title: `${title} by state`,
          description: 'What running jobs hold, and what pending jobs ask for.',
          unit,
          width: 8,
          series: { '{{state}}': `sum by (state) (${select(metric)})` },
        }),
      ),
      graph({
        title: 'Waits',
        description:
          "From eligible to start, drawn at the time when the job ended. Estimated from a histogram's buckets.",
        unit: units.Seconds,
        width: 8,
        series: { Median: waitQuantile(0.5), '90th percentile': waitQuantile(0.9) },
      })
        .interval('15m')
        .showPoints(VisibilityMode.Always),
      stackedGraph({
        title: 'Outcomes per hour',
        description: 'Attempts that ended, by their final state. For a resumable job, a timeout is routine.',
        unit: units.Short,
        width: 8,
        series: { '{{state}}': `3600 * sum by (state) (rate(${ended}[$__rate_interval]))` },
      }).interval('15m'),
      bars({
        title: 'Outcomes',
        description: 'Attempts that ended in the time range, by their final state.',
        unit: units.Short,
        width: 8,
        series: { '{{state}}': `sort_desc(sum by (state) (increase(${ended}[$__range])))` },
      }),
      stat({
        title: 'Mean wait',
        description: 'From eligible to start: the mean over the jobs that ended in the time range.',
        unit: units.Seconds,
        series: { Wait: mean('slurm_accounting_wait_seconds') },
      }),
      share('Time limit used', 'Running time as a share of the limit', 'slurm_accounting_time_limit_used_ratio'),
      share('Memory used', 'Peak memory as a share of the request', 'slurm_accounting_memory_used_ratio'),
      share('CPU used', 'CPU time as a share of what the CPUs could give', 'slurm_accounting_cpu_used_ratio'),
      scatter({
        title: 'Time: requested against used',
        description: POINTS,
        unit: units.Seconds,
        jobs: finished,
        requested: exporter('slurm_finished_job_time_limit_seconds'),
        used: exporter('slurm_finished_job_elapsed_seconds'),
      }),
      scatter({
        title: 'Memory: requested against used',
        description: `${POINTS} Slurm samples memory, so a short job reads too low.`,
        unit: units.BytesIEC,
        jobs: finished,
        requested: exporter('slurm_finished_job_memory_requested_bytes'),
        used: exporter('slurm_finished_job_memory_peak_bytes'),
      }),
    ],
  });
}
