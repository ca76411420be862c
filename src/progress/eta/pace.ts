import { append, join, NO_SPANS, paceOf, type Span, type Spans, totalGain, unpack } from './spans.js';
import { sustainedSlope } from './trend.js';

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
}

/** An advance this many times the noise away from both its neighbours is an outlier. */
const OUTLIER = 3;
/** Half the width of a window's confidence interval, in standard errors. */
const CONFIDENCE = 2;
const INITIAL_NOISE = 0.1;
const MIN_NOISE = 0.005;
/** Advances over which noise and stride are averaged. */
const MEMORY = 20;

export function firstPace(advance: Span): Pace {
  return { ...NO_SPANS, newest: advance, count: 1, noise: INITIAL_NOISE, stride: advance.gain, pauses: [0, 0, 0] };
}

export function addAdvance(pace: Pace, advance: Span): Pace {
  const { newest, noise, pauses } = pace;
  const work = withoutOutlier(pace, paceOf(advance));
  const excess = newest.seconds - work.seconds;
  const count = pace.count + 1;
  const weight = 1 / Math.min(count, MEMORY);
  // Capped, or one pause would pass for noise and hide the next.
  const difference = Math.min(distance(paceOf(advance), paceOf(newest)), OUTLIER * noise);
  return {
    ...append(pace, work),
    newest: advance,
    count,
    noise: Math.max(MIN_NOISE, noise + weight * (difference - noise)),
    stride: pace.stride + weight * (advance.gain - pace.stride),
    pauses: [pauses[0] + excess, Math.max(pauses[1], excess), Math.max(pauses[2], Math.min(pauses[1], excess))],
  };
}

export function measuredGain(pace: Pace): number {
  return totalGain(pace) + pace.newest.gain;
}

/** The mean pace to expect over the fraction that is `left`, pauses included. */
export function forecast(pace: Pace, left: number): number {
  const spans = unpack(pace);
  const doubtful = spans.length > 0 && isOutlier(paceOf(pace.newest), paceOf(steadyWindow(spans, pace)), pace);
  if (!doubtful) spans.push(pace.newest);

  const window = steadyWindow(spans, pace);
  const current = paceOf(window);
  const measured = measuredGain(pace);
  // A trend is trusted only as far ahead as it has been seen, and is level from there on.
  const reach = Math.min(left, measured);
  const ahead = left > 0 ? reach * (1 - reach / (2 * left)) : 0;
  const drift = sustainedSlope(spans) * (window.gain / 2 + ahead);

  const [total, longest, second] = pace.pauses;
  // A pause without an equal is as likely an accident as a habit, so half of what sets it apart counts.
  const overhead = (total - (longest - second) / 2) / measured;
  return Math.max(current / 2, current + Math.min(drift, current) + overhead);
}

/** The longest run of recent spans whose confidence interval meets those of all shorter runs. */
function steadyWindow(spans: readonly Span[], { noise, stride }: Pace): Span {
  let window: Span = { seconds: 0, gain: 0 };
  let low = Number.NEGATIVE_INFINITY;
  let high = Number.POSITIVE_INFINITY;
  for (const span of spans.toReversed()) {
    const longer = join(window, span);
    const margin = CONFIDENCE * noise * Math.sqrt(stride / longer.gain);
    const centre = Math.log(paceOf(longer));
    low = Math.max(low, centre - margin);
    high = Math.min(high, centre + margin);
    if (low > high) break;
    window = longer;
  }
  return window;
}

function withoutOutlier(pace: Pace, after: number): Span {
  const { newest } = pace;
  if (pace.gains.length === 0) return newest;

  const before = paceOf(steadyWindow(unpack(pace), pace));
  const own = paceOf(newest);
  const nearest = Math.min(Math.max(own, Math.min(before, after)), Math.max(before, after));
  return isOutlier(own, nearest, pace) ? { seconds: before * newest.gain, gain: newest.gain } : newest;
}

function isOutlier(own: number, expected: number, { noise }: Pace): boolean {
  return distance(own, expected) > OUTLIER * noise;
}

function distance(a: number, b: number): number {
  return Math.abs(Math.log(a / b));
}
