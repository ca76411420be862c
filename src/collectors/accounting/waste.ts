import type { FinishedJob } from '../../model/finished-job.js';
import { OTHER } from '../../model/job.js';
import type { Snapshot } from '../../model/snapshot.js';
import { type Hold, RESOURCES, type WasteTotal, wasteOf } from '../../model/waste.js';
import type { Metric, Table } from '../../prometheus/table.js';
import { getOrCreate } from '../../util/collections.js';
import { forEachPaced } from '../../util/pace.js';

/** A sample of GPU use speaks for no longer than this. */
const LONGEST_STRETCH = 600;
/** Where associations are not enforced, one user could make up enough accounts to crowd out the others. */
const MOST_ACCOUNTS_PER_USER = 50;

interface Total extends WasteTotal {
  readonly sums: Map<string, number>;
  /** A counter is first shown as 0, so that `increase()` sees its first job. */
  readonly shown: Set<string>;
}

/** Counts what each user and account was given and did not use, since the daemon started. */
export class WasteCounter {
  readonly #cap: number;
  readonly #totals = new Map<string, Total>();
  readonly #omitted = new Set<string>();
  readonly #accountsOf = new Map<string, number>();
  #watchedAt: number | undefined;

  constructor(cap: number) {
    this.#cap = cap;
  }

  /** Pairs of user and account that count as `OTHER`, up to ten times the cap. */
  get omitted(): number {
    return this.#omitted.size;
  }

  add(job: FinishedJob, isResumable: boolean): void {
    if (!job.elapsed) return;
    const { allocated, unused, lostTo } = wasteOf(job, isResumable);
    this.#add(job, 'allocated', allocated);
    this.#add(job, 'unused', unused);
    if (lostTo) this.#add(job, lostTo, allocated);
  }

  /** Unused GPUs are counted while their jobs run, from live samples. `now` is steady time. */
  async watch({ jobs, usage }: Snapshot, now: number): Promise<void> {
    const seconds = Math.min(now - (this.#watchedAt ?? now), LONGEST_STRETCH);
    this.#watchedAt = now;
    await forEachPaced(jobs?.isCurrent && usage ? jobs.list : [], (job) => {
      const sample = job.gpus && job.phase === 'running' ? usage?.samples.get(job.attempt) : undefined;
      if (sample?.gpuUtilization === undefined || now - sample.sampledAt > LONGEST_STRETCH) return;
      this.#add(job, 'unused', {
        gpu: (job.gpus ?? 0) * Math.max(1 - sample.gpuUtilization, 0) * Math.min(seconds, job.elapsed ?? 0),
      });
    });
  }

  show(): WasteTotal[] {
    return Array.from(this.#totals.values(), ({ user, account, sums, shown }) => {
      const visible = new Map(Array.from(sums, ([key, sum]) => [key, shown.has(key) ? Math.round(sum) : 0]));
      for (const key of sums.keys()) shown.add(key);
      return { user, account, sums: visible };
    });
  }

  #admits(user: string): boolean {
    const accounts = this.#accountsOf.get(user) ?? 0;
    if (this.#totals.size >= this.#cap || accounts >= MOST_ACCOUNTS_PER_USER) return false;
    this.#accountsOf.set(user, accounts + 1);
    return true;
  }

  #add(job: Pick<FinishedJob, 'user' | 'account'>, part: string, hold: Partial<Hold>): void {
    const key = `${job.user}\0${job.account}`;
    const hasRoom = this.#totals.has(key) || this.#admits(job.user);
    if (!hasRoom && this.#omitted.size < 10 * this.#cap) this.#omitted.add(key);
    const { user, account } = hasRoom ? job : { user: OTHER, account: OTHER };
    const { sums } = getOrCreate(
      this.#totals,
      hasRoom ? key : OTHER,
      (): Total => ({ user, account, sums: new Map(), shown: new Set() }),
    );
    for (const resource of RESOURCES) {
      const amount = hold[resource];
      // Most users have no GPUs, and need no series for them.
      if (amount === undefined || (resource === 'gpu' && amount === 0 && part !== 'unused')) continue;
      sums.set(`${part} ${resource}`, (sums.get(`${part} ${resource}`) ?? 0) + amount);
    }
  }
}

const UNITS = { cpu: 'cpu_seconds', gpu: 'gpu_seconds', memory: 'memory_byte_seconds' } as const;

const PARTS = {
  allocated: {
    cpu: 'CPU time that was allocated to jobs. Each counts as it ends.',
    gpu: 'The same for GPUs.',
    memory: 'The same for memory.',
  },
  unused: {
    cpu: 'The part of that CPU time that was not used, where Slurm measured it.',
    gpu: 'GPU time that was not used, counted while jobs run, where their use is sampled.',
    memory: "Memory above a job's peak, for jobs of a minute or more that were sampled.",
  },
  timeout: {
    cpu: 'All the CPU time of jobs that timed out and were not resumable.',
    gpu: 'The same for GPUs.',
    memory: 'The same for memory.',
  },
  out_of_memory: {
    cpu: 'All the CPU time of jobs that were killed for memory.',
    gpu: 'The same for GPUs.',
    memory: 'The same for memory.',
  },
} as const;

export const WASTE_TABLE: Table<WasteTotal> = {
  labels: { user: ({ user }) => user, account: ({ account }) => account },
  metrics: Object.entries(PARTS).flatMap(([part, helps]) =>
    RESOURCES.map((resource): Metric<WasteTotal> => {
      const key = `${part} ${resource}`;
      return {
        name: `slurm_waste_${part}_${UNITS[resource]}_total`,
        help: helps[resource],
        type: 'counter',
        value: ({ sums }) => sums.get(key),
      };
    }),
  ),
};

export const OMITTED_WASTE_TABLE: Table<number> = {
  labels: {},
  metrics: [
    {
      name: 'slurm_waste_omitted_associations',
      help: 'Pairs of user and account that count as (other) because of --waste.max-associations.',
      value: (omitted) => omitted,
    },
  ],
};
