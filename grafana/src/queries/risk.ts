// The exporter's verdict, as the panels need it.

import type { RiskKind, Severity } from '../../../src/model/verdict.js';
import { among, JOB_LABELS, PER_JOB, type Select } from './promql.js';

/** A job's score is the sum over its risks, so that one number both sorts the table and names them. */
export const RISK_SCORES = { time: 16, memory: 8, stalled: 4, idle: 2, never_runnable: 1 } as const satisfies Record<
  RiskKind,
  number
>;

/** A series for each risk of this severity. As in `newest`, an earlier severity can still be live. */
export function risks(select: Select, severity: Severity, ...matchers: string[]): string {
  const current = `topk by (${JOB_LABELS.join(', ')}, risk) (1, timestamp(${select('slurm_job_risk')}))`;
  return `${select('slurm_job_risk', `severity="${severity}"`, ...matchers)} and ${current}`;
}

/** For each job with a risk of this severity. */
export function riskScore(select: Select, severity: Severity): string {
  const scores = Object.entries(RISK_SCORES).map(
    ([risk, score]) => `${score} * ${select('slurm_job_risk', `risk="${risk}"`)}`,
  );
  return `sum by ${PER_JOB} ((${scores.join(' or ')}) and ${risks(select, severity)})`;
}

/** By how much the ETA passes the limit, for the jobs that are warned about time. */
export function pastLimit(select: Select): string {
  return among(`${select('slurm_job_projected_overrun_seconds')} > 0`, risks(select, 'warning', 'risk="time"'));
}
