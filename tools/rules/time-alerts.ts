import { NEAR_LIMIT } from '../../src/model/verdict.js';
import type { Alert } from './alert.js';
import { IS_RUNNING, isCurrent, type JobAlert, jobAlert } from './job-alert.js';
import { block, copy, EXPORTER, failing, figure, JOB } from './promql.js';
import { duration, either, THE_JOB } from './wording.js';

/** How long an ETA, or the word that a job is resumable, counts after the exporter has lost sight of it. */
const MEMORY = '1h';
/** A projected overrun is over once the job has had this share of its limit to spare for this long. */
const CLEAR_MARGIN = 0.02;
const CLEAR_TIME = '15m';
/** Slurm checks limits periodically, so any job can exceed its own by this many seconds. */
const USUAL_EXCESS = 60;

const PROJECTED = 'SlurmJobProjectedToExceedTimeLimit';
const LEFT = 'slurm_job_time_limit_seconds - slurm_job_elapsed_seconds';
const LAST_REMAINING = `last_over_time(slurm_job_estimated_remaining_seconds[${MEMORY}])`;
const IS_RESUMABLE = 'eq $labels.resumable "true"';

interface TimeAlert extends Omit<JobAlert, 'severity'> {
  readonly advice: string;
}

function timeAlert({ advice, adding = [], transient = [], ...alert }: TimeAlert): Alert {
  const resumable = block(
    `group by (${JOB}, resumable) (last_over_time(${alert.info}{resumable="true"}[${MEMORY}]))`,
    `or on (${JOB}) group by (${JOB}) (${alert.info})`,
  );
  return jobAlert({
    ...alert,
    adding: [...adding, copy('resumable', JOB, resumable)],
    transient: [...transient, 'resumable'],
    severity: either(IS_RESUMABLE, 'info', 'warning'),
    description: `${alert.description} ${either(IS_RESUMABLE, 'It is resumable, so this is routine.', advice)}`,
  });
}

const WILL_FIT_AFTER_ALL = block(
  `max_over_time(slurm_job_projected_overrun_seconds[${CLEAR_TIME}]) < -${CLEAR_MARGIN} * slurm_job_time_limit_seconds`,
  `or ${block(
    `slurm_job_time_limit_seconds > min_over_time(slurm_job_time_limit_seconds[${CLEAR_TIME}])`,
    `and ${LAST_REMAINING} <= ${LEFT}`,
  )}`,
);

/** An ETA from a log is a lower bound, so it never gives the all-clear. */
const KNOWN_TO_FIT = block(
  `last_over_time(slurm_job_projected_overrun_seconds[${MEMORY}]) <= 0`,
  `and on (${JOB}) last_over_time(slurm_job_progress_info{source!="log"}[${MEMORY}])`,
  `unless on (${JOB}) slurm_job_progress_info{source="log"}`,
);

/** Such a job keeps its source and loses its stall figure, for however long the trouble lasts. */
const CANNOT_BE_READ = block(
  'slurm_job_progress_info{source!="log"}',
  `and on (${EXPORTER}) (slurm_exporter_progress_hung_reads > 0 or ${failing('progress')})`,
  `unless on (${JOB}) slurm_job_progress_stalled_seconds`,
);

export const TIME_ALERTS: readonly Alert[] = [
  timeAlert({
    name: PROJECTED,
    info: 'slurm_job_info',
    when: [
      `${LEFT} > 0`,
      `and on (${JOB}) ${block(
        block('slurm_job_projected_overrun_seconds > 0', isCurrent('jobs|progress')),
        `or ${block(`ALERTS{alertname="${PROJECTED}", alertstate="firing"}`, `unless on (${JOB}) ${WILL_FIT_AFTER_ALL}`)}`,
      )}`,
      IS_RUNNING,
    ],
    adding: [figure('needs', `round(${LAST_REMAINING})`)],
    transient: ['needs'],
    for: '5m',
    summary: 'A job is too slow to finish within its time limit.',
    description: `${THE_JOB} needs about ${duration('$labels.needs')} more, has ${duration('$value')} left.`,
    advice: 'Ask an administrator to raise its limit, have it save a checkpoint, or resubmit it with a longer --time.',
  }),
  timeAlert({
    name: 'SlurmJobNearTimeLimit',
    info: 'slurm_job_info',
    when: [
      `${LEFT} > 0`,
      `and slurm_job_elapsed_seconds >= ${NEAR_LIMIT} * slurm_job_time_limit_seconds`,
      IS_RUNNING,
      isCurrent('jobs'),
      `unless on (${JOB}) ${KNOWN_TO_FIT}`,
      `unless on (${JOB}) ${CANNOT_BE_READ}`,
    ],
    adding: [figure('limit', 'slurm_job_time_limit_seconds')],
    transient: ['limit'],
    for: '1m',
    summary: 'A job is close to its time limit, and is not known to finish in time.',
    description: `${THE_JOB} has ${duration('$value')} left of its ${duration('$labels.limit')}.`,
    advice: 'Unless it is about to finish, have it save a checkpoint or ask an administrator to raise its limit.',
  }),
  timeAlert({
    name: 'SlurmJobOverTimeLimit',
    info: 'slurm_job_info',
    when: [`slurm_job_elapsed_seconds - slurm_job_time_limit_seconds > ${USUAL_EXCESS}`, IS_RUNNING, isCurrent('jobs')],
    adding: [figure('limit', 'slurm_job_time_limit_seconds')],
    transient: ['limit'],
    for: '1m',
    summary: 'A job is running past its time limit.',
    description: `${THE_JOB} is ${duration('$value')} past its limit of ${duration('$labels.limit')}.`,
    advice: 'Slurm will kill it when the grace period ends, so have it save its work now.',
  }),
  timeAlert({
    name: 'SlurmJobTimedOut',
    info: 'slurm_finished_job_info',
    when: ['slurm_finished_job_elapsed_seconds', `and on (${JOB}) slurm_finished_job_info{state="timeout"}`],
    summary: 'A job was killed at its time limit.',
    description: `${THE_JOB} ran out of time after ${duration('$value')}.`,
    advice: 'Resubmit it with a longer --time, or from its last checkpoint.',
  }),
];
