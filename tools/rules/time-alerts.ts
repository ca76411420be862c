import { NEAR_LIMIT } from '../../src/model/verdict.js';
import type { Alert } from './alert.js';
import { jobAlert } from './job-alert.js';
import { block, copy, figure, JOB, lines, optionalFigure } from './promql.js';
import { firing, fromBeforeRestart, HOLD_SECONDS, type RiskAlert, riskAlert } from './risk-alert.js';
import { duration, either, THE_JOB } from './wording.js';

/** How far back to look for an ETA, or for the word that a job is resumable, that the exporter no longer shows. */
const LOOK_BACK_SECONDS = 3600;
/** Slurm checks limits periodically, so any job can exceed its own by this many seconds. */
const USUAL_EXCESS = 60;
export const RUNNING_STATES = ['running', 'signaling', 'resizing'] as const;

const PROJECTED = 'SlurmJobProjectedToExceedTimeLimit';
const LEFT = 'slurm_job_time_limit_seconds - slurm_job_elapsed_seconds';
const ROUTINE = 'It is resumable, so this is routine.';
const IS_RESUMABLE = 'eq $labels.resumable "true"';

const lastSeen = (selector: string): string => `last_over_time(${selector}[${LOOK_BACK_SECONDS}s])`;

interface TimeAlert extends Omit<RiskAlert, 'risk'> {
  readonly advice: string;
}

function timeAlert({ advice, ...alert }: TimeAlert): Alert {
  return riskAlert({
    ...alert,
    risk: 'time',
    description: `${alert.description} ${either('eq $labels.severity "info"', ROUTINE, advice)}`,
  });
}

/** Without --state.dir, a restarted exporter has no verdict on a job's pace until it has a new ETA and has held that. */
const AWAITING_NEW_ETA = lines(
  fromBeforeRestart(PROJECTED, LOOK_BACK_SECONDS),
  `and on (${JOB}) slurm_job_state{state=~"${RUNNING_STATES.join('|')}"}`,
  `unless on (${JOB}) slurm_job_estimated_remaining_seconds offset ${HOLD_SECONDS}s`,
  `unless on (${JOB}) delta(slurm_job_time_limit_seconds[15m]) > 0`,
);

export const TIME_ALERTS: readonly Alert[] = [
  timeAlert({
    name: PROJECTED,
    // Once it fires, it lasts as long as the risk, also while the ETA hovers round the limit.
    when: [
      `${LEFT} > 0`,
      `and on (${JOB}) ${block(`${lastSeen('slurm_job_projected_overrun_seconds')} > 0`, `or ${firing(PROJECTED)}`)}`,
    ],
    alsoKept: AWAITING_NEW_ETA,
    adding: [optionalFigure('needs', `round(${lastSeen('slurm_job_estimated_remaining_seconds')})`)],
    transient: ['needs'],
    summary: 'A job is too slow to finish within its time limit.',
    description: `${THE_JOB} ${either(
      '$labels.needs',
      `needs about ${duration('$labels.needs')} more,`,
      'was too slow when it last had an ETA, and',
    )} has ${duration('$value')} left.`,
    advice: 'Ask an administrator to raise its limit, have it save a checkpoint, or resubmit it with a longer --time.',
  }),
  timeAlert({
    name: 'SlurmJobNearTimeLimit',
    when: [`${LEFT} > 0`, `and slurm_job_elapsed_seconds >= ${NEAR_LIMIT} * slurm_job_time_limit_seconds`],
    adding: [figure('limit', 'slurm_job_time_limit_seconds')],
    transient: ['limit'],
    summary: 'A job is close to its time limit, and is not known to finish in time.',
    description: `${THE_JOB} has ${duration('$value')} left of its ${duration('$labels.limit')}.`,
    advice: 'Unless it is about to finish, have it save a checkpoint or ask an administrator to raise its limit.',
  }),
  timeAlert({
    name: 'SlurmJobOverTimeLimit',
    when: [`slurm_job_elapsed_seconds - slurm_job_time_limit_seconds > ${USUAL_EXCESS}`],
    adding: [figure('limit', 'slurm_job_time_limit_seconds')],
    transient: ['limit'],
    // The exporter's hold is long over by now: the risk began before the limit.
    for: '1m',
    summary: 'A job is running past its time limit.',
    description: `${THE_JOB} is ${duration('$value')} past its limit of ${duration('$labels.limit')}.`,
    advice: 'Slurm will kill it when the grace period ends, so have it save its work now.',
  }),
  jobAlert({
    name: 'SlurmJobTimedOut',
    info: 'slurm_finished_job_info',
    when: ['slurm_finished_job_elapsed_seconds', `and on (${JOB}) slurm_finished_job_info{state="timeout"}`],
    adding: [
      copy(
        'resumable',
        JOB,
        block(
          `group by (${JOB}, resumable) (${lastSeen('slurm_finished_job_info{resumable="true"}')})`,
          `or on (${JOB}) group by (${JOB}) (slurm_finished_job_info)`,
        ),
      ),
    ],
    transient: ['resumable'],
    severity: either(IS_RESUMABLE, 'info', 'warning'),
    summary: 'A job was killed at its time limit.',
    description: `${THE_JOB} ran out of time after ${duration('$value')}. ${either(
      IS_RESUMABLE,
      ROUTINE,
      'Resubmit it with a longer --time, or from its last checkpoint.',
    )}`,
  }),
];
