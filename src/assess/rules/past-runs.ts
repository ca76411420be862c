import type { Job } from '../../model/job.js';
import { mebibytesFor, memoryFlag, timeFlag } from '../../slurm/sbatch-values.js';
import type { Finding, RuleContext, Situation } from './rule.js';

/** What to ask for, as a multiple of what earlier runs needed; and of the limit, where they only show that it is too short. */
const [MARGIN, MARGIN_AFTER_KILL] = [1.2, 1.5];

/** The owner of a job that has not started may still change its request. */
function adviceFor({ id, phase, pendingTasks }: Job, flag: string, field: string, value: string): string {
  if (phase !== 'pending') return flag;
  // With an array's own number, scontrol would also try its running tasks, and fail for them.
  const tasks = pendingTasks?.expression ? `'${id}_[${pendingTasks.expression}]'` : id;
  return `scontrol update JobId=${tasks} ${field}=${value}`;
}

/** Earlier runs, or the array's other tasks, say that the limit is too short. */
export function timeByPastRunsRule({ job, past, resumable }: Situation): Finding | undefined {
  const { phase, timeLimit } = job;
  if (!past || !timeLimit || (phase !== 'running' && phase !== 'pending')) return undefined;
  if (!past.isFirm && (past.probability ?? 0) <= 0.5) return undefined;
  // A chain of time-outs without one finished run may well be planned.
  const isRoutine = resumable || (past.isHabitual && past.needs === undefined);
  const needs =
    past.needs !== undefined && past.needs > timeLimit ? MARGIN * past.needs : MARGIN_AFTER_KILL * timeLimit;
  const flag = timeFlag(needs);
  return {
    kind: 'time',
    severity: past.isFirm && !isRoutine ? 'warning' : 'info',
    cause: past.basis,
    message: `${past.isFirm ? 'will' : 'may'} run out of time: ${past.evidence()}`,
    // Earlier runs do not change their minds, and a pending job may start at any moment.
    longestHold: 0,
    advice: resumable ? undefined : adviceFor(job, flag, 'TimeLimit', flag.replace('--time=', '')),
  };
}

/** Once a job runs, its own memory readings know better. */
export function memoryByPastRunsRule({ job }: Situation, { history, site }: RuleContext): Finding | undefined {
  const shortfall = job.phase === 'pending' ? history?.memoryShortfallOf(job) : undefined;
  if (!shortfall) return undefined;
  const bytes = MARGIN * shortfall.bytesPerNode;
  return {
    kind: 'memory',
    severity: site?.memoryEnforced === 'false' ? 'info' : 'warning',
    cause: 'history',
    longestHold: 0,
    message: `asks for too little memory: ${shortfall.evidence()}`,
    advice: adviceFor(job, memoryFlag(bytes), 'MinMemoryNode', String(mebibytesFor(bytes))),
  };
}
