/** At most this share of a cycle goes to extra turns, so that the sweep over all jobs keeps moving. */
const EXTRA_SHARE = 0.25;

export interface Turn {
  /** Rises each time a job is asked about. A new job joins the back of the line. */
  readonly ticket: number;
  readonly isNearLimit: boolean;
}

export interface Plan<T> {
  readonly chosen: readonly T[];
  /** Cycles until every job has had a turn. */
  readonly cyclesPerSweep: number;
}

/** Chooses one cycle's jobs: those that have waited longest, and extra turns for those near their memory request. */
export function planCycle<T extends Turn>(jobs: readonly T[], budget: number): Plan<T> {
  const line = jobs.toSorted((a, b) => a.ticket - b.ticket);
  if (line.length <= budget) return { chosen: line, cyclesPerSweep: 1 };
  const extra = new Set(line.filter((job) => job.isNearLimit).slice(0, Math.floor(budget * EXTRA_SHARE)));
  const regular = budget - extra.size;
  return {
    chosen: [...extra, ...line.filter((job) => !extra.has(job)).slice(0, regular)],
    cyclesPerSweep: Math.ceil((line.length - extra.size) / regular),
  };
}
