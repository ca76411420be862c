import type { FinishedJob } from '../model/finished-job.js';
import { printableJson } from '../util/text.js';
import { FIELDS } from './fields.js';
import { plainValue } from './plain-value.js';

/** One job on each line. */
export async function* jsonReport(jobs: AsyncIterable<FinishedJob>): AsyncGenerator<string> {
  let isFirst = true;
  for await (const job of jobs) {
    const record = Object.fromEntries(FIELDS.map((field) => [field.key, plainValue(field, job)]));
    yield `${isFirst ? '[' : ','}\n${printableJson(record)}`;
    isFirst = false;
  }
  yield isFirst ? '[]\n' : '\n]\n';
}
