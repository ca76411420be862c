/** A stretch of a job: how long it took and how much of the whole it covered. */
export interface Span {
  readonly seconds: number;
  readonly gain: number;
}

/** Spans from oldest to newest, as parallel arrays because those are far smaller than an array of objects. */
export interface Spans {
  readonly seconds: readonly number[];
  readonly gains: readonly number[];
}

/** The longest recent gap between advances, the longest since that one, and the progress for which it still holds. */
export type Gaps = readonly [longest: number, successor: number, hold: number];

/** What is known of a job's speed. A pace is the seconds that the whole job would take. */
export interface Pace extends Spans {
  /** The newest advance. Only the one after it can tell a pause from a change of speed. */
  readonly newest: Span;
  readonly count: number;
  /** Usual relative difference in pace between consecutive advances. */
  readonly noise: number;
  /** Usual gain of one advance. */
  readonly stride: number;
  /** Seconds taken out of the spans as outliers: their signed sum, the longest and the second longest. */
  readonly pauses: readonly [total: number, longest: number, second: number];
  /** The pace before the current run of outliers, and that run's gain, which is 0 when there is none. */
  readonly detour: readonly [before: number, length: number];
  /** Gain of the longest detour that the job came back from. */
  readonly patience: number;
}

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
