import type { FinishedJob } from '../model/finished-job.js';
import { RESOURCES } from '../model/waste.js';
import type { About } from './about.js';
import { type PlainValue, type Records, toSixPlaces } from './plain-value.js';
import { type Grouping, type GroupWaste, HOURS, PARTS, WasteTotals } from './waste-totals.js';

const FIGURES = RESOURCES.flatMap((resource) => PARTS.map(({ key: part }) => ({ resource, part })));

export async function sumWaste(jobs: AsyncIterable<FinishedJob>, by: Grouping, about: About): Promise<GroupWaste[]> {
  const totals = new WasteTotals(by);
  for await (const job of jobs) totals.add(job, about.isResumable?.(job) ?? false);
  return totals.groups;
}

/** What CSV and JSON hold with `--by`. Other tools rely on the keys, so they never change. */
export function wasteRecords(jobs: AsyncIterable<FinishedJob>, by: Grouping, about: About): Records {
  async function* rows(): AsyncGenerator<PlainValue[]> {
    for (const group of await sumWaste(jobs, by, about)) {
      const hours = FIGURES.map(({ resource, part }) => group[resource][part]);
      yield [group.name, group.runs, ...hours.map((each) => (each === undefined ? null : toSixPlaces(each)))];
    }
  }
  return { keys: [by, 'runs', ...FIGURES.map(({ resource, part }) => `${part}_${HOURS[resource].key}`)], rows: rows() };
}
