import type { Job } from '../../model/job.js';
import type { Finding, Situation } from './rule.js';

/** Reasons that waiting does not cure. Limits per user, account or group are not among them: other jobs end. */
const HOPELESS = new RegExp(
  `^(?:${[
    'DependencyNeverSatisfied',
    'BadConstraints',
    'Partition(?:TimeLimit|NodeLimit|Config)',
    'Invalid(?:Account|QOS)',
    '(?:Account|QOS)NotAllowed',
    'MaxMemPerLimit',
    'Reservation(?:Deleted|Invalid)',
    '(?:QOS|Assoc)Max.*Per(?:Job|Node)(?:Limit)?',
    'QOSMin.*',
  ].join('|')})$`,
);

/** Slurm has held the job itself, after it could not be launched. */
const HELD_BY_SLURM = /^(?:JobLaunchFailure|JobHoldMaxRequeue)$/;

/** Of a job in several partitions, squeue shows the reason of the one that was tried last. Another may yet start it. */
const OF_ONE_PARTITION = /^(?:Partition.*|(?:Account|QOS)NotAllowed|MaxMemPerLimit)$/;

function isHopeless(code: string, { partition }: Job): boolean {
  if (partition.includes(',') && OF_ONE_PARTITION.test(code)) return false;
  return HOPELESS.test(code) || HELD_BY_SLURM.test(code);
}

function adviceFor({ id, reason, pendingTasks }: Job): string {
  // The array's other pending tasks may be sound, and only squeue can tell which are which.
  if (reason.includes(',')) return `squeue --array --jobs=${id}`;
  if (reason === 'DependencyNeverSatisfied') return `scontrol update JobId=${id} Dependency=`;
  if (HELD_BY_SLURM.test(reason)) return `scontrol release ${id}`;
  // An array's number alone would also cancel its running tasks.
  return pendingTasks ? `scancel --state=PENDING ${id}` : `scancel ${id}`;
}

export function neverRunnableRule({ job, obstacle }: Situation): Finding | undefined {
  if (job.phase !== 'pending') return undefined;
  const codes = job.reason.split(',');
  const hopeless = codes.filter((code) => obstacle?.isHopeless || isHopeless(code, job));
  if (hopeless.length === 0) return undefined;
  return {
    kind: 'never_runnable',
    severity: 'warning',
    cause: 'reason',
    message: `${hopeless.length < codes.length ? 'some tasks ' : ''}cannot start: ${hopeless.join(', ')}${obstacle?.isHopeless ? `: ${obstacle.message}` : ''}`,
    advice: adviceFor(job),
  };
}
