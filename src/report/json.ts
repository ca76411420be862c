import type { FinishedJob } from '../model/finished-job.js';
import { printableJson } from '../util/text.js';
import type { About } from './about.js';
import { recordsOf } from './records.js';

/** One record on each line. */
export async function* jsonReport(jobs: AsyncIterable<FinishedJob>, about: About): AsyncGenerator<string> {
  const { keys, rows } = recordsOf(jobs, about);
  let isFirst = true;
  for await (const row of rows) {
    const record = Object.fromEntries(keys.map((key, index) => [key, row[index]]));
    yield `${isFirst ? '[' : ','}\n${printableJson(record)}`;
    isFirst = false;
  }
  yield isFirst ? '[]\n' : '\n]\n';
}
