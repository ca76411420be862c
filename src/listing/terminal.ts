import { styleText } from 'node:util';
import { type Column, cutToWidth, layOut, wrap } from '../util/columns.js';
import { plural } from '../util/format.js';
import { printable } from '../util/text.js';
import type { JobRecord, Listing } from './listing.js';
import {
  countsOf,
  etaText,
  hasRisk,
  memoryText,
  nameOf,
  notesOf,
  passesLimit,
  percentText,
  riskCountText,
  timeText,
} from './wording.js';

export interface Screen {
  /** Infinity in a pipe. */
  readonly width: number;
  readonly height: number;
  readonly hasColour: boolean;
}

type Style = 'red' | 'yellow' | 'bold' | 'dim';
type Paint = (style: Style | false, text: string) => string;

const UNKNOWN = '-';

/** The marks are words, so that they survive a pipe and a narrow terminal. */
function etaCell(job: JobRecord): string {
  if (passesLimit(job)) return `${etaText(job)} OVER`;
  if (hasRisk(job, 'stalled', 'warning')) return 'STALLED';
  return (etaText(job) || UNKNOWN) + (hasRisk(job, 'time', 'warning') ? ' !' : '');
}

function etaStyle(job: JobRecord): Style | false {
  if (passesLimit(job)) return 'red';
  return (hasRisk(job, 'time', 'warning') || hasRisk(job, 'stalled', 'warning')) && 'yellow';
}

function columnsFor(jobs: readonly JobRecord[], paint: Paint): Column<JobRecord>[] {
  const isFull = (job: JobRecord): boolean => hasRisk(job, 'memory');
  const columns: (Column<JobRecord> | false)[] = [
    { title: 'JOB', text: (job) => job.job_id },
    { title: 'NAME', text: nameOf, minWidth: 10, maxWidth: 60, importance: 8 },
    jobs.some(({ user }) => user !== jobs[0]?.user) && { title: 'USER', text: (job) => job.user, importance: 3 },
    jobs.some(({ project }) => project) && {
      title: 'PROJECT',
      text: (job) => job.project ?? UNKNOWN,
      maxWidth: 24,
      importance: 2,
    },
    { title: 'STATE', text: (job) => job.state, minWidth: 7, importance: 4 },
    {
      title: 'DONE',
      align: 'right',
      text: (job) => (job.progress_ratio === null ? UNKNOWN : `[${percentText(job.progress_ratio)}]`),
    },
    { title: 'ELAPSED', align: 'right', text: (job) => timeText(job.elapsed_seconds) || UNKNOWN, importance: 7 },
    { title: 'LIMIT', align: 'right', text: (job) => timeText(job.time_limit_seconds) || UNKNOWN, importance: 6 },
    { title: 'ETA', text: etaCell, paint: (text, job) => paint(etaStyle(job), text) },
    {
      title: 'MEMORY',
      text: (job) => (memoryText(job) || UNKNOWN) + (isFull(job) ? '!' : ''),
      paint: (text, job) => paint(isFull(job) && 'red', text),
      importance: 5,
    },
    { title: 'NOTE', text: (job) => notesOf(job).join('; '), minWidth: 16, importance: 1 },
  ];
  return columns.filter((column) => column !== false);
}

/** What the reader must know to trust the table. */
export function warningsOf({ demo, omitted_jobs, hidden_jobs_note, collectors, jobs }: Listing): string[] {
  const failed = collectors.filter(({ state }) => state === 'failed');
  return [
    ...(demo ? ['These jobs are SIMULATED (--demo).'] : []),
    ...failed.map(
      ({ name, detail }) =>
        `The ${name} collector failed${name === 'jobs' && jobs ? ', so this list is old' : ''}: ${detail}`,
    ),
    ...(hidden_jobs_note ? [`${hidden_jobs_note}.`] : []),
    ...(omitted_jobs > 0 ? [`The daemon leaves out ${plural(omitted_jobs, 'job')} past its --jobs.max-* caps.`] : []),
  ].map(printable);
}

/** `jobs` are in the order to show. `hint` is said where a job has progress but no ETA. */
export function renderTable(listing: Listing, { width, height, hasColour }: Screen, hint: string): string[] {
  const paint: Paint = (style, text) => (style && hasColour ? styleText(style, text, { validateStream: false }) : text);
  const prose = (style: Style | false, texts: readonly string[]): string[] =>
    texts
      .flatMap((text) => wrap(printable(text), width).split('\n'))
      .map((line) => paint(style, cutToWidth(line, width)));
  const { jobs, scope } = listing;
  const warnings = prose('yellow', warningsOf(listing));
  if (!jobs) return [...prose(false, ['There is no job list.']), ...warnings];
  if (jobs.length === 0) return [...prose(false, [`There are no ${scope}.`]), ...warnings];

  const counts = countsOf(jobs);
  const { started, pending } = counts;
  const undecided = jobs.filter(
    (job) => job.progress_ratio !== null && job.estimated_remaining_seconds === null,
  ).length;
  const killed =
    listing.ended_jobs?.filter(({ verdict }) => verdict.some(({ severity }) => severity === 'warning')).length ?? 0;
  const isSilent = started > 0 && jobs.every((job) => job.progress_ratio === null);
  const footer = [
    '',
    ...prose('dim', [
      `${started} started, ${pending} pending, ${riskCountText(counts)}: ${scope}.`,
      ...(undecided > 0 ? [`No ETA yet for ${plural(undecided, 'job')} with progress. ${hint}`] : []),
      ...(killed > 0 ? [`Killed lately for time or memory: ${killed}. See \`jobs --ended\`.`] : []),
      ...(isSilent ? ['`jobs --explain JOBID` says how a job can show its progress.'] : []),
    ]),
    ...warnings,
  ];
  const room = Math.max(height - footer.length - 1, 2);
  const shown = jobs.length > room ? jobs.slice(0, room - 1) : jobs;
  const layout = layOut(columnsFor(jobs, paint), shown, width);
  const more = shown.length < jobs.length ? prose('dim', [`… and ${jobs.length - shown.length} more`]) : [];
  return [paint('bold', layout.header), ...shown.map(layout.line), ...more, ...footer];
}
