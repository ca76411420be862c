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

/** Mean relative error between 10% and 90% of the attempt's time. No estimate counts as 100%, so silence never pays. */
export function meanError(trace: Trace, method: Method): number {
  const end = trace.at(-1)?.seconds ?? 0;
  const estimates = method(trace);
  return mean(
    trace.flatMap(({ seconds }, index) =>
      seconds < 0.1 * end || seconds > 0.9 * end ? [] : [Math.abs((estimates[index] ?? 0) / (end - seconds) - 1)],
    ),
  );
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
