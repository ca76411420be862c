import type { FinishedJob } from '../model/finished-job.js';
import { layOut, wrap } from '../util/columns.js';
import { plural } from '../util/format.js';
import { cut, printable } from '../util/text.js';
import type { About } from './about.js';
import { localTime } from './dates.js';
import { type Advice, suggest } from './suggestions.js';
import { summarise } from './summary.js';
import { TABLE_COLUMNS } from './table-columns.js';

const SIMULATED = 'SIMULATED: these jobs are from --demo, not from a real cluster.';
const LABEL_WIDTH = 10;
const FLAG_WIDTH = 23;

function paragraph(text: string, width: number): string {
  return `${wrap(printable(text), width)}\n`;
}

function labelled(label: string, labelWidth: number, text: string, width: number): string {
  const lines = wrap(text, width - labelWidth).replaceAll('\n', `\n${' '.repeat(labelWidth)}`);
  return `${`${label} `.padEnd(labelWidth)}${lines}\n`;
}

function* rows(jobs: readonly FinishedJob[], width: number): Generator<string> {
  const { header, line, dropped } = layOut(TABLE_COLUMNS, jobs, width);
  yield `\n${header}\n`;
  for (const job of jobs) yield `${line(job)}\n`;
  if (dropped.length === 0) return;
  yield `\n${paragraph(`Too narrow for ${dropped.join(', ')}. To see them, add \`| less -S\` or --format csv.`, width)}`;
}

function* suggestions(jobs: readonly FinishedJob[], { samplingInterval, width, lastKnown }: About): Generator<string> {
  const all = suggest(jobs, samplingInterval, lastKnown);
  const advise = (option: string, { flag = `no ${option}`, reason }: Advice): string =>
    labelled(`    ${flag}`, FLAG_WIDTH, reason, width);
  yield all.length > 0
    ? '\nSuggested requests\n'
    : '\nNo job was killed, and no name ran twice, so there are no suggestions.\n';
  for (const { user, name, runs, time, memory } of all) {
    yield `  ${printable(`${cut(name, 256)} (${user}, ${plural(runs, 'run')})`)}\n`;
    yield advise('--time', time) + advise('--mem', memory);
  }
}

/** It holds every job, because a column's width depends on all of them. */
export async function* tableReport(source: AsyncIterable<FinishedJob>, about: About): AsyncGenerator<string> {
  const jobs: FinishedJob[] = [];
  for await (const job of source) jobs.push(job);
  const { since, until, scope, isDemo, width, samplingInterval } = about;
  const subject = `${scope} that ended from ${localTime(since)} to ${localTime(until)}`;
  if (isDemo) yield paragraph(SIMULATED, width);
  yield paragraph(jobs.length === 0 ? `There are no ${subject}.` : `The ${subject}:`, width);
  if (jobs.length === 0) return;

  yield* rows(jobs, width);
  // Said again, as the first line has scrolled away by now.
  yield `\nSummary${isDemo ? ' (SIMULATED)' : ''}\n`;
  for (const [label, text] of summarise(jobs, samplingInterval)) yield labelled(`  ${label}`, LABEL_WIDTH, text, width);
  yield* suggestions(jobs, about);
}
