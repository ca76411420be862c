import { type Alert, BRIDGE } from './alert.js';
import { block, byRecency, copy, JOB, lines, oneEach } from './promql.js';

export const CARRIED = 'name, account, array_job_id';

export type InfoMetric = 'slurm_job_info' | 'slurm_finished_job_info';

export interface JobAlert extends Omit<Alert, 'expr' | 'keepFiringFor'> {
  readonly info: InfoMetric;
  /** Lines that give one series for each job that the alert is about. */
  readonly when: readonly string[];
  /** Lines that add labels to those. */
  readonly adding?: readonly string[];
}

export function jobAlert({ info, when, adding = [], ...alert }: JobAlert): Alert {
  // An alert keeps the name that it began with. Otherwise renaming the job would raise a second one.
  const carried = oneEach(JOB, CARRIED, `ALERTS{alertname="${alert.name}"}`, `or on (${JOB}) ${byRecency(info)}`);
  return { ...alert, keepFiringFor: BRIDGE, expr: lines(block(...when), ...adding, copy(CARRIED, JOB, carried)) };
}
