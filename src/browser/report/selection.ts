import type { Choice } from './scale.js';
import { type Column, numberAt } from './table.js';
import { countJobs, formatCount } from './units.js';

export interface Selection {
  readonly rows: readonly number[];
  /** Says how many jobs were left out, and why; empty if none were. */
  readonly note: string;
}

/** The jobs that have a place on every chosen scale. A job that has none counts under its first reason only. */
export function selectRows(candidates: readonly number[], choices: readonly Choice<Column>[]): Selection {
  let rows = candidates;
  const reasons: string[] = [];
  function keep(test: (row: number) => boolean, reason: string): void {
    const before = rows.length;
    rows = rows.filter(test);
    if (rows.length < before) reasons.push(`${formatCount(before - rows.length)} ${reason}`);
  }
  for (const { column, isLog } of choices) {
    if (column.kind === 'text') continue;
    keep((row) => !Number.isNaN(numberAt(column, row)), `without “${column.title}”`);
    if (isLog) keep((row) => numberAt(column, row) > 0, `with “${column.title}” at 0, which a log scale cannot show`);
  }
  return {
    rows,
    note: reasons.length > 0 ? `${countJobs(candidates.length - rows.length)} left out: ${reasons.join('; ')}.` : '',
  };
}
