import { estimate, observe } from '../../src/forecast/eta/estimator.js';
import type { History } from '../../src/model/eta-history.js';
import type { Trace } from './eta-trace.js';

/** The remaining seconds at each row, from that row and earlier ones only. */
export type Method = (trace: Trace) => (number | undefined)[];

const TQDM_SMOOTHING = 0.3;

export const production: Method = (trace) => {
  let history: History | undefined;
  return trace.map(({ seconds, fraction }) => {
    history = observe(history, seconds, fraction);
    return estimate(history, seconds).remaining;
  });
};

export const elapsedOverFraction: Method = (trace) =>
  trace.map(({ seconds, fraction }) => (fraction > 0 ? seconds / fraction - seconds : undefined));

/** tqdm smooths time and progress separately, so its correction for the first few updates cancels out. */
export const tqdm: Method = (trace) => {
  let time = 0;
  let gain = 0;
  return trace.map((row, index) => {
    const before = trace[index - 1] ?? row;
    time += TQDM_SMOOTHING * (row.seconds - before.seconds - time);
    gain += TQDM_SMOOTHING * (row.fraction - before.fraction - gain);
    return gain > 0 ? ((1 - row.fraction) * time) / gain : undefined;
  });
};
