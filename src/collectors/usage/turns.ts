import { forEachPaced, groupPaced } from '../../util/pace.js';

/** Each of the two kinds of extra turn gets at most this share of a cycle, so that the sweep over all jobs keeps moving. */
const EXTRA_SHARE = 0.25;

export interface Turn {
  readonly job: { readonly uid: number };
  /** Rises each time a job is asked about. A new job joins the back of the line. */
  readonly ticket: number;
  readonly isNearLimit: boolean;
  /** It has just started, or its memory is growing fast. */
  readonly isChanging: boolean;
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
async function paceOf(jobs: readonly Turn[], budget: number): Promise<Pace> {
  const users = [...(await groupPaced(jobs, ({ job }) => job.uid))].sort(
    ([a, ofA], [b, ofB]) => ofA.length - ofB.length || a - b,
  );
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

/** The `count` items with the highest score, in order. Only those are sorted as objects, which is what takes time. */
async function highest<T>(items: readonly T[], count: number, scoreOf: (item: T) => number): Promise<T[]> {
  const scores = new Float64Array(items.length);
  await forEachPaced(items.entries(), ([index, item]) => {
    scores[index] = scoreOf(item);
  });
  const lowest = scores.toSorted().at(-Math.max(count, 1)) ?? Number.NEGATIVE_INFINITY;
  const best = items.filter((_, index) => (scores[index] ?? 0) >= lowest);
  return best.sort((a, b) => scoreOf(b) - scoreOf(a)).slice(0, count);
}

/** Chooses one cycle's jobs: those that have waited longest, and extra turns for those that matter most. */
export async function planCycle<T extends Turn>(jobs: readonly T[], budget: number): Promise<Plan<T>> {
  if (jobs.length <= budget) return { chosen: jobs.toSorted((a, b) => a.ticket - b.ticket), cyclesPerSweep: 1 };
  const { ofUser, turnsPerSweep } = await paceOf(jobs, budget);
  const next = jobs.reduce((last, { ticket }) => Math.max(last, ticket), 0) + 1;
  const waited = (turn: T): number => (next - turn.ticket) * (ofUser.get(turn.job.uid) ?? 1);
  const nearLimit = jobs.filter((job) => job.isNearLimit);
  const changing = jobs.filter((job) => job.isChanging && !job.isNearLimit);
  const share = Math.floor(budget * EXTRA_SHARE);
  const extra = new Set([...(await highest(nearLimit, share, waited)), ...(await highest(changing, share, waited))]);
  const regular = budget - extra.size;
  return {
    chosen: [
      ...extra,
      ...(await highest(
        jobs.filter((job) => !extra.has(job)),
        regular,
        waited,
      )),
    ],
    cyclesPerSweep: Math.ceil((turnsPerSweep - extra.size) / regular),
  };
}
