import type { Notice } from '../model/notice.js';
import { stemOf } from '../model/past-runs.js';
import { plural } from '../util/format.js';
import { cut, printable } from '../util/text.js';

/** One entry of a webhook's `events`. Of several jobs, it describes one, and counts them all. */
export interface Event {
  readonly job_id: string;
  readonly user: string;
  readonly risk: string | null;
  readonly severity: string;
  readonly status: string;
  readonly message: string;
  readonly advice: string | null;
  readonly name: string;
  readonly count: number;
  readonly job_ids: readonly string[];
  readonly url: string;
}

/** Its text may hold a job's name, and has no control characters but line ends. */
export interface Message {
  readonly subject: string;
  readonly paragraphs: readonly { readonly text: string; readonly url?: string }[];
  readonly events: readonly Event[];
}

const [MOST_TOPICS, MOST_IDS, LONGEST_NAME] = [50, 20, 60];

export function countOf(notices: readonly Notice[]): number {
  return notices.reduce((sum, { count }) => sum + count, 0);
}

/** Quoted, so that it cannot pose as part of the message. */
function quoted(name: string): string {
  return JSON.stringify(cut(printable(name), LONGEST_NAME));
}

function subjectOf(notices: readonly Notice[], { jobId, arrayId, name }: Notice): string {
  const count = countOf(notices);
  if (count === 1) return `Job ${jobId} (${quoted(name)})`;
  return arrayId
    ? `${count} tasks of array ${arrayId} (${quoted(name)})`
    : `${count} jobs named ${quoted(stemOf(name))}`;
}

function describe(notices: readonly Notice[], pageUrl: string): { title: string; text: string; event: Event } {
  // Pending tasks stand for the most, and their owner can still mend them.
  const lead = notices.reduce((best, each) => (each.count > best.count ? each : best));
  const { jobId, user, name, risk = null, severity, status, headline, advice = null } = lead;
  const ids = notices.slice(0, MOST_IDS).map((each) => each.jobId);
  const [count, message, url] = [countOf(notices), printable(lead.message), `${pageUrl}jobs/${jobId}`];
  const title = `${subjectOf(notices, lead)}: ${headline}`;
  const lines = [
    `${title}. Owner: ${printable(user)}.`,
    `${count > 1 ? `${lead.count > 1 ? `The ${lead.count} pending tasks` : `Job ${jobId}`}: ` : ''}${message}.`,
    ...(advice === null ? [] : ['What to do:', `  ${advice}`]),
    ...(ids.length > 1 ? [`Jobs: ${ids.join(', ')}${notices.length > ids.length ? ', …' : ''}`] : []),
  ];
  const event = { job_id: jobId, user, risk, severity, status, message, advice, name, count, job_ids: ids, url };
  return { title, text: lines.join('\n'), event };
}

/** Each list of notices has one topic. `pageUrl` ends in a slash. */
export function messageOf(
  topics: readonly (readonly Notice[])[],
  cluster: string | undefined,
  pageUrl: string,
): Message {
  const isWarning = (notices: readonly Notice[]): number => Number(notices[0]?.severity === 'warning');
  const shown = topics.toSorted((a, b) => isWarning(b) - isWarning(a) || countOf(b) - countOf(a));
  const rest = shown.splice(MOST_TOPICS);
  const parts = shown.map((notices) => describe(notices, pageUrl));
  const more = topics.length > 1 ? `, and ${topics.length - 1} more` : '';
  return {
    subject: `[${cluster ?? 'Slurm'}] ${parts[0]?.title}${more}`,
    paragraphs: [
      ...parts.map(({ text, event }) => ({ text, url: event.url })),
      ...(rest.length > 0 ? [{ text: `And ${plural(countOf(rest.flat()), 'more job')}.`, url: pageUrl }] : []),
    ],
    events: parts.map(({ event }) => event),
  };
}

export function plainText({ paragraphs }: Message): string {
  return paragraphs.map(({ text, url }) => (url ? `${text}\n${url}` : text)).join('\n\n');
}

export const TEST_MESSAGE: Message = {
  subject: '[Slurm] A test from slurm-progress-exporter',
  paragraphs: [
    { text: 'This is a test from slurm-progress-exporter. Warnings about jobs will arrive in the same way.' },
  ],
  events: [],
};
