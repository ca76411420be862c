import type { Gaps } from '../forecast/eta/gaps.js';
import type { Pace } from '../forecast/eta/pace.js';
import type { Span } from '../forecast/eta/spans.js';

/** One attempt of one job. This is a stored format: a change needs a new version of the state file. */
export interface History {
  /** The latest value, and the running time at which it was written. */
  readonly fraction: number;
  readonly at: number;
  readonly advancedAt: number;
  /** Where the next measurement starts. It is ahead of `fraction` after a small step back. */
  readonly mark: readonly [at: number, fraction: number];
  /** Whether the first value is known to be where the attempt began. */
  readonly anchored: boolean;
  /** The first advance, kept apart because it holds the start-up or a jump to the resume point. */
  readonly opening?: Span;
  readonly pace?: Pace;
  readonly gaps: Gaps;
  /** Seconds left at `at`, and for how long they count down. */
  readonly outlook?: readonly [remaining: number, due: number];
}
