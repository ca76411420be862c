import { type Cases, fires, ofJob, quiet } from './case.js';
import { HOUR, info, job, MINUTE, running, type Series, switchAt, type Values } from './series.js';

export function still(stalled: Values, interval: number, fraction = 0.5): Series[] {
  return [
    job('progress_stalled_seconds', stalled),
    job('progress_interval_seconds', interval),
    job('progress_ratio', fraction),
  ];
}

function pending(reason: string, values: Values = 1): Series[] {
  return [info(), job('submit_timestamp_seconds', 0), job('state', values, { state: 'pending', reason })];
}

export const STUCK_CASES: Cases = {
  SlurmJobStalled: [
    fires(
      'fires after four of its usual gaps',
      [...running(), ...still((minute) => (38 + minute) * MINUTE, 10 * MINUTE)],
      8,
      ofJob(
        'warning',
        'has not advanced for 46m; it usually does every 10m. Look at its log, and if it hangs: scancel 7',
      ),
    ),
    quiet('for a job with long epochs', [...running(), ...still(3 * HOUR, 2 * HOUR)]),
    quiet('for a short pause of a quick job', [...running(), ...still(10 * MINUTE, 1)]),
    quiet('for a suspended job', [...running({ state: 'suspended' }), ...still(HOUR, MINUTE)]),
    quiet('at 100%', [...running(), ...still(HOUR, MINUTE, 1)]),
  ],
  SlurmJobNeverRunnable: [
    fires(
      'fires for a failed dependency',
      pending('DependencyNeverSatisfied'),
      15,
      ofJob(
        'warning',
        'has waited 15m and cannot start: DependencyNeverSatisfied. A job that it depends on did not end as required. Remove the dependency with scontrol update, or: scancel 7',
      ),
    ),
    fires(
      'stays the same alert when one such reason follows another',
      [
        ...pending('PartitionTimeLimit', switchAt(7, 1)),
        job('state', switchAt(5, undefined, 1), { state: 'pending', reason: 'QOSMaxWallDurationPerJobLimit' }),
      ],
      15,
      ofJob(
        'warning',
        'has waited 15m and cannot start: QOSMaxWallDurationPerJobLimit. Correct its request with scontrol update, or: scancel 7',
      ),
    ),
    ...['Priority', 'Dependency', 'JobHeldUser', 'QOSMaxJobsPerUserLimit'].map((reason) =>
      quiet(`for ${reason}`, pending(reason)),
    ),
  ],
};
