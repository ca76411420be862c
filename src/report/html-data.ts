// What html.ts writes into the page and src/browser/report/ reads from it.

import type { Field } from './fields.js';

export interface ReportAbout {
  /** Unix seconds, like `until`. */
  readonly since: number;
  readonly until: number;
  readonly scope: string;
  readonly isDemo: boolean;
}

export interface PageAbout extends ReportAbout {
  readonly fields: readonly Pick<Field, 'key' | 'title' | 'kind'>[];
}

/** One job, in the order of `fields`; null where a value is not known. */
export type PageRow = readonly (string | number | null)[];
