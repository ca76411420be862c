import { observe, startingFrom } from '../../forecast/eta/estimator.js';
import { fromFirstAdvance, fromFirstValue } from '../../forecast/eta/first-advance.js';
import { passMilestones } from '../../forecast/eta/shape.js';
import type { Job } from '../../model/job.js';
import type { Reading, Timeline } from '../../model/progress.js';

/** When a read took place, relative to the squeue poll that listed the job. */
export interface Moment {
  /** Unix time of the poll. */
  readonly polled: number;
  /** Seconds from the poll to the read. */
  readonly delay: number;
  /** Steady time of the read. */
  readonly now: number;
}

/** Slurm gives whole seconds, and takes a moment to answer. A smaller shift than this is not a suspension. */
const JITTER = 3;
/** NFS can hide a write for this long. A file time further back than that comes from a clock that is wrong. */
const ATTRIBUTE_CACHE = 60;

export function runningTimeAt(job: Job, { delay }: Moment, skew = 0): number | undefined {
  return job.elapsed === undefined ? undefined : job.elapsed - skew + (job.phase === 'running' ? delay : 0);
}

/** Release 0.1.0 stored a log's series under a name that cannot be worked out any more. */
const FORMER_LOG_SERIES = /^log:\d+$/;

function continues(last: Timeline, series: string, { fraction }: Reading): boolean {
  if (last.series === series) return true;
  return series.startsWith('log:') && FORMER_LOG_SERIES.test(last.series) && fraction >= last.fraction;
}

/**
 * Adds a reading, timed by when it was written rather than when it was read.
 * `isFirstValue` says that the job was seen to report nothing until now, and does not resume.
 */
export function extend(
  last: Timeline | undefined,
  source: string,
  reading: Reading,
  job: Job,
  moment: Moment,
  isFirstValue = false,
): Timeline | undefined {
  const series = `${source}:${reading.series ?? ''}`;
  const before = last && continues(last, series, reading) ? last : undefined;
  const skew = before?.skew;
  const running = runningTimeAt(job, moment, skew);
  if (running === undefined || job.elapsed === undefined) return last;
  const elapsed = job.elapsed - (skew ?? 0);
  const readAt = Math.max(running, before?.readAt ?? 0);
  const measured = moment.polled - elapsed;
  const origin =
    [before?.origin, job.startTime].find((known) => known && Math.abs(known - measured) <= JITTER) ?? measured;
  const { fraction, baseline } = reading;
  if (before?.fraction === fraction) return { ...before, readAt, origin };

  const isFuture = (reading.writtenAt ?? 0) > moment.polled + moment.delay + JITTER;
  const writtenAt = isFuture ? undefined : reading.writtenAt;
  // A comment is as new as the poll that brought it.
  let at = source === 'comment' ? elapsed : readAt;
  // At first sight the write may lie before a suspension. Counting from the real start errs towards "recent".
  if (writtenAt !== undefined) at = Math.min(writtenAt - (before ? origin : (job.startTime ?? origin)), readAt + 1);
  if (before && at < before.readAt - (origin === before.origin ? ATTRIBUTE_CACHE : JITTER)) at = readAt;
  at = Math.max(at, before?.advancedAt ?? 0);

  let history = before?.isUntimed ? undefined : before?.history;
  if (!before && baseline !== undefined && baseline <= fraction) history = startingFrom(baseline);
  // Written before this attempt, as a resumed training's list of epochs is: that is where it started from.
  if (!before && at === 0 && writtenAt !== undefined) history = startingFrom(fraction);
  // A comment that was not there at the last poll is as good as timed.
  const isTimed = writtenAt !== undefined || (isFirstValue && source === 'comment');
  const isUntimed = !before && !isTimed && history === undefined;
  const earlier = history;
  history = observe(earlier, at, fraction);
  if (earlier) history = fromFirstAdvance(earlier, history, job.timeLimit);
  else if (before ? before.fraction === 0 : isFirstValue && !isUntimed)
    history = fromFirstValue(history, job.timeLimit);
  return {
    series: before?.series === series ? before.series : series,
    history,
    fraction,
    advancedAt: at,
    readAt,
    origin,
    isUntimed,
    skew,
    milestones: passMilestones(before?.milestones, earlier, history),
  };
}
