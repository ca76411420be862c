import type { JobRecord } from '../../listing/listing.js';
import {
  etaText,
  hasRisk,
  isAtRisk,
  isWaiting,
  memoryText,
  nameOf,
  notesOf,
  passesLimit,
  percentText,
  timeText,
} from '../../listing/wording.js';
import { element } from '../dom.js';

type Content = (Node | string)[];

export interface Column {
  readonly key: string;
  readonly title: string;
  readonly cell: (job: JobRecord) => Content;
  /** What it sorts by. Null goes last, whatever the direction. */
  readonly value: (job: JobRecord) => string | number | null;
}

function share(part: number | null, whole: number | null): number | null {
  return part === null || !whole ? null : part / whole;
}

function line(className: string, text: string): HTMLElement {
  return element('div', { className, title: text }, text);
}

/** `projected` is drawn faintly behind the value. */
function gauge(
  label: string,
  text: string,
  value: number | null,
  tone: string | false,
  projected: number | null = null,
): Content {
  if (value === null) return [line('muted', text || '–')];
  const bar = element('div', {
    className: `bar ${tone || ''}`,
    role: 'progressbar',
    ariaLabel: label,
    ariaValueNow: String(Math.round(100 * Math.min(value, 1))),
  });
  bar.style.setProperty('--value', `${100 * Math.min(value, 1)}%`);
  bar.style.setProperty('--projected', `${100 * Math.min(projected ?? 0, 1)}%`);
  return [line('', text), bar];
}

function timeCell(job: JobRecord): Content {
  const { elapsed_seconds: elapsed, time_limit_seconds: limit, estimated_remaining_seconds: remaining } = job;
  if (elapsed === null) return [line('muted', limit === null ? '–' : `limit ${timeText(limit)}`)];
  const projected = remaining === null ? null : share(elapsed + remaining, limit);
  const text = limit === null ? timeText(elapsed) : `${timeText(elapsed)} of ${timeText(limit)}`;
  return gauge('Time used', text, share(elapsed, limit), hasRisk(job, 'time', 'warning') ? 'bad' : 'plain', projected);
}

function etaCell(job: JobRecord): Content {
  const { projected_overrun_seconds: overrun, expected_start_timestamp_seconds: start } = job;
  if (start !== null) {
    const when = new Date(start * 1000).toLocaleString([], { weekday: 'short', hour: 'numeric', minute: '2-digit' });
    return [line('muted', `starts ${when}`)];
  }
  if (passesLimit(job)) return [line('bad strong', etaText(job)), line('bad small', `${timeText(overrun)} over`)];
  if (hasRisk(job, 'stalled', 'warning')) return [line('warn strong', 'stalled')];
  if (job.estimated_remaining_seconds === null) {
    const basis = job.forecast_basis === null ? [] : [line('muted small', `by ${job.forecast_basis}`)];
    return [line('muted', etaText(job) || (isWaiting(job) ? '–' : 'unknown')), ...basis];
  }
  // A lower bound cannot promise time to spare.
  const hasSpare = overrun !== null && overrun <= 0 && job.progress_covers === 'job';
  return [line('strong', etaText(job)), ...(hasSpare ? [line('muted small', `${timeText(-overrun)} to spare`)] : [])];
}

function stateCell(job: JobRecord): Content {
  const tone = isAtRisk(job) ? 'bad' : job.verdict.length > 0 ? 'warn' : 'muted';
  const notes = notesOf(job).join('; ');
  const pill = element(
    'span',
    { className: `pill ${isWaiting(job) ? 'waiting' : job.state === 'running' ? 'running' : 'other'}` },
    job.state,
  );
  return notes ? [pill, line(`${tone} small`, notes)] : [pill];
}

export const COLUMNS: readonly Column[] = [
  {
    key: 'name',
    title: 'Job',
    value: nameOf,
    cell: (job) => [
      line('strong', nameOf(job)),
      line('muted small', [job.job_id, job.partition, job.nodelist].filter(Boolean).join(' · ')),
    ],
  },
  {
    key: 'user',
    title: 'User',
    value: (job) => job.user,
    cell: (job) => [line('', job.user), line('muted small', job.account)],
  },
  {
    key: 'project',
    title: 'Project',
    value: (job) => job.project,
    cell: (job) => (job.project ? [line('', job.project), line('muted small', job.git_issue_id ?? '')] : []),
  },
  { key: 'state', title: 'State', value: (job) => job.state, cell: stateCell },
  {
    key: 'progress',
    title: 'Progress',
    value: (job) => job.progress_ratio,
    cell: (job) =>
      gauge('Progress', percentText(job.progress_ratio), job.progress_ratio, hasRisk(job, 'stalled') && 'warn'),
  },
  { key: 'time', title: 'Time used', value: (job) => job.elapsed_seconds, cell: timeCell },
  { key: 'eta', title: 'ETA', value: (job) => job.estimated_remaining_seconds, cell: etaCell },
  {
    key: 'memory',
    title: 'Memory',
    value: (job) => job.memory_used_bytes,
    cell: (job) =>
      gauge(
        'Memory used',
        memoryText(job),
        share(job.memory_used_bytes, job.memory_requested_bytes),
        hasRisk(job, 'memory') ? 'bad' : 'plain',
      ),
  },
];
