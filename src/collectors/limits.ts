import { count, MANY } from '../config/setting.js';
import type { Limit, Limits } from '../model/cluster.js';
import type { Table } from '../prometheus/table.js';
import { tableOf } from '../prometheus/writer.js';
import { clusterCollector } from '../runtime/cluster-collector.js';
import { defineCollector } from '../runtime/collector.js';
import { highest } from '../util/collections.js';
import { plural } from '../util/format.js';
import { flatMapPaced } from '../util/pace.js';

interface Data extends Limits {
  readonly shown: readonly Limit[];
  readonly omitted: number;
}

const LIMIT_TABLE: Table<Limit> = {
  labels: {
    qos: ({ qos }) => qos,
    account: ({ account }) => account,
    user: ({ user }) => user,
    partition: ({ partition }) => partition,
    limit: ({ name }) => name,
    resource: ({ resource }) => resource,
  },
  metrics: [
    {
      name: 'slurm_limit_max',
      help: "A limit that is set: a QOS's, or with an empty qos, an association's. limit is Slurm's name, such as GrpTRES. Memory is in bytes and time in seconds, also where that name says Mins.",
      value: ({ max }) => max,
    },
    {
      name: 'slurm_limit_used',
      help: 'How much of it is in use. Absent for a limit on each job.',
      value: ({ used }) => used,
    },
  ],
};

const OMITTED_TABLE: Table<Data> = {
  labels: {},
  metrics: [
    {
      name: 'slurm_limit_omitted_limits',
      help: 'Limits without series because of --limits.max-limits.',
      value: ({ omitted }) => omitted,
    },
  ],
};

/** Limits that are shared come first, and then those that are nearest to being reached. */
function rankOf({ user, max, used = 0 }: Limit): number {
  return (user === '' ? 2 : 0) + Math.min(used / (max || 1), 1);
}

export const limits = defineCollector({
  name: 'limits',
  schedule: {
    help: 'Read the limits of QOS and associations from scontrol',
    interval: '2m',
    demoInterval: '30s',
    maxAge: '10m',
    isForAllUsers: true,
  },
  settings: {
    'limits.max-limits': count(2000, 0, MANY, "Limits that get series: shared ones first, then users' fullest"),
  },
  describesJobs: true,
  create: (deps) =>
    clusterCollector(deps, ['usage', 'users', 'accounts'], async (signal): Promise<Data> => {
      const all = await deps.slurm.limits(signal);
      const listed = await flatMapPaced(all.byHolder.values(), (some) => some);
      const shown = highest(listed, deps.config['limits.max-limits'], rankOf);
      return { ...all, shown, omitted: listed.length - shown.length };
    }),
  tables: [
    tableOf('Limits', LIMIT_TABLE, ({ shown }: Data) => shown),
    tableOf('Limits', OMITTED_TABLE, (data: Data) => [data]),
  ],
  check: (data) => [
    {
      level: 'ok',
      text: `QOS and associations have ${plural((data?.shown.length ?? 0) + (data?.omitted ?? 0), 'limit')}`,
    },
  ],
});
