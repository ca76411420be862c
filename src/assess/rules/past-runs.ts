import { MARGIN, MARGIN_AFTER_KILL } from '../../slurm/sbatch-values.js';
import { formatMoment } from '../../util/format.js';
import { moreMemory, moreTime } from '../advice.js';
import { endOfLimit, type Finding, type RuleContext, type Situation } from './rule.js';

/** Earlier runs, or the array's other tasks, say that the limit is too short. */
export function timeByPastRunsRule({ job, past, resumable }: Situation, { polled }: RuleContext): Finding | undefined {
  const { phase, timeLimit } = job;
  if (!past || !timeLimit || (phase !== 'running' && phase !== 'pending')) return undefined;
  if (!past.isFirm && (past.lacksPrecedent || (past.probability ?? 0) <= 0.5)) return undefined;
  // A chain of time-outs without one finished run may well be planned.
  const isRoutine = resumable || (past.isHabitual && past.needs === undefined);
  const needs =
    past.needs !== undefined && past.needs > timeLimit ? MARGIN * past.needs : MARGIN_AFTER_KILL * timeLimit;
  const deadline = phase === 'running' ? endOfLimit(job, polled) : undefined;
  return {
    kind: 'time',
    severity: past.isFirm && !isRoutine ? 'warning' : 'info',
    cause: past.basis,
    message: `${past.isFirm ? 'will' : 'may'} run out of time${deadline ? ` on ${formatMoment(deadline)}` : ''}: ${past.evidence()}`,
    deadline,
    // Earlier runs do not change their minds, and a pending job may start at any moment.
    longestHold: 0,
    advice: resumable ? undefined : moreTime(job, needs),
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
    advice: moreMemory(job, bytes),
  };
}
