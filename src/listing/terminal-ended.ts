import { type Column, layOut } from '../util/columns.js';
import { formatBytes, formatMoment } from '../util/format.js';
import type { EndedRecord } from './listing.js';
import { timeText } from './wording.js';

const UNKNOWN = '-';

/** It follows "It". */
export function endingText({
  verdict: [death],
  elapsed_seconds: elapsed,
  end_timestamp_seconds: end,
}: EndedRecord): string {
  return (
    death?.message ??
    `${elapsed === null ? 'never started, and ended' : `ran for ${timeText(elapsed)}, until it ended`} on ${formatMoment(end)}`
  );
}

const bytesText = (bytes: number | null): string => (bytes === null ? UNKNOWN : formatBytes(bytes));

const COLUMNS: readonly Column<EndedRecord>[] = [
  { title: 'JOB', text: (job) => job.job_id },
  { title: 'NAME', text: (job) => job.name, minWidth: 10, maxWidth: 60, importance: 7 },
  { title: 'USER', text: (job) => job.user, importance: 1 },
  { title: 'STATE', text: (job) => job.state },
  { title: 'ENDED', text: (job) => formatMoment(job.end_timestamp_seconds), importance: 2 },
  { title: 'ELAPSED', align: 'right', text: (job) => timeText(job.elapsed_seconds) || UNKNOWN, importance: 6 },
  { title: 'LIMIT', align: 'right', text: (job) => timeText(job.time_limit_seconds) || UNKNOWN, importance: 5 },
  { title: 'PEAK', align: 'right', text: (job) => bytesText(job.memory_peak_bytes), importance: 4 },
  { title: 'MEMORY', align: 'right', text: (job) => bytesText(job.memory_requested_bytes), importance: 3 },
  { title: 'NEXT TIME', text: ({ verdict: [death] }) => death?.advice ?? death?.message ?? '', minWidth: 18 },
];

/** `jobs` are in the order to show. */
export function renderEnded(jobs: readonly EndedRecord[], scope: string, width: number): string[] {
  if (jobs.length === 0) return [`No ${scope} have ended lately.`];
  const layout = layOut(COLUMNS, jobs, width);
  return [layout.header, ...jobs.map(layout.line)];
}
