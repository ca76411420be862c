import type { AttemptKey, Job } from '../model/job.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Risk } from '../model/verdict.js';
import { forEachPaced } from '../util/pace.js';
import { evidenceOf } from './evidence.js';
import { outlookOf } from './outlook.js';
import type { Situation } from './rules/rule.js';
import { NOTHING_FOUND, type Verdict, verdictOn } from './verdict.js';

export interface AssessedJob extends Situation, Verdict {}

export interface VerdictChange {
  readonly job: Job;
  readonly risk: Risk;
  /** `firing` also when the severity has changed; `ended` when the attempt has left the queue. */
  readonly status: 'firing' | 'resolved' | 'ended';
}

export interface Assessment {
  /** Undefined while there is no job list, which is not an empty queue. */
  readonly jobs: readonly AssessedJob[] | undefined;
  /** Against the assessment before. */
  readonly changes: readonly VerdictChange[];
  /** What the next assessment starts from. It outlasts an outage of Slurm. */
  readonly byAttempt: ReadonlyMap<AttemptKey, AssessedJob>;
}

const { risks: NO_RISKS, foundSince: NOT_FOUND } = NOTHING_FOUND;

function changesOf({ job, risks }: AssessedJob, before: readonly Risk[] = []): VerdictChange[] {
  const firing = risks.filter(
    (risk) => !before.some(({ kind, severity }) => kind === risk.kind && severity === risk.severity),
  );
  const resolved = before.filter((risk) => !risks.some(({ kind }) => kind === risk.kind));
  return [
    ...firing.map((risk) => ({ job, risk, status: 'firing' as const })),
    ...resolved.map((risk) => ({ job, risk, status: 'resolved' as const })),
  ];
}

/** Joins what the collectors know of each job, and judges it. `now` is steady time, and `hold` is --risk.hold. */
export async function assess(
  snapshot: Snapshot,
  previous: Assessment | undefined,
  now: number,
  hold: number,
): Promise<Assessment> {
  const before: Assessment['byAttempt'] = previous?.byAttempt ?? new Map();
  if (!snapshot.jobs) return { jobs: undefined, changes: [], byAttempt: before };
  const {
    site,
    jobs: { list, isCurrent },
  } = snapshot;
  const byAttempt = new Map<AttemptKey, AssessedJob>();
  const jobs: AssessedJob[] = [];
  const changes: VerdictChange[] = [];

  await forEachPaced(list, (job) => {
    const last = before.get(job.attempt);
    const evidence = evidenceOf(job, snapshot, now, last);
    const { progress, forecast, usage, experiment, resumable } = evidence;
    const outlook = outlookOf(evidence, last?.outlook, now);
    // Written out, because spreading or adding keys takes several times as long.
    const assessed = { job, progress, forecast, usage, experiment, resumable, outlook, risks: NO_RISKS, foundSince: NOT_FOUND };
    Object.assign(assessed, verdictOn(assessed, { site, last, now, hold, isCurrent }));
    byAttempt.set(job.attempt, assessed);
    jobs.push(assessed);
    if (assessed.risks !== last?.risks) changes.push(...changesOf(assessed, last?.risks));
  });
  await forEachPaced(before.values(), ({ job, risks }) => {
    for (const risk of risks) if (!byAttempt.has(job.attempt)) changes.push({ job, risk, status: 'ended' });
  });
  return { jobs, changes, byAttempt };
}
