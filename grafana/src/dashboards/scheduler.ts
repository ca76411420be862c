import type { Dashboard } from '@grafana/grafana-foundation-sdk/dashboard';
import * as units from '@grafana/grafana-foundation-sdk/units';
import { dashboard } from '../dashboard.js';
import { graph, stat } from '../panels/charts.js';
import { selecting } from '../queries/promql.js';

type Series = Readonly<Record<string, string>>;

const select = (name: string): string => selecting()(`slurm_scheduler_${name}`);

/** Exporters that watch one cluster read the same slurmctld, so their figures must not be added. */
const level = (name: string): string => `max by (cluster) (${select(name)})`;
const rate = (name: string, by = 'cluster'): string => `max by (${by}) (rate(${select(name)}[$__rate_interval]))`;
const perMinute = (name: string, by?: string): string => `60 * ${rate(name, by)}`;

function third(title: string, description: string, unit: string, series: Series): ReturnType<typeof graph> {
  const named = Object.entries(series).map(([legend, expression]) => [`${legend} {{cluster}}`, expression]);
  return graph({ title, description, unit, width: 8, series: Object.fromEntries(named) });
}

function now(title: string, description: string, unit: string, expression: string): ReturnType<typeof stat> {
  return stat({ title, description, unit, series: { '{{cluster}}': expression } });
}

function rpcs(label: string, prefix: string): ReturnType<typeof graph>[] {
  const [legend, by] = [`{{${label}}} {{cluster}}`, `cluster, ${label}`];
  return [
    graph({
      title: `RPCs per minute by ${label}`,
      description: 'The ten most frequent at each moment.',
      unit: units.Short,
      series: { [legend]: `topk(10, ${perMinute(`${prefix}rpcs_total`, by)})` },
    }),
    graph({
      title: `RPC time by ${label}`,
      description: "The ten that take most of slurmctld's time. 100% is one thread that is always busy or waiting.",
      unit: units.PercentUnit,
      series: { [legend]: `topk(10, ${rate(`${prefix}rpc_seconds_total`, by)})` },
    }),
  ];
}

export function schedulerDashboard(): Dashboard {
  return dashboard({
    uid: 'slurm-scheduler',
    title: 'Slurm / Scheduler',
    description: 'Whether slurmctld keeps up, and who keeps it busy.',
    from: 'now-6h',
    variables: [],
    panels: [
      now(
        'Last cycle',
        "The main scheduler's. Commands wait while it runs.",
        units.Seconds,
        level('last_cycle_seconds'),
      ),
      now(
        'Since the last backfill',
        'Backfill does not run while nothing is pending.',
        units.Seconds,
        `time() - ${level('backfill_last_cycle_timestamp_seconds')}`,
      ),
      now('Waiting for slurmdbd', 'Messages. They pile up while it is down.', units.Short, level('dbd_queue_length')),
      now('Server threads', 'Requests that slurmctld is serving.', units.Short, level('threads')),
      third('Main cycle', 'The mean is since midnight.', units.Seconds, {
        Last: level('last_cycle_seconds'),
        Mean: level('mean_cycle_seconds'),
      }),
      third('Backfill cycle', 'The mean is since midnight.', units.Seconds, {
        Last: level('backfill_last_cycle_seconds'),
        Mean: level('backfill_mean_cycle_seconds'),
      }),
      third(
        'Backfill depth',
        'Where it looks at fewer jobs than are queued, the rest cannot start early.',
        units.Short,
        {
          'Looked at': level('backfill_last_depth'),
          Queued: level('backfill_queue_length'),
        },
      ),
      third('Cycles per minute', 'How often each scheduler runs.', units.Short, {
        Main: perMinute('cycles_total'),
        Backfill: perMinute('backfill_cycles_total'),
      }),
      third('Jobs per minute', 'As sdiag counts them. Backfilled jobs are among the started ones.', units.Short, {
        Submitted: perMinute('jobs_submitted_total'),
        Started: perMinute('jobs_started_total'),
        Backfilled: perMinute('backfilled_jobs_total'),
        Completed: perMinute('jobs_completed_total'),
        Failed: perMinute('jobs_failed_total'),
      }),
      third('Queues and threads', 'Messages that wait to be sent, and requests that are being served.', units.Short, {
        'For slurmdbd': level('dbd_queue_length'),
        'For nodes and clients': level('agent_queue_length'),
        'Server threads': level('threads'),
      }),
      ...rpcs('type', ''),
      ...rpcs('user', 'user_'),
    ],
  });
}
