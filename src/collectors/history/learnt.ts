import type { History } from '../../forecast/history/history.js';
import type { PastRuns } from '../../model/past-runs.js';

export interface Learnt extends PastRuns {
  readonly jobs: number;
  /** Why a command could not read all of the caller's jobs. */
  readonly fault?: string;
}

/** It is `last` unless there is news. */
export function learntFrom(history: History, last: Learnt | undefined, fault?: string): Learnt {
  if (last?.jobs === history.jobs) return last;
  return { ...history.view(), jobs: history.jobs, fault };
}
