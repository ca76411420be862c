import type { Span, Spans } from '../../model/eta-history.js';

export const MAX_SPANS = 20;
export const NO_SPANS: Spans = { seconds: [], gains: [] };

/** How fast spans may grow with their age. Below 1, so that old spans stay short enough to show a trend. */
const COARSENING = 0.75;

/** Seconds that the whole job would take at this span's speed. */
export function paceOf(span: Span): number {
  return span.seconds / span.gain;
}

export function join(a: Span, b: Span): Span {
  return { seconds: a.seconds + b.seconds, gain: a.gain + b.gain };
}

export function unpack(spans: Spans): Span[] {
  return spans.gains.map((gain, index) => ({ seconds: spans.seconds[index] ?? 0, gain }));
}

export function totalGain(spans: Spans): number {
  return spans.gains.reduce((sum, gain) => sum + gain, 0);
}

/** The spans as they would be if the last `gain` of progress had been made at `pace`. */
export function levelled(spans: Spans, gain: number, pace: number): Spans {
  let left = gain;
  const seconds = unpack(spans)
    .reverse()
    .map((span) => {
      const covered = left > span.gain / 4;
      left -= span.gain;
      return covered ? pace * span.gain : span.seconds;
    });
  return { seconds: seconds.reverse(), gains: spans.gains };
}

export function totalSeconds(spans: Spans): number {
  return spans.seconds.reduce((sum, seconds) => sum + seconds, 0);
}

/** When full, joins the two neighbours that are shortest for their age. No time or progress is lost. */
export function append(spans: Spans, span: Span): Spans {
  const seconds = spans.seconds.concat(span.seconds);
  const gains = spans.gains.concat(span.gain);
  if (gains.length <= MAX_SPANS) return { seconds, gains };

  const index = pairToJoin(gains);
  const joined = (values: number[]): number[] =>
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
