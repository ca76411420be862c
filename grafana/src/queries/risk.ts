// The rules of src/assess/risks.ts, in PromQL.

import { type Risk, STALL_GAPS, STALL_SECONDS } from '../../../src/assess/risks.js';
import { NEAR_LIMIT } from '../../../src/model/verdict.js';
import { among, except, newest, PER_JOB, type Select } from './promql.js';

/** A job's score is the sum over its risks, so that one number both sorts the table and names them. */
export const RISK_SCORES = { time: 4, memory: 2, stalled: 1 } as const satisfies Record<Risk, number>;

function notResumable(select: Select): string {
  return `${newest(select('slurm_job_info'))} and ${select('slurm_job_info', 'resumable="false"')}`;
}

export function pastLimit(select: Select): string {
  return among(`${select('slurm_job_projected_overrun_seconds')} > 0`, notResumable(select));
}

function shortOfTime(select: Select): string {
  const overrun = select('slurm_job_projected_overrun_seconds');
  const nearLimit = `${select('slurm_job_elapsed_seconds')} >= ${NEAR_LIMIT} * ${select('slurm_job_time_limit_seconds')}`;
  const willFinish = except(overrun, select('slurm_job_progress_info', 'source="log"'));
  return among(`${overrun} > 0 or (${except(nearLimit, willFinish)})`, notResumable(select));
}

function shortOfMemory(select: Select): string {
  const used = select('slurm_job_memory_used_bytes');
  const requested = `(${select('slurm_job_memory_requested_bytes')} > 0)`;
  const fillsNode = (bytes: string): string =>
    `${bytes} * ${select('slurm_job_nodes')} / ${requested} >= ${NEAR_LIMIT}`;
  const taskPeak = select('slurm_job_memory_task_peak_bytes');
  return `${used} / ${requested} >= ${NEAR_LIMIT} or (${fillsNode(used)} and ${fillsNode(taskPeak)})`;
}

function stalled(select: Select): string {
  const still = `${select('slurm_job_progress_stalled_seconds')} > ${STALL_SECONDS}`;
  const usual = select('slurm_job_progress_interval_seconds');
  return `(${still}) > ${STALL_GAPS} * ${usual} unless ${select('slurm_job_progress_ratio')} == 1`;
}

/** For every job that has started; 0 when it has no known risk. */
export function riskScore(select: Select): string {
  const state = select('slurm_job_state', 'state=~"running|signaling|resizing"');
  const running = `${newest(select('slurm_job_state'))} and ${state}`;
  const conditions = { time: shortOfTime, memory: shortOfMemory, stalled } satisfies Record<Risk, unknown>;
  // Without a label of its own, `or` would keep only a job's first risk.
  const scores = (Object.keys(conditions) as Risk[]).map(
    (risk) =>
      `label_replace(${RISK_SCORES[risk]} * group by ${PER_JOB} (${conditions[risk](select)}), "risk", "${risk}", "", "")`,
  );
  const none = `0 * group by ${PER_JOB} (${select('slurm_job_elapsed_seconds')})`;
  return `sum by ${PER_JOB} (${among(scores.join(' or '), running)}) or ${none}`;
}
