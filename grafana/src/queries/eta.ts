import { among, except, type Select } from './promql.js';
import { pastLimit } from './risk.js';

/** Grafana colours a value only by itself, so the remaining times that are to be red come from a query of their own. */
export function remainingTime(select: Select): { readonly ordinary: string; readonly tooLate: string } {
  const remaining = select('slurm_job_estimated_remaining_seconds');
  return { ordinary: except(remaining, pastLimit(select)), tooLate: among(remaining, pastLimit(select)) };
}
