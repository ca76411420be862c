import { isPrivileged } from '../config/scope.js';
import { reportingLine } from '../listing/explain.js';
import { OUTCOMES } from '../model/outcomes.js';
import type { MemoryAccounting } from '../model/site.js';
import type { CollectorContext, CollectorName } from '../runtime/collector.js';
import type { CollectorStatus } from '../runtime/runner.js';
import { groupBy } from '../util/collections.js';
import { formatDuration, plural } from '../util/format.js';
import { bytesToText } from '../util/text.js';

export interface Verdict {
  readonly level: 'ok' | 'off' | 'warn' | 'FAIL';
  readonly text: string;
  readonly fix?: string;
}

type Context = Pick<CollectorContext, 'config' | 'caller' | 'store'>;

const LONGEST_USEFUL_SWEEP = 15 * 60;

const FIXES: readonly (readonly [RegExp, string])[] = [
  [/^MongoDB store/, "see whether MongoDB is up, and check the store's uri and login in --experiments.stores"],
  [/not on PATH/, "add Slurm's bin directory to PATH"],
  [/Unable to contact slurm controller|connect failure/i, 'see whether slurmctld is up: scontrol ping'],
  [/Problem talking to the database|slurmdbd/, 'see whether slurmdbd is up: sacctmgr show cluster'],
  [/--slurm\.user/, 'use names that `id NAME` knows on this host'],
  [/munge|authentication/i, "start munged on this host, with the cluster's key"],
  [/slurm\.conf|configuration source/i, 'set SLURM_CONF to a slurm.conf that this user can read'],
  [
    /did not finish within/,
    'see whether slurmctld is up (scontrol ping) and SLURM_CONF is right; if it is only slow, raise --slurm.timeout',
  ],
  [/Invalid user id/, "run as the jobs' owner, SlurmUser or root"],
  [/reader process/, 'make sure that this user may start processes, and that the installation is whole'],
];

const INFLATED: Partial<Record<MemoryAccounting, readonly [string, string]>> = {
  rss: ['pages that processes share count once for each', 'an admin can set JobAcctGatherParams=UsePss'],
  cgroup: ['they can include the page cache', 'an admin can set JobAcctGatherParams=no_file_cache, where Slurm has it'],
};

function diagnoseJobs({ store, caller }: Context): Verdict[] {
  const { queue, site } = store.snapshot;
  const count = (isPending: boolean): number =>
    (queue?.jobs ?? [])
      .filter(({ phase }) => (phase === 'pending') === isPending)
      .reduce((sum, job) => sum + (job.pendingTasks?.count ?? 1), 0);
  const verdicts: Verdict[] = [
    { level: 'ok', text: `squeue lists ${count(false)} started and ${count(true)} pending jobs` },
  ];
  if (site?.privateJobs && !isPrivileged(caller, site)) {
    verdicts.push({
      level: 'warn',
      text: "PrivateData hides other users' jobs",
      fix: 'to see them, run as SlurmUser or root',
    });
  }
  return verdicts;
}

function diagnoseProgress({ store, config }: Context): Verdict[] {
  const { queue, progress } = store.snapshot;
  const jobs = (queue?.jobs ?? []).flatMap((job) => {
    const known = progress?.jobs.get(job.attempt);
    return known && job.phase === 'running' ? [{ id: job.id, ...known }] : [];
  });
  if (jobs.length === 0) return [{ level: 'ok', text: 'no job is running, so there was nothing to read' }];
  const reporting = jobs.filter(({ fraction }) => fraction !== undefined).length;
  const text = `progress is known for ${reporting} of ${plural(jobs.length, 'running job')}`;
  const verdicts: Verdict[] = [
    reporting > 0
      ? { level: 'ok', text }
      : {
          level: 'warn',
          text,
          fix: `see that this host mounts the jobs' directories, or add this to a job script: ${reportingLine(config['progress.file'][0])}`,
        },
  ];
  for (const [outcome, alike] of groupBy(jobs, ({ problem }) => problem?.outcome)) {
    const [first] = alike;
    if (outcome === undefined || !first) continue;
    const place = bytesToText(first.problem?.path ?? 'its comment');
    verdicts.push({
      level: 'warn',
      text: `${plural(alike.length, 'job')}, such as ${first.id} (${place}): ${OUTCOMES[outcome]}`,
    });
  }
  return verdicts;
}

function diagnoseUsage({ store, config }: Context): Verdict[] {
  const { usage, site } = store.snapshot;
  if (!usage) return [];
  const { samples, visibleJobs, hiddenJobs, sweepSeconds } = usage;
  const verdicts: Verdict[] = [];
  const text = `sstat sampled ${samples.size} of ${plural(visibleJobs, 'running job')}`;
  if (visibleJobs === 0) verdicts.push({ level: 'ok', text: 'there was no running job to ask sstat about' });
  else if (samples.size > 0) verdicts.push({ level: 'ok', text });
  else verdicts.push({ level: 'warn', text, fix: 'see what `sstat -a -j JOBID` says; this host must reach the nodes' });
  if (hiddenJobs > 0) {
    const text = `${plural(hiddenJobs, 'job')} of other users will have no memory figures`;
    verdicts.push({ level: 'warn', text, fix: 'to get them, run as SlurmUser or root' });
  }
  if (sweepSeconds > LONGEST_USEFUL_SWEEP) {
    const budget = Math.ceil((visibleJobs * config['collector.usage.interval']) / LONGEST_USEFUL_SWEEP / 0.75);
    verdicts.push({
      level: 'warn',
      text: `a sweep over all jobs takes ${formatDuration(sweepSeconds)}, so memory figures can be that old`,
      fix: `raise --usage.max-jobs-per-cycle to ${budget} if slurmctld can bear it, shorten --collector.usage.interval, or watch fewer jobs`,
    });
  }
  const inflated = site && INFLATED[site.memoryAccounting];
  if (inflated)
    verdicts.push({ level: 'warn', text: `memory readings can be too high: ${inflated[0]}`, fix: inflated[1] });
  return verdicts;
}

function diagnoseAccounting({ store, config }: Context): Verdict[] {
  const { accounting } = store.snapshot;
  const since = `in the last ${formatDuration(config['accounting.retention'])}`;
  if (!accounting)
    return [{ level: 'ok', text: `sacct answers; the daemon takes several polls to read what ended ${since}` }];
  return [
    {
      level: 'ok',
      text: `sacct lists ${plural(accounting.jobs.length + accounting.omitted, 'job')} that ended ${since}`,
    },
  ];
}

const DIAGNOSE: Record<CollectorName, (context: Context) => Verdict[]> = {
  jobs: diagnoseJobs,
  progress: diagnoseProgress,
  usage: diagnoseUsage,
  accounting: diagnoseAccounting,
  experiments: ({ store }) => [
    { level: 'ok', text: `found records for ${plural(store.snapshot.experiments?.size ?? 0, 'job')}` },
  ],
};

/** What one run of a collector shows, in words. */
export function diagnose({ name, state, detail = '' }: CollectorStatus, context: Context): Verdict[] {
  if (state === 'ok') return DIAGNOSE[name](context);
  if (state === 'unsupported') return [{ level: 'off', text: detail }];
  if (state === 'waiting') return [{ level: 'off', text: 'not tried, because it needs the jobs collector' }];
  const fix =
    FIXES.find(([pattern]) => pattern.test(detail))?.[1] ??
    'run the command by hand as this user, and see what it says';
  return [{ level: 'FAIL', text: detail, fix }];
}
