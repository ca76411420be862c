import { formatDuration } from '../../util/format.js';
import { type Finding, type Situation, shrunk } from './rule.js';

/** A job has stalled when it has been still for this many of its usual gaps, and for this long. */
const STALL_GAPS = 4;
const STALL_SECONDS = 900;
/** Without a known pace, a job is worth a remark after this long. */
const UNKNOWN_PACE_SECONDS = 3600;

export function stalledRule(situation: Situation): Finding | undefined {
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
  return { kind: 'stalled', severity: 'warning', cause: 'no_advance', message, advice: `scancel ${job.id}` };
}
