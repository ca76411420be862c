import type { FinishedJob } from '../model/finished-job.js';
import { FIELDS } from './fields.js';
import { plainValue } from './plain-value.js';

/** A spreadsheet runs a cell that begins so, quoted or not. Some trim spaces first. */
const FORMULA = /^(?:\s*[=+\-@]|[\t\r])/;
/** Semicolons and tabs too, because spreadsheets in many locales split on them. */
const NEEDS_QUOTES = /[",;\t\r\n]/;

function cell(value: string | number | null): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = FORMULA.test(value) ? `'${value}` : value;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export async function* csvReport(jobs: AsyncIterable<FinishedJob>): AsyncGenerator<string> {
  yield `${FIELDS.map(({ key }) => key).join(',')}\r\n`;
  for await (const job of jobs) yield `${FIELDS.map((field) => cell(plainValue(field, job))).join(',')}\r\n`;
}
