/** Two clusters can have exporters at the same address, and one cluster can have two exporters. */
export const EXPORTER_LABELS = ['cluster', 'job', 'instance'] as const;
export const JOB_LABELS = [...EXPORTER_LABELS, 'job_id'] as const;

export const PER_EXPORTER = `(${EXPORTER_LABELS.join(', ')})`;
export const PER_JOB = `(${JOB_LABELS.join(', ')})`;

export type Select = (metric: string, ...matchers: string[]) => string;

/** Every selector that it makes has the exporter filters and these. */
export function selecting(...filters: string[]): Select {
  const scope = EXPORTER_LABELS.map((label) => `${label}=~"$${label}"`);
  return (metric, ...matchers) => `${metric}{${[...scope, ...filters, ...matchers].join(', ')}}`;
}

export const USER = 'user=~"$user"';
export const ACCOUNT = 'account=~"$account"';
/** A job that has not started can list several partitions. */
export const PARTITION = 'partition=~"(.*,)?($partition)(,.*)?"';

export function among(expression: string, jobs: string): string {
  return `(${expression}) and on ${PER_JOB} (${jobs})`;
}

export function except(expression: string, jobs: string): string {
  return `(${expression}) unless on ${PER_JOB} (${jobs})`;
}

/** For each job, the first of these that has it. */
export function firstOf(...expressions: string[]): string {
  return expressions.map((each) => `(${each})`).join(` or on ${PER_JOB} `);
}

/** One series per job. After Prometheus restarts, a series whose labels changed stays live beside its successor. */
export function newest(selector: string): string {
  return `topk by ${PER_JOB} (1, timestamp(${selector}))`;
}

/** As `newest`, and also for a job whose series ended within the dashboard's time range. */
export function lastSeen(selector: string): string {
  return `topk by ${PER_JOB} (1, timestamp(${selector}) or max_over_time(timestamp(${selector})[$__range:]))`;
}
