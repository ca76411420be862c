import { formatDuration } from '../../util/format.js';
import { STALL_GAPS } from '../expectation.js';
import { waitsByDesign } from '../waiting.js';
import { type Finding, type RuleContext, type Situation, shrunk } from './rule.js';

/** A job has stalled when it has been still for several of its usual gaps, and for this long. */
const STALL_SECONDS = 900;
/** Without a known pace, a job is worth a remark after this long. */
const UNKNOWN_PACE_SECONDS = 3600;

export function stalledRule(situation: Situation, { queue }: RuleContext): Finding | undefined {
  const { job, progress, forecast } = situation;
  if (job.phase !== 'running' || !forecast || progress?.fraction === 1) return undefined;
  const { stalled, interval } = forecast;
  const patience =
    interval === undefined
      ? shrunk(UNKNOWN_PACE_SECONDS, 1 / 2, situation)
      : Math.max(STALL_GAPS * interval, shrunk(STALL_SECONDS, 1 / 4, situation));
  if (stalled <= patience) return undefined;
  const message = `no progress for ${formatDuration(stalled)}`;
  if (interval === undefined) return { kind: 'stalled', severity: 'info', cause: 'unknown_pace', message };
  // A manager's steps are other jobs, which may wait in the queue for days.
  if (progress?.source === 'log' && waitsByDesign(situation, queue)) return undefined;
  return { kind: 'stalled', severity: 'warning', cause: 'no_advance', message, advice: `scancel ${job.id}` };
}
