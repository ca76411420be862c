import type { Pace, Span, Spans } from '../../model/eta-history.js';
import { append, followedBy, levelled, NO_SPANS, paceOf, totalGain, totalSeconds } from './spans.js';
import { sustainedSlope } from './trend.js';

/** An advance this many times the noise away from the usual pace is an outlier. */
const OUTLIER = 3;
/** Half the width of a window's confidence interval, in standard errors. */
const CONFIDENCE = 2;
const INITIAL_NOISE = 0.1;
const MIN_NOISE = 0.005;
/** Advances over which noise and stride are averaged. */
const AVERAGED_ADVANCES = 20;
/** A detour is a run of advances at an unusual pace. One that covers more of the job than this is its new speed. */
const MAX_DETOUR = 0.1;
/** A detour up to this many times as long as the longest earlier one is expected to end too. */
const DETOUR_TOLERANCE = 1.3;
const NO_DETOUR: Pace['detour'] = [0, 0];

export function firstPace(advance: Span): Pace {
  return {
    ...NO_SPANS,
    newest: advance,
    count: 1,
    noise: INITIAL_NOISE,
    stride: advance.gain,
    pauses: [0, 0, 0],
    detour: NO_DETOUR,
    patience: 0,
  };
}

export function addAdvance(pace: Pace, advance: Span): Pace {
  const { newest, noise, stride } = pace;
  const count = pace.count + 1;
  const weight = 1 / Math.min(count, AVERAGED_ADVANCES);
  // Capped, because one long pause would otherwise raise the noise so far that the next is no outlier.
  const difference = Math.min(logRatio(paceOf(advance), paceOf(newest)), OUTLIER * noise);
  const { pauses, detour, patience, seconds, gains } = commitNewest(pace, paceOf(advance));
  return {
    seconds,
    gains,
    newest: advance,
    count,
    noise: Math.max(MIN_NOISE, noise + weight * (difference - noise)),
    stride: stride + weight * (advance.gain - stride),
    pauses,
    detour,
    patience,
  };
}

/** Moves the newest advance into the spans. If it was a lone outlier, its extra time is recorded as a pause instead. */
function commitNewest(pace: Pace, nextPace: number): Spans & Pick<Pace, 'pauses' | 'detour' | 'patience'> {
  const { newest } = pace;
  if (pace.gains.length === 0) return { ...pace, ...append(pace, newest) };

  const usual = paceOf(steadyWindow(pace, pace));
  const own = paceOf(newest);
  const median = Math.min(Math.max(own, Math.min(usual, nextPace)), Math.max(usual, nextPace));
  // A spike is far slower, or far faster, than both the usual pace before it and the advance after it.
  const isSpike = isOutlier(own, median, pace);
  const work: Span = isSpike ? { seconds: usual * newest.gain, gain: newest.gain } : newest;
  const next = followDetour(isSpike ? withPause(pace, newest.seconds - work.seconds) : pace, work, usual);
  const { seconds, gains } = append(next, work);
  return { seconds, gains, pauses: next.pauses, detour: next.detour, patience: next.patience };
}

/** Starts, extends or ends a detour. When the job returns to its earlier pace, the extra time counts as one pause. */
function followDetour(pace: Pace, work: Span, usual: number): Pace {
  const [before, length] = pace.detour;
  const own = paceOf(work);
  if (length === 0) return isOutlier(own, usual, pace) ? { ...pace, detour: [usual, work.gain] } : pace;
  if (isOutlier(own, before, pace)) {
    return { ...pace, detour: length > MAX_DETOUR ? NO_DETOUR : [before, length + work.gain] };
  }

  const spans = levelled(pace, length, before);
  return {
    ...withPause(pace, totalSeconds(pace) - totalSeconds(spans)),
    ...spans,
    detour: NO_DETOUR,
    patience: Math.max(pace.patience, length),
  };
}

function withPause(pace: Pace, seconds: number): Pace {
  const [total, longest, second] = pace.pauses;
  return {
    ...pace,
    pauses: [total + seconds, Math.max(longest, seconds), Math.max(second, Math.min(longest, seconds))],
  };
}

export function measuredGain(pace: Pace): number {
  return totalGain(pace) + pace.newest.gain;
}

/** The mean pace to expect over the fraction that is `left`, pauses included. */
export function forecast(pace: Pace, left: number): number {
  const [before, length] = pace.detour;
  // If the job has returned to its pace after detours this long, the current one is taken to be temporary too.
  const past = length > 0 && length <= pace.patience * DETOUR_TOLERANCE ? levelled(pace, length, before) : pace;
  // An unusual newest advance is left out until the next one shows whether it was a pause.
  const isUnusual = past.gains.length > 0 && isOutlier(paceOf(pace.newest), paceOf(steadyWindow(past, pace)), pace);
  const spans = isUnusual ? past : followedBy(past, pace.newest);

  const window = steadyWindow(spans, pace);
  const current = paceOf(window);
  const measured = measuredGain(pace);
  // A trend is extended over no more progress than has been measured; beyond that the pace is taken as constant.
  const reach = Math.min(left, measured);
  const meanReach = left > 0 ? reach * (1 - reach / (2 * left)) : 0;
  // `current` is the pace at the window's middle, so the trend is applied from there.
  const drift = sustainedSlope(spans) * (window.gain / 2 + meanReach);

  const [total, longest, second] = pace.pauses;
  // The longest pause may never recur, so only half of its excess over the second longest counts.
  const overhead = (total - (longest - second) / 2) / measured;
  return Math.max(current / 2, current + Math.min(drift, current) + overhead);
}

/**
 * The recent stretch over which the pace has not changed. It grows backwards from the newest span, for as long as
 * the confidence interval of its pace overlaps those of all the shorter stretches.
 */
function steadyWindow(spans: Spans, { noise, stride }: Pace): Span {
  let seconds = 0;
  let gain = 0;
  let low = Number.NEGATIVE_INFINITY;
  let high = Number.POSITIVE_INFINITY;
  for (let index = spans.gains.length - 1; index >= 0; index--) {
    const longerSeconds = seconds + (spans.seconds[index] ?? 0);
    const longerGain = gain + (spans.gains[index] ?? 0);
    const margin = CONFIDENCE * noise * Math.sqrt(stride / longerGain);
    const centre = Math.log(longerSeconds / longerGain);
    low = Math.max(low, centre - margin);
    high = Math.min(high, centre + margin);
    if (low > high) break;
    seconds = longerSeconds;
    gain = longerGain;
  }
  return { seconds, gain };
}

function isOutlier(own: number, expected: number, { noise }: Pace): boolean {
  return logRatio(own, expected) > OUTLIER * noise;
}

/** How far apart two paces are in relative terms, whichever is the larger. */
function logRatio(a: number, b: number): number {
  return Math.abs(Math.log(a / b));
}
