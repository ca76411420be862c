import { STALL_GAPS, STALL_SECONDS } from '../../src/assess/risks.js';
import type { Alert } from './alert.js';
import { IS_RUNNING, isCurrent, jobAlert } from './job-alert.js';
import { byRecency, copy, figure, JOB, oneEach } from './promql.js';
import { duration, either, THE_JOB } from './wording.js';

/** Reasons that waiting does not cure. Limits per user, account or group are not among them: other jobs end. */
const HOPELESS = [
  'DependencyNeverSatisfied',
  'BadConstraints',
  'Partition(TimeLimit|NodeLimit|Config)',
  'Invalid(Account|QOS)',
  '(Account|QOS)NotAllowed',
  'MaxMemPerLimit',
  '(QOS|Assoc)Max.*Per(Job|Node)(Limit)?',
  'QOSMin.*',
];

export const STUCK_ALERTS: readonly Alert[] = [
  jobAlert({
    name: 'SlurmJobStalled',
    info: 'slurm_job_info',
    when: [
      `round(slurm_job_progress_stalled_seconds > ${STALL_GAPS} * slurm_job_progress_interval_seconds > ${STALL_SECONDS})`,
      IS_RUNNING,
      isCurrent('jobs|progress'),
      'unless slurm_job_progress_ratio == 1',
    ],
    adding: [figure('usual', 'ceil(slurm_job_progress_interval_seconds)')],
    transient: ['usual'],
    for: '5m',
    severity: 'warning',
    summary: 'A job has stopped advancing.',
    description: `${THE_JOB} has not advanced for ${duration('$value')}; it usually does every ${duration('$labels.usual')}. Look at its log, and if it hangs: scancel {{ $labels.job_id }}`,
  }),
  jobAlert({
    name: 'SlurmJobNeverRunnable',
    info: 'slurm_job_info',
    when: ['round(time() - slurm_job_submit_timestamp_seconds)', isCurrent('jobs')],
    adding: [
      copy(
        'reason',
        JOB,
        oneEach(JOB, 'reason', byRecency(`slurm_job_state{state="pending", reason=~"${HOPELESS.join('|')}"}`)),
      ),
    ],
    transient: ['reason'],
    for: '15m',
    severity: 'warning',
    summary: 'A pending job cannot start as it is.',
    description: `${THE_JOB} has waited ${duration('$value')} and cannot start: {{ $labels.reason }}. ${either(
      'eq $labels.reason "DependencyNeverSatisfied"',
      'A job that it depends on did not end as required. Remove the dependency',
      'Correct its request',
    )} with scontrol update, or: scancel {{ $labels.job_id }}`,
  }),
];
