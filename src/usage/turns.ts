import { groupBy } from '../util/collections.js';

/** At most this share of a cycle goes to extra turns, so that the sweep over all jobs keeps moving. */
const EXTRA_SHARE = 0.25;

export interface Turn {
  readonly job: { readonly uid: number };
  /** Rises each time a job is asked about. A new job joins the back of the line. */
  readonly ticket: number;
  readonly isNearLimit: boolean;
}

export interface Plan<T> {
  readonly chosen: readonly T[];
  /** Cycles until every job has had a turn. */
  readonly cyclesPerSweep: number;
}

interface Pace {
  /** By user: how much their jobs' waiting counts, from 0 to 1. */
  readonly ofUser: ReadonlyMap<number, number>;
  /** Turns until the slowest user's jobs have each had one. */
  readonly turnsPerSweep: number;
}

/** A user weighs no more than all smaller users together, or one cycle, so that a flood of jobs slows mostly itself. */
function paceOf(jobs: readonly Turn[], budget: number): Pace {
  const users = [...groupBy(jobs, ({ job }) => job.uid)].sort(([a, ofA], [b, ofB]) => ofA.length - ofB.length || a - b);
  const ofUser = new Map<number, number>();
  let [total, slowest] = [0, 1];
  for (const [uid, { length }] of users) {
    const weight = Math.min(length, Math.max(total, budget));
    ofUser.set(uid, weight / length);
    total += weight;
    slowest = Math.min(slowest, weight / length);
  }
  return { ofUser, turnsPerSweep: Math.round(total / slowest) };
}

/** Chooses one cycle's jobs: those that have waited longest, and extra turns for those near their memory request. */
export function planCycle<T extends Turn>(jobs: readonly T[], budget: number): Plan<T> {
  if (jobs.length <= budget) return { chosen: jobs.toSorted((a, b) => a.ticket - b.ticket), cyclesPerSweep: 1 };
  const { ofUser, turnsPerSweep } = paceOf(jobs, budget);
  const next = jobs.reduce((highest, { ticket }) => Math.max(highest, ticket), 0) + 1;
  const line = jobs
    .map((turn) => ({ turn, waited: (next - turn.ticket) * (ofUser.get(turn.job.uid) ?? 1) }))
    .sort((a, b) => b.waited - a.waited)
    .map(({ turn }) => turn);
  const extra = new Set(line.filter((job) => job.isNearLimit).slice(0, Math.floor(budget * EXTRA_SHARE)));
  const regular = budget - extra.size;
  return {
    chosen: [...extra, ...line.filter((job) => !extra.has(job)).slice(0, regular)],
    cyclesPerSweep: Math.ceil((turnsPerSweep - extra.size) / regular),
  };
}
