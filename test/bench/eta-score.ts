import type { Range } from '../../src/forecast/eta/range.js';
import type { Method } from './eta-methods.js';
import type { Trace } from './eta-trace.js';

export const SCENARIOS: Readonly<Record<string, (trace: Trace) => Trace>> = {
  'as recorded': (trace) => trace,
  resumed,
  paused,
};

function resumed(trace: Trace): Trace {
  const rest = trace.slice(trace.findIndex(({ fraction }) => fraction >= 0.5));
  const start = rest[0]?.seconds ?? 0;
  return rest.map(({ seconds, fraction }) => ({ seconds: seconds - start, fraction }));
}

/** A checkpoint delays the row that reaches its 5%. There is none at 100%, where the run is over. */
function paused(trace: Trace): Trace {
  const pause = 0.01 * (trace.at(-1)?.seconds ?? 0);
  let checkpoints = 0;
  return trace.map(({ seconds, fraction }) => {
    checkpoints = Math.max(checkpoints, Math.min(19, Math.floor(fraction * 20)));
    return { seconds: seconds + checkpoints * pause, fraction };
  });
}

/** The mean of a score over the rows between 10% and 90% of the attempt's time. */
function meanScore(trace: Trace, score: (index: number, truth: number) => number): number {
  const end = trace.at(-1)?.seconds ?? 0;
  return mean(
    trace.flatMap(({ seconds }, index) =>
      seconds < 0.1 * end || seconds > 0.9 * end ? [] : [score(index, end - seconds)],
    ),
  );
}

/** No estimate counts as 100%, so silence never pays. */
export function meanError(trace: Trace, method: Method): number {
  const estimates = method(trace);
  return meanScore(trace, (index, truth) => Math.abs((estimates[index] ?? 0) / truth - 1));
}

/** How often the range holds the true remaining time. No range is a miss. */
export function coverage(trace: Trace, ranges: readonly (Range | undefined)[]): number {
  return meanScore(trace, (index, truth) => {
    const range = ranges[index];
    return range && range[0] <= truth && truth <= range[1] ? 1 : 0;
  });
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
