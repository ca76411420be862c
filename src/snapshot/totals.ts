import type { Job } from '../slurm/job.js';
import { getOrCreate } from '../util/collections.js';
import { forEachPaced } from '../util/pace.js';

export interface QueueTotal {
  readonly state: string;
  readonly partition: string;
  readonly account: string;
  readonly user: string;
  jobs: number;
  gpus: number;
  /** Undefined while no job of the group has a known value. */
  cpus: number | undefined;
  memory: number | undefined;
}

export interface PendingTotal {
  readonly partition: string;
  readonly reason: string;
  jobs: number;
}

export interface Totals {
  readonly queue: readonly QueueTotal[];
  readonly pending: readonly PendingTotal[];
}

/** Each array task counts. A job that is pending in several partitions counts once, in the first. */
export async function totalsOf(jobs: readonly Job[]): Promise<Totals> {
  const queue = new Map<string, QueueTotal>();
  const pending = new Map<string, PendingTotal>();
  await forEachPaced(jobs, (job) => {
    const { state, account, user, reason } = job;
    const partition = job.partition.split(',', 1)[0] ?? '';
    const count = job.pendingTasks?.count ?? 1;
    const total = getOrCreate(queue, `${state}\0${partition}\0${account}\0${user}`, () => ({
      ...{ state, partition, account, user },
      ...{ jobs: 0, gpus: 0, cpus: undefined, memory: undefined },
    }));
    total.jobs += count;
    total.gpus += count * job.gpus;
    if (job.cpus !== undefined) total.cpus = (total.cpus ?? 0) + count * job.cpus;
    if (job.memory !== undefined) total.memory = (total.memory ?? 0) + count * job.memory;
    if (job.phase !== 'pending') return;
    getOrCreate(pending, `${partition}\0${reason}`, () => ({ partition, reason, jobs: 0 })).jobs += count;
  });
  return { queue: [...queue.values()], pending: [...pending.values()] };
}
