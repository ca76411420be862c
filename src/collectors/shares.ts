import { count, MANY } from '../config/setting.js';
import type { Share } from '../model/cluster.js';
import type { Metric, Table } from '../prometheus/table.js';
import { tableOf } from '../prometheus/writer.js';
import { clusterCollector } from '../runtime/cluster-collector.js';
import { defineCollector } from '../runtime/collector.js';
import { highest } from '../util/collections.js';
import { plural } from '../util/format.js';

interface Shares {
  readonly shown: readonly Share[];
  readonly omitted: number;
}

function column(name: string, help: string, value: Metric<Share>['value']): Metric<Share> {
  return { name: `slurm_share_${name}`, help, value };
}

const SHARE_TABLE: Table<Share> = {
  labels: { account: ({ account }) => account, user: ({ user }) => user, partition: ({ partition }) => partition },
  metrics: [
    column(
      'raw_shares',
      "Its shares. Absent where it uses its parent's. user is empty for an account as a whole.",
      (share) => share.rawShares,
    ),
    column('shares_ratio', "Its normalised shares: sshare's NormShares.", (share) => share.normalShares),
    column('raw_usage', 'Its usage in billing-seconds. It decays, so it is no counter.', (share) => share.rawUsage),
    column('usage_ratio', "Its part of the cluster's usage: NormUsage.", (share) => share.normalUsage),
    column(
      'effective_usage_ratio',
      'Its usage as the priority counts it: EffectvUsage.',
      (share) => share.effectiveUsage,
    ),
    column(
      'fairshare_ratio',
      'Its fair-share factor, from 0 to 1. Under Fair Tree only users have one.',
      (share) => share.fairShare,
    ),
    column(
      'level_fairshare',
      'Shares ÷ usage among its siblings: LevelFS. Absent without usage.',
      (share) => share.levelFairShare,
    ),
  ],
};

const OMITTED_TABLE: Table<Shares> = {
  labels: {},
  metrics: [
    {
      name: 'slurm_share_omitted_associations',
      help: 'Associations without series because of --shares.max-associations.',
      value: ({ omitted }) => omitted,
    },
  ],
};

/** Accounts come first, and then the users with the most usage. */
function rankOf({ user, rawUsage = 0 }: Share): number {
  return user === '' ? 1 + rawUsage : -1 / (1 + rawUsage);
}

export const shares = defineCollector({
  name: 'shares',
  schedule: {
    help: 'Read fair share from sshare',
    interval: '5m',
    demoInterval: '30s',
    maxAge: '30m',
    isForAllUsers: true,
  },
  settings: {
    'shares.max-associations': count(
      2000,
      0,
      MANY,
      'Associations that get series: accounts first, then the users with the most usage',
    ),
  },
  create: (deps) =>
    clusterCollector(deps, ['usage'], async (signal): Promise<Shares> => {
      const all = await deps.slurm.shares(signal);
      const shown = highest(all, deps.config['shares.max-associations'], rankOf);
      return { shown, omitted: all.length - shown.length };
    }),
  tables: [
    tableOf('Fair share', SHARE_TABLE, ({ shown }: Shares) => shown),
    tableOf('Fair share', OMITTED_TABLE, (data: Shares) => [data]),
  ],
  check: (data) => [
    { level: 'ok', text: `sshare lists ${plural((data?.shown.length ?? 0) + (data?.omitted ?? 0), 'association')}` },
  ],
});
