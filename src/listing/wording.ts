import { formatBytes, formatDuration, plural } from '../util/format.js';
import type { JobRecord } from './listing.js';

// The terminal and the page say the same things. What is not known is empty.

const STILL_SECONDS = 3600;

export function nameOf({ alias, name }: JobRecord): string {
  return alias ?? name;
}

export function timeText(seconds: number | null): string {
  return seconds === null ? '' : formatDuration(seconds);
}

/** Rounded down, so that 100% means finished. */
export function percentText(ratio: number | null): string {
  return ratio === null ? '' : `${(Math.floor(ratio * 1000 + 1e-9) / 10).toFixed(1)}%`;
}

export function isWaiting(job: JobRecord): boolean {
  return job.elapsed_seconds === null && job.start_timestamp_seconds === null;
}

export function passesLimit(job: JobRecord): boolean {
  return (job.projected_overrun_seconds ?? 0) > 0;
}

/** Also a job that was still already when it was first seen. Its pace is not known, so it does not count as at risk. */
export function looksStalled(job: JobRecord): boolean {
  const isUnjudged = job.progress_interval_seconds === null && job.progress_ratio !== 1 && job.state === 'running';
  return job.risks.includes('stalled') || (isUnjudged && (job.progress_stalled_seconds ?? 0) > STILL_SECONDS);
}

export function etaText({ estimated_remaining_seconds: remaining, progress_source: source }: JobRecord): string {
  return remaining === null ? '' : `${source === 'log' ? '≥' : ''}${formatDuration(remaining)}`;
}

/** `12/16 GiB`, or `-/16 GiB` without a sample. */
export function memoryText({ memory_used_bytes: used, memory_requested_bytes: requested }: JobRecord): string {
  const [usedText, requestedText] = [used, requested].map((bytes) => (bytes === null ? undefined : formatBytes(bytes)));
  if (requestedText === undefined) return usedText ?? '';
  return `${usedText?.replace(requestedText.slice(requestedText.indexOf(' ')), '') ?? '-'}/${requestedText}`;
}

function timeNote(job: JobRecord): string | undefined {
  const left = (job.time_limit_seconds ?? 0) - (job.elapsed_seconds ?? 0);
  if (passesLimit(job)) {
    const more = `needs ${timeText(job.projected_overrun_seconds)} more than its limit`;
    return job.resumable ? 'resumable; needs another run' : more;
  }
  if (!job.risks.includes('time')) return undefined;
  return left > 0 ? `${formatDuration(left)} left of its limit` : 'past its limit';
}

/** What a reader should know of the job, the most urgent first. */
export function notesOf(job: JobRecord): string[] {
  return [
    timeNote(job),
    job.risks.includes('memory') && 'memory nearly full',
    looksStalled(job) && `no progress for ${timeText(job.progress_stalled_seconds)}`,
    job.pending_tasks !== null && plural(job.pending_tasks, 'task'),
    job.reason,
    job.progress_problem,
  ].filter((note) => typeof note === 'string');
}

function rank(job: JobRecord): number {
  if (job.risks.length > 0) return -job.risks.length;
  if (passesLimit(job) || looksStalled(job)) return 0;
  return isWaiting(job) ? 2 : 1;
}

/** Then those that have started, and then in the order of submission. */
export function atRiskFirst(a: JobRecord, b: JobRecord): number {
  return rank(a) - rank(b) || a.raw_id - b.raw_id;
}

export interface Counts {
  readonly started: number;
  /** Each array task counts. */
  readonly pending: number;
  readonly atRisk: number;
}

export function countsOf(jobs: readonly JobRecord[]): Counts {
  const waiting = jobs.filter(isWaiting);
  return {
    started: jobs.length - waiting.length,
    pending: waiting.reduce((sum, job) => sum + (job.pending_tasks ?? 1), 0),
    atRisk: jobs.filter(({ risks }) => risks.length > 0).length,
  };
}
