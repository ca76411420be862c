import type { RunForecast } from '../model/past-runs.js';
import type { Evidence } from './evidence.js';

/** The best that is known of when a job will end. */
export interface Expectation {
  readonly basis: 'progress' | RunForecast['basis'];
  /** An 80% range of the running time that is left, in seconds. From other runs, it ends at the limit. */
  readonly low: number;
  readonly high: number;
  /** Of a time-out. */
  readonly probability: number | undefined;
}

/** The logistic distribution has four fifths of its weight within this many of its scales from the middle. */
const SCALES_TO_END = Math.log(9);
/** A job that has been still for this many of its usual gaps no longer keeps the pace that was measured. */
export const STALL_GAPS = 4;

/** The chance that it takes longer than `left`, on a logarithmic scale on which the range's two halves may differ. */
function chanceOver(left: number, low: number, middle: number, high: number): number {
  if (left <= 0 || middle === 0) return middle > 0 ? 1 : 0;
  const halfWidth = Math.abs(Math.log((left > middle ? high : low) / middle));
  return 1 / (1 + Math.exp((SCALES_TO_END * Math.log(left / middle)) / Math.max(halfWidth, 0.01)));
}

function hundredths(share: number | undefined): number | undefined {
  return share === undefined ? undefined : Math.round(100 * share) / 100;
}

function byProgress({ job, progress, forecast }: Evidence): Expectation | undefined {
  const { remaining, range, overrun, stalled = 0, interval = Infinity } = forecast ?? {};
  if (remaining === undefined || !range || stalled > Math.max(STALL_GAPS * interval, 60)) return undefined;
  // What may be one phase can only show an overrun, and a ceiling only that there is none.
  if (progress?.covers === 'unsure' ? (overrun ?? 0) <= 0 : progress?.isCeiling && overrun === undefined)
    return undefined;
  const [low, high] = range;
  const left = job.timeLimit === undefined ? undefined : job.timeLimit - (job.elapsed ?? 0);
  const probability = left === undefined ? undefined : chanceOver(left, low, remaining, high);
  return { basis: 'progress', low: Math.round(low), high: Math.round(high), probability: hundredths(probability) };
}

export function expectationOf(evidence: Evidence, past: RunForecast | undefined): Expectation | undefined {
  const own = byProgress(evidence);
  if (own || !past) return own;
  const left = (whole: number): number => Math.max(Math.round(whole - (evidence.job.elapsed ?? 0)), 0);
  return { basis: past.basis, low: left(past.low), high: left(past.high), probability: hundredths(past.probability) };
}
