import { observe } from '../../forecast/eta/estimator.js';
import type { Timeline } from '../../model/progress.js';

/** Smaller differences are rounding, or the time that Slurm takes to answer. */
const SMALLEST_STEP = 15;

/** What has passed since a timeline's last read, in seconds. */
export interface Interval {
  readonly steady: number;
  /** How much further the wall clock has gone. */
  readonly step: number;
  /** Running time that passed while the exporter was down. A step forward may hide in it. */
  readonly unwatched: number;
}

/**
 * Slurm works out a job's running time from the wall clock, so it jumps when that is set. This keeps such a jump out of
 * the job's pace and stall clock. `running` is Slurm's figure. `since` is not known after a restart.
 */
export function acrossClockSteps(timeline: Timeline, running: number, since: Interval | undefined): Timeline {
  const { skew = 0, readAt, advancedAt, history, fraction } = timeline;
  const gain = running - skew - readAt;
  const { steady = 0, step = 0, unwatched = 0 } = since ?? {};
  const hasJumped = Math.abs(step) >= SMALLEST_STEP && Math.abs(gain - steady - step) < Math.abs(step) / 2;
  // A step back may undo one that was not seen, because the exporter was down or the job was new.
  const mayUndoUnseen = skew + step < -SMALLEST_STEP && (!history.pace || -step < unwatched + SMALLEST_STEP);
  if (hasJumped && !mayUndoUnseen) {
    return { ...timeline, skew: Math.abs(skew + step) < SMALLEST_STEP ? undefined : skew + step };
  }
  if (gain > -SMALLEST_STEP) return timeline;

  // The running time has gone back, so an earlier figure was too high.
  if (running > readAt - SMALLEST_STEP) return { ...timeline, skew: undefined };
  if (history.at <= running) return { ...timeline, skew: undefined, readAt: running };
  const at = Math.max(running - (readAt - advancedAt), 0);
  return {
    ...timeline,
    skew: undefined,
    readAt: running,
    advancedAt: at,
    history: observe(undefined, at, fraction),
    isUntimed: true,
  };
}
