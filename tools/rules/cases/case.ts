import { CARRIED, JOB, type Labels, type Series } from './series.js';

/** For a case that lasts days. It is within the five minutes for which Prometheus looks back. */
export const LONG_STEP = 4;

export interface Expected {
  readonly labels: Labels;
  readonly description: string;
}

export interface Case {
  readonly title: string;
  readonly series: readonly Series[];
  /** Just these alerts are firing at each of these minutes. */
  readonly at?: Readonly<Record<number, readonly Expected[]>>;
  /** How many alerts of this name there are from start to end. One that comes back or changes labels counts again. */
  readonly raised: number;
  /** No alert of another name fires. */
  readonly alone?: boolean;
  /** 30 unless given. */
  readonly minutes?: number;
  /** Minutes between samples, and between evaluations. */
  readonly step?: 1 | typeof LONG_STEP;
}

/** By alert name. */
export type Cases = Readonly<Record<string, readonly Case[]>>;

export function ofJob(severity: string, text: string, labels: Labels = {}): Expected {
  return { labels: { ...JOB, ...CARRIED, severity, ...labels }, description: `Job 7 ("train") ${text}` };
}

export function quiet(title: string, series: readonly Series[]): Case {
  return { title: `is quiet ${title}`, series, at: { 30: [] }, raised: 0 };
}

export function fires(title: string, series: readonly Series[], minute: number, ...expected: Expected[]): Case {
  const before = minute > 0 ? { [minute - 1]: [] } : {};
  return { title, series, at: { ...before, [minute]: expected }, raised: expected.length, minutes: minute + 2 };
}
