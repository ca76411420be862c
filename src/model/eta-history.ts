// The estimator's terms. An advance is a rise in a job's reported fraction, and its gain is the size of that rise.
// A pace is seconds per unit of gain: how long the whole job would take at that speed. Times are running time.

/** A stretch of a job, of one or more advances: how long it took and how much of the whole it covered. */
export interface Span {
  readonly seconds: number;
  readonly gain: number;
}

/** Spans from oldest to newest, as parallel arrays because those are far smaller than an array of objects. */
export interface Spans {
  readonly seconds: readonly number[];
  readonly gains: readonly number[];
}

/**
 * Seconds between advances: the longest recent gap, and the longest since then, which takes its place
 * after a further gain of `expiresIn`.
 */
export type Gaps = readonly [longest: number, longestSince: number, expiresIn: number];

/** What is known of a job's speed. The spans hold its past advances, with pauses taken out. */
export interface Pace extends Spans {
  /** The newest advance. It is not in the spans yet, because only the next tells a pause from a change of speed. */
  readonly newest: Span;
  /** Advances measured so far. */
  readonly count: number;
  /** Usual relative difference in pace between consecutive advances. */
  readonly noise: number;
  /** Usual gain of one advance. */
  readonly stride: number;
  /** Seconds taken out of the spans as outliers: their signed sum, the longest and the second longest. */
  readonly pauses: readonly [total: number, longest: number, second: number];
  /** The current run of advances at an unusual pace: the pace before it, and its gain, which is 0 if there is none. */
  readonly detour: readonly [before: number, length: number];
  /** Gain of the longest detour after which the job returned to its earlier pace. */
  readonly patience: number;
}

/** The running times at which an attempt passed each twentieth of its job, from twentieth number `first` on. */
export interface Milestones {
  readonly first: number;
  readonly times: readonly number[];
}

/** The share of a finished run's time that had passed at each twentieth of its progress, from 0 to 1. */
export type Shape = readonly number[];

/** One attempt of one job. This is a stored format: a change needs a new version of the state file. */
export interface History {
  /** The latest value, and the running time at which it was written. */
  readonly fraction: number;
  readonly at: number;
  /** When the value last rose, or was first seen. */
  readonly advancedAt: number;
  /** Where the next measurement starts. It is ahead of `fraction` after a small step back. */
  readonly mark: readonly [at: number, fraction: number];
  /** Whether the first value is known to be where the attempt began. */
  readonly anchored: boolean;
  /** The first advance, kept apart because it holds the start-up or a jump to the resume point. */
  readonly opening?: Span;
  readonly pace?: Pace;
  readonly gaps: Gaps;
  /** Seconds left at `at`, and seconds until the next advance is due. The countdown stops there. */
  readonly outlook?: readonly [remaining: number, due: number];
}
