import type { Span, Spans } from '../../model/eta-history.js';

export const MAX_SPANS = 20;
export const NO_SPANS: Spans = { seconds: [], gains: [] };

/** How fast spans may grow with their age. Below 1, so that old spans stay short enough to show a trend. */
const COARSENING = 0.75;

/** Seconds that the whole job would take at this span's speed. */
export function paceOf(span: Span): number {
  return span.seconds / span.gain;
}

/** Plain loops, here and in the callers: this runs for every job in every round, and a callback boxes each number. */
function sumOf(values: readonly number[]): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] ?? 0;
  return sum;
}

export function totalGain(spans: Spans): number {
  return sumOf(spans.gains);
}

/** The spans as they would be if the last `gain` of progress had been made at `pace`. */
export function levelled(spans: Spans, gain: number, pace: number): Spans {
  const { gains } = spans;
  const seconds = [...spans.seconds];
  for (let [index, left] = [gains.length - 1, gain]; index >= 0 && left > 0; index--) {
    const own = gains[index] ?? 0;
    if (left > own / 4) seconds[index] = pace * own;
    left -= own;
  }
  return { seconds, gains };
}

export function totalSeconds(spans: Spans): number {
  return sumOf(spans.seconds);
}

export function followedBy({ seconds, gains }: Spans, span: Span): Spans {
  return { seconds: seconds.concat(span.seconds), gains: gains.concat(span.gain) };
}

/** When full, joins the two neighbours that are shortest for their age. No time or progress is lost. */
export function append(spans: Spans, span: Span): Spans {
  const { seconds, gains } = followedBy(spans, span);
  if (gains.length <= MAX_SPANS) return { seconds, gains };

  const index = pairToJoin(gains);
  const joined = (values: readonly number[]): number[] =>
    values.toSpliced(index, 2, (values[index] ?? 0) + (values[index + 1] ?? 0));
  return { seconds: joined(seconds), gains: joined(gains) };
}

/** The index of the older span of that pair. Length and age are both measured in progress. */
function pairToJoin(gains: readonly number[]): number {
  let cheapest = 0;
  let lowest = Number.POSITIVE_INFINITY;
  let age = 0;
  for (let index = gains.length - 2; index >= 0; index--) {
    const newer = gains[index + 1] ?? 0;
    age += newer;
    const cost = (newer + (gains[index] ?? 0)) / age ** COARSENING;
    // The margin keeps rounding from deciding between pairs of equal cost.
    if (cost < lowest * (1 - 1e-9)) {
      cheapest = index;
      lowest = cost;
    }
  }
  return cheapest;
}
