import type { JobRecord } from '../../listing/listing.js';
import { atRiskFirst, isAtRisk, isWaiting } from '../../listing/wording.js';
import { COLUMNS } from './columns.js';

export const GROUPS: Readonly<Record<string, (job: JobRecord) => boolean>> = {
  All: () => true,
  'At risk': isAtRisk,
  Started: (job) => !isWaiting(job),
  Pending: isWaiting,
};

/** What the reader has chosen. It lives in the address, so that a view can be bookmarked. */
export interface Choice {
  readonly filter: string;
  readonly group: string;
  /** A column's key, with `-` before it for descending. Empty is at risk first. */
  readonly order: string;
}

const SEARCHED = [
  'job_id',
  'name',
  'alias',
  'user',
  'account',
  'partition',
  'state',
  'reason',
  'nodelist',
  'project',
  'git_issue_id',
  'script_id',
] as const;
const collator = new Intl.Collator(undefined, { numeric: true });

/** The jobs that hold every word of the filter somewhere. */
export function matching(jobs: readonly JobRecord[], filter: string): readonly JobRecord[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return jobs;
  return jobs.filter((job) => {
    const text = SEARCHED.map((key) => job[key])
      .join('\n')
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function ordered(jobs: readonly JobRecord[], order: string): JobRecord[] {
  const column = COLUMNS.find(({ key }) => key === order.replace(/^-/, ''));
  const direction = order.startsWith('-') ? -1 : 1;
  const compare = (a: string | number | null, b: string | number | null): number => {
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return (
      direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b)))
    );
  };
  return jobs.toSorted((a, b) => (column ? compare(column.value(a), column.value(b)) : 0) || atRiskFirst(a, b));
}

export function readChoice(): Choice {
  const stored = new URLSearchParams(location.hash.slice(1));
  const group = stored.get('group') ?? '';
  return {
    filter: stored.get('filter') ?? '',
    group: Object.hasOwn(GROUPS, group) ? group : 'All',
    order: stored.get('order') ?? '',
  };
}

export function storeChoice(choice: Choice): void {
  const set = Object.entries(choice).filter(([key, value]) => value && !(key === 'group' && value === 'All'));
  location.replace(`#${new URLSearchParams(set)}`);
}
