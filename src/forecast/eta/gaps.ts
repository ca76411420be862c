import type { Gaps } from '../../model/eta-history.js';

export const NO_GAPS: Gaps = [0, 0, 0];

/** A gap of at least this share of the longest is taken for the same pause again, such as the next checkpoint. */
const RECURRENCE = 0.75;
/** Bounds on the progress for which the longest gap is remembered. */
const MIN_LIFETIME = 0.1;
const MAX_LIFETIME = 0.3;

/**
 * Records the seconds between two advances. The longest gap is forgotten if it does not recur within some progress.
 * That is not counted in advances, because thousands of them can lie between two checkpoints.
 */
export function addGap([longest, longestSince, expiresIn]: Gaps, gap: number, gain: number, measured: number): Gaps {
  // A regular pause first shows within one period, so it should recur within twice the progress measured so far.
  const lifetime = Math.min(Math.max(2 * measured, MIN_LIFETIME), MAX_LIFETIME);
  if (gap >= RECURRENCE * longest) return [Math.max(longest, gap), 0, lifetime];
  if (gain > expiresIn) return [Math.max(longestSince, gap), 0, lifetime];
  return [longest, Math.max(longestSince, gap), expiresIn - gain];
}
