import type { Diagnostics, RpcCount } from '../../model/cluster.js';
import type { Metric, Table } from '../../prometheus/table.js';
import { type TableOf, tableOf } from '../../prometheus/writer.js';

type Data = Diagnostics & { readonly omittedUsers: number };

/** A metric's name after `slurm_scheduler_`, its section and line in sdiag, and its help. */
type Line = readonly [name: string, key: string, help: string];

const GAUGES: readonly Line[] = [
  ['threads', 'top Server thread count', 'Threads with which slurmctld serves requests.'],
  ['agent_queue_length', 'top Agent queue size', 'Messages that wait to be sent to nodes and clients.'],
  ['agents', 'top Agent count', 'Agents that send them.'],
  ['agent_threads', 'top Agent thread count', "Those agents' threads."],
  ['dbd_queue_length', 'top DBD Agent queue size', 'Messages that wait for slurmdbd. It grows while that is down.'],
  ['last_cycle_seconds', 'main Last cycle', "Length of the main scheduler's last cycle."],
  ['max_cycle_seconds', 'main Max cycle', 'Its longest since midnight.'],
  ['mean_cycle_seconds', 'main Mean cycle', 'Their mean since midnight.'],
  ['mean_depth', 'main Mean depth cycle', 'Jobs that it tried in a cycle, as a mean since midnight.'],
  ['queue_length', 'main Last queue length', 'Jobs in its queue at the last cycle.'],
  ['backfill_last_cycle_seconds', 'backfill Last cycle', "Length of the backfill scheduler's last cycle."],
  ['backfill_max_cycle_seconds', 'backfill Max cycle', 'Its longest since midnight.'],
  ['backfill_mean_cycle_seconds', 'backfill Mean cycle', 'Their mean since midnight.'],
  ['backfill_last_cycle_timestamp_seconds', 'backfill Last cycle when', 'When it last ran.'],
  ['backfill_last_depth', 'backfill Last depth cycle', 'Jobs that it looked at in its last cycle.'],
  ['backfill_mean_depth', 'backfill Depth Mean', 'The same, as a mean since midnight.'],
  ['backfill_queue_length', 'backfill Last queue length', 'Jobs in its queue at the last cycle.'],
];

const COUNTERS: readonly Line[] = [
  [
    'cycles_total',
    'main Total cycles',
    "The main scheduler's cycles. These counters go on when Slurm resets its own at midnight.",
  ],
  ['backfill_cycles_total', 'backfill Total cycles', "The backfill scheduler's cycles."],
  ['backfilled_jobs_total', 'backfill Total backfilled jobs (since last stats cycle start)', 'Jobs that it started.'],
  [
    'backfilled_components_total',
    'backfill Total backfilled heterogeneous job components',
    'Components of heterogeneous jobs that it started.',
  ],
  ...['submitted', 'started', 'completed', 'canceled', 'failed'].map(
    (event): Line => [`jobs_${event}_total`, `top Jobs ${event}`, `Jobs ${event}, as sdiag counts them.`],
  ),
];

export const DAILY: readonly string[] = COUNTERS.map(([, key]) => key);

function metricOf([name, key, help]: Line): Metric<Data> {
  const isMicroseconds = name.endsWith('cycle_seconds');
  return {
    name: `slurm_scheduler_${name}`,
    help,
    type: name.endsWith('_total') ? 'counter' : undefined,
    value: ({ figures }) => {
      const figure = figures.get(key);
      return figure !== undefined && isMicroseconds ? figure / 1e6 : figure;
    },
  };
}

const SCHEDULER_TABLE: Table<Data> = {
  labels: {},
  metrics: [
    ...[...GAUGES, ...COUNTERS].map(metricOf),
    {
      name: 'slurm_scheduler_omitted_users',
      help: 'Users without RPC series because of --scheduler.max-users.',
      value: ({ omittedUsers }) => omittedUsers,
    },
  ],
};

function rpcTable(prefix: string, label: string, whose: string): Table<RpcCount> {
  return {
    labels: { [label]: ({ name }: RpcCount) => name },
    metrics: [
      {
        name: `${prefix}rpcs_total`,
        help: `RPCs that slurmctld has served, ${whose}.`,
        type: 'counter',
        value: ({ count }) => count,
      },
      {
        name: `${prefix}rpc_seconds_total`,
        help: 'The time that they took.',
        type: 'counter',
        value: ({ seconds }) => seconds,
      },
    ],
  };
}

export const SCHEDULER_TABLES: readonly TableOf<Data>[] = [
  tableOf('Scheduler', SCHEDULER_TABLE, (data: Data) => [data]),
  tableOf('Scheduler', rpcTable('slurm_scheduler_', 'type', 'by type'), ({ rpcsByType }: Data) => rpcsByType),
  tableOf(
    'Scheduler',
    rpcTable('slurm_scheduler_user_', 'user', 'for the busiest users'),
    ({ rpcsByUser }: Data) => rpcsByUser,
  ),
];
