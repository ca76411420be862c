import { holderKey, type Limit, type Limits, type Partition } from '../../model/cluster.js';
import { firstPartition, type Job } from '../../model/job.js';
import type { Obstacle } from '../../model/obstacle.js';
import { formatBytes, formatDuration, plural } from '../../util/format.js';

/** Slurm's reasons are made of these parts, as in `QOSMaxCpuPerUserLimit`, `AssocGrpGRES` and `MaxJobsPerAccount`. */
const REASON = /^(QOS|Assoc|(?=Max\w+PerAccount))(Grp|Max)(Cpu|CPU|Mem|Node|GRES|Billing|License|Jobs|Wall)(\w*)$/;
const RESOURCES: Readonly<Record<string, string>> = {
  cpu: 'cpu',
  mem: 'mem',
  node: 'node',
  gres: 'gres/',
  billing: 'billing',
  license: 'license/',
  jobs: 'jobs',
  wall: 'time',
};
const ENDINGS: Readonly<Record<string, string>> = { User: 'PU', Account: 'PA', Job: 'PJ', Node: 'PN' };
const DEEPEST_ACCOUNT = 50;

/** Whether a limit is the one that the reason speaks of. */
function matcherOf(reason: string): { isQos: boolean; isGroup: boolean; matches(limit: Limit): boolean } | undefined {
  const [, scope, group, what = '', rest = ''] = REASON.exec(reason) ?? [];
  if (group === undefined) return undefined;
  const measure =
    what === 'Jobs' || what === 'Wall'
      ? what
      : `TRES${/RunMin/.test(rest) ? 'RunMins' : /Minutes/.test(rest) ? 'Mins' : ''}`;
  const name = group + measure + (ENDINGS[/Per(User|Account|Job|Node)/.exec(rest)?.[1] ?? ''] ?? '');
  const resource = RESOURCES[what.toLowerCase()] ?? '';
  return {
    isQos: scope !== 'Assoc',
    isGroup: group === 'Grp',
    matches: (limit) => limit.name === name && limit.resource.startsWith(resource),
  };
}

function qosHolders({ qos, account, user }: Job, partition: Partition | undefined): Partial<Limit>[] {
  return [...new Set([partition?.qos ?? qos, qos])].flatMap((each) => [
    { qos: each },
    { qos: each, account },
    { qos: each, user },
  ]);
}

/**
 * A group's limit shows only on its own association, so all those above the job count. Any other is only a default for
 * those below, and the job's own association shows the one that holds.
 */
function associationHolders(job: Job, { parents, byHolder }: Limits, isGroup: boolean): Partial<Limit>[] {
  const { account, user } = job;
  const inPartition = { account, user, partition: firstPartition(job) };
  const holders: Partial<Limit>[] = [byHolder.has(holderKey(inPartition)) ? inPartition : { account, user }];
  if (!isGroup) return holders;
  for (let each: string | undefined = account; each && holders.length < DEEPEST_ACCOUNT; each = parents.get(each))
    holders.push({ account: each });
  return holders;
}

/** Unless the site enforces `safe`, any job starts while some of such a budget is left. */
function isBudget({ name }: Limit): boolean {
  return name === 'GrpTRESMins' || name === 'GrpWall';
}

/** What the job would take of a limit. Undefined where squeue does not tell. */
function demandOf(job: Job, { name, resource }: Limit): number | undefined {
  if (name.endsWith('PN')) return undefined;
  const amounts: Readonly<Record<string, number | undefined>> = {
    cpu: job.cpus,
    mem: job.memory,
    node: job.nodes,
    'gres/gpu': job.gpus,
    jobs: 1,
    time: job.timeLimit,
  };
  const amount = amounts[resource];
  if (!name.includes('Mins')) return amount;
  return amount === undefined || job.timeLimit === undefined ? undefined : amount * job.timeLimit;
}

const NOUNS: Readonly<Record<string, string>> = { cpu: 'CPU', node: 'node', 'gres/gpu': 'GPU', jobs: 'job' };

function amountText(amount: number, { name, resource }: Limit): string {
  if (resource === 'time') return formatDuration(amount);
  if (name.includes('Mins'))
    return `${Math.round(amount / (resource === 'mem' ? 3600 * 2 ** 30 : 3600))} ${resource === 'mem' ? 'GiB' : (NOUNS[resource] ?? resource)}-hours`;
  if (resource === 'mem') return formatBytes(amount);
  return NOUNS[resource] ? plural(amount, NOUNS[resource]) : `${amount} ${resource}`;
}

function holderText({ qos, account, user, name }: Limit): string {
  if (qos === '') return user === '' ? `account ${account}` : `${user} in account ${account}`;
  return name.endsWith('PU')
    ? `each user of QOS ${qos}`
    : name.endsWith('PA')
      ? `each account of QOS ${qos}`
      : `QOS ${qos}`;
}

/** The limit that Slurm's reason names, and how much of it is used. */
export function limitObstacle(job: Job, limits: Limits, partitions: readonly Partition[]): Obstacle | undefined {
  const matcher = matcherOf(job.reason);
  if (!matcher) return undefined;
  const partition = partitions.find(({ name }) => name === firstPartition(job));
  const holders = matcher.isQos ? qosHolders(job, partition) : associationHolders(job, limits, matcher.isGroup);
  const candidates = holders.flatMap((holder) => limits.byHolder.get(holderKey(holder))?.filter(matcher.matches) ?? []);
  const excessOf = (limit: Limit): number =>
    ((limit.used ?? 0) + (demandOf(job, limit) ?? 1)) / (limit.max || Number.MIN_VALUE);
  const isExceeded = (limit: Limit): boolean => !isBudget(limit) && (demandOf(job, limit) ?? 0) > limit.max;
  // Of two QOS only one counts, and another partition may have another. Every association above a job counts.
  const isSure = !job.partition.includes(',') && (!matcher.isQos || candidates.every(isExceeded));
  const exceeded = isSure ? candidates.find(isExceeded) : undefined;
  const limit = exceeded ?? candidates.sort((a, b) => excessOf(b) - excessOf(a))[0];
  if (!limit) return undefined;

  const [demand, most] = [
    demandOf(job, limit),
    `${holderText(limit)} may have ${amountText(limit.max, limit)} (${limit.name})`,
  ];
  if (exceeded)
    return { message: `it alone asks for ${amountText(demand ?? 0, limit)}, and ${most}`, isHopeless: true };
  const inUse = limit.used === undefined ? '' : `, with ${amountText(limit.used, limit)} in use`;
  const asks = demand === undefined || limit.resource === 'jobs' ? '' : `; it asks for ${amountText(demand, limit)}`;
  return { message: `waits for a limit: ${most}${inUse}${asks}` };
}
