import { NEAR_LIMIT } from '../../model/verdict.js';
import { MARGIN, MARGIN_AFTER_KILL } from '../../slurm/sbatch-values.js';
import { formatDuration, formatMoment } from '../../util/format.js';
import { moreTime } from '../advice.js';
import { endOfLimit, type Finding, type RuleContext, type Situation, shrunk } from './rule.js';

const NEAR_LIMIT_HOLD = 60;
/** An overrun is over once the job's time has not been tight for this long. */
const CLEAR_SECONDS = 900;

/** An ETA that hovers round the limit must not raise and clear the risk again and again. */
function isStillTight(situation: Situation, { last, now }: RuleContext): boolean {
  const { job, outlook } = situation;
  if (outlook?.tightAt === undefined || !last?.risks.some(({ cause }) => cause === 'overrun')) return false;
  const isRaised = (job.timeLimit ?? 0) > (last.job.timeLimit ?? 0);
  return !isRaised && now - outlook.tightAt <= shrunk(CLEAR_SECONDS, 1 / 20, situation);
}

export function timeRule(situation: Situation, context: RuleContext): Finding | undefined {
  const { job, outlook, past, resumable } = situation;
  const { phase, elapsed = 0, timeLimit } = job;
  if (phase !== 'running' || !timeLimit) return undefined;
  const isNearLimit = elapsed >= NEAR_LIMIT * timeLimit;
  const overrun = outlook ? outlook.end - timeLimit : 0;
  if (overrun <= 0 && !isNearLimit && outlook?.tightAt === undefined) return undefined;
  const deadline = endOfLimit(job, context.polled);
  const needs = [outlook?.end, past?.needs].find((seconds = 0) => seconds > timeLimit);
  const found = (cause: string, message: string, longestHold?: number): Finding => ({
    kind: 'time',
    severity: resumable ? 'info' : 'warning',
    cause,
    message: elapsed < timeLimit ? `${message}; the limit ends on ${formatMoment(deadline)}` : message,
    advice: resumable
      ? undefined
      : moreTime(job, needs ? MARGIN * needs : outlook ? MARGIN * timeLimit : MARGIN_AFTER_KILL * timeLimit),
    deadline,
    longestHold,
  });

  if (overrun > 0) {
    const message = resumable ? 'resumable; needs another run' : `needs ${formatDuration(overrun)} more than its limit`;
    return found('overrun', message, isNearLimit ? NEAR_LIMIT_HOLD : undefined);
  }
  if (isStillTight(situation, context)) return found('overrun', 'may only just finish within its limit');
  if (!isNearLimit || (outlook && !outlook.isLowerBound)) return undefined;
  const message = elapsed < timeLimit ? `${formatDuration(timeLimit - elapsed)} left of its limit` : 'past its limit';
  return found('near_limit', message, NEAR_LIMIT_HOLD);
}
