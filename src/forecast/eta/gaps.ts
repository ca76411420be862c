/** The longest recent gap between advances, the longest since that one, and the progress for which it still holds. */
export type Gaps = readonly [longest: number, successor: number, hold: number];

export const NO_GAPS: Gaps = [0, 0, 0];

/** A gap this close to the longest is the same pause again. */
const RECURRENCE = 0.75;
const MIN_HOLD = 0.1;
const MAX_HOLD = 0.3;

/** Holds are in progress, not in advances: thousands of advances can lie between two checkpoints. */
export function addGap([longest, successor, hold]: Gaps, gap: number, gain: number, measured: number): Gaps {
  // A regular pause first shows within one period, so one that came early should come again soon.
  const renewed = Math.min(Math.max(2 * measured, MIN_HOLD), MAX_HOLD);
  if (gap >= RECURRENCE * longest) return [Math.max(longest, gap), 0, renewed];
  if (gain > hold) return [Math.max(successor, gap), 0, renewed];
  return [longest, Math.max(successor, gap), hold - gain];
}
