import { firstPartition, type Job, OTHER } from '../../model/job.js';
import { getOrCreate } from '../../util/collections.js';
import { forEachPaced } from '../../util/pace.js';

const MAX_ACCOUNTS_PER_USER = 100;

export interface QueueTotal {
  readonly state: string;
  readonly partition: string;
  readonly account: string;
  readonly user: string;
  jobs: number;
  /** Undefined once one job of the group has an unknown number. */
  gpus: number | undefined;
  /** Undefined while no job of the group has a known value. */
  cpus: number | undefined;
  memory: number | undefined;
}

export interface PendingTotal {
  readonly partition: string;
  readonly reason: string;
  jobs: number;
  /** The fewest that one of them asks for, among those that are known to ask for any. */
  minGpus?: number;
}

/** By user. The accounts of the oldest jobs come first, so that the same ones keep their series from poll to poll. */
async function shownAccounts(jobs: readonly Job[]): Promise<Map<string, Set<string>>> {
  const oldest = new Map<string, Map<string, number>>();
  await forEachPaced(jobs, ({ user, account, rawId }) => {
    const own = getOrCreate(oldest, user, () => new Map<string, number>());
    own.set(account, Math.min(own.get(account) ?? rawId, rawId));
  });
  const shown = new Map<string, Set<string>>();
  await forEachPaced(oldest, ([user, own]) => {
    const first = [...own].sort(([, a], [, b]) => a - b).slice(0, MAX_ACCOUNTS_PER_USER);
    shown.set(user, new Set(first.map(([account]) => account)));
  });
  return shown;
}

/** Each array task counts. A job that is pending in several partitions counts once, in the first. */
export async function queueTotals(jobs: readonly Job[]): Promise<QueueTotal[]> {
  const queue = new Map<string, QueueTotal>();
  const shown = await shownAccounts(jobs);
  await forEachPaced(jobs, (job) => {
    const { state, user } = job;
    const account = shown.get(user)?.has(job.account) ? job.account : OTHER;
    const partition = firstPartition(job);
    const count = job.pendingTasks?.count ?? 1;
    const total = getOrCreate(queue, `${state}\0${partition}\0${account}\0${user}`, () => ({
      state,
      partition,
      account,
      user,
      jobs: 0,
      gpus: 0,
      cpus: undefined,
      memory: undefined,
    }));
    total.jobs += count;
    total.gpus = total.gpus === undefined || job.gpus === undefined ? undefined : total.gpus + count * job.gpus;
    if (job.cpus !== undefined) total.cpus = (total.cpus ?? 0) + count * job.cpus;
    if (job.memory !== undefined) total.memory = (total.memory ?? 0) + count * job.memory;
  });
  return [...queue.values()];
}

export async function pendingTotals(jobs: readonly Job[]): Promise<PendingTotal[]> {
  const totals = new Map<string, PendingTotal>();
  await forEachPaced(jobs, (job) => {
    if (job.phase !== 'pending') return;
    const [partition, { reason, pendingTasks, gpus }] = [firstPartition(job), job];
    const total = getOrCreate(totals, `${partition}\0${reason}`, (): PendingTotal => ({ partition, reason, jobs: 0 }));
    total.jobs += pendingTasks?.count ?? 1;
    if (gpus) total.minGpus = Math.min(total.minGpus ?? gpus, gpus);
  });
  return [...totals.values()];
}
