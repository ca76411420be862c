import { count } from '../../config/setting.js';
import type { Diagnostics } from '../../model/cluster.js';
import { clusterCollector } from '../../runtime/cluster-collector.js';
import { defineCollector } from '../../runtime/collector.js';
import { DailyCounts } from './daily-counts.js';
import { DAILY, SCHEDULER_TABLES } from './tables.js';

export const scheduler = defineCollector({
  name: 'scheduler',
  schedule: {
    help: "Read the scheduler's statistics from sdiag",
    interval: '60s',
    demoInterval: '10s',
    maxAge: '5m',
    isForAllUsers: true,
  },
  settings: {
    'scheduler.max-users': count(
      20,
      0,
      10_000,
      'The users with the most RPCs get series of their own, so many of them',
    ),
  },
  create: (deps) => {
    const counts = new DailyCounts(DAILY);
    return clusterCollector(deps, [], async (signal): Promise<Diagnostics & { omittedUsers: number }> => {
      const diagnostics = await deps.slurm.diagnostics(signal);
      const rpcsByUser = diagnostics.rpcsByUser.toSorted((a, b) => b.count - a.count);
      const omittedUsers = rpcsByUser.splice(deps.config['scheduler.max-users']).length;
      return { ...diagnostics, figures: counts.carriedOver(diagnostics), rpcsByUser, omittedUsers };
    });
  },
  tables: SCHEDULER_TABLES,
  check: (data) => [
    {
      level: 'ok',
      text: `sdiag answers; ${data?.figures.get('top DBD Agent queue size') ?? 'no'} messages wait for slurmdbd`,
    },
  ],
});
