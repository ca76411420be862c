import type { Job } from './job.js';

/** What other runs say of a job's running time, given how long it has run already. Times are in seconds. */
export interface RunForecast {
  readonly basis: 'siblings' | 'history';
  /** Of a time-out. Undefined for a job without a limit. */
  readonly probability: number | undefined;
  /** An 80% range of the whole running time, up to the limit. */
  readonly low: number;
  readonly high: number;
  /** The evidence is worth a warning: nearly all of the job's own earlier runs, or of its siblings, needed longer. */
  readonly isFirm: boolean;
  /** The probability rests on other kinds of job alone, so there is no run to show the owner for it. */
  readonly lacksPrecedent?: boolean;
  /** The same request has timed out again and again, as a chain of restarts does by design. */
  readonly isHabitual: boolean;
  /** What the longer of the runs that finished took. It may be past the limit. */
  readonly needs: number | undefined;
  /** In words: `your last 5 runs of fold_* took 1h 31m to 1h 34m; the limit is 1h`. */
  evidence(): string;
}

/** Earlier runs needed more memory than a job asks for. */
export interface MemoryShortfall {
  /** What they needed, or a guess where they were killed. */
  readonly bytesPerNode: number;
  evidence(): string;
}

/** Running times of an array's tasks that have ended: of all, or of a bounded sample. */
export interface EndedTasks {
  readonly completed: readonly number[];
  readonly timedOut: readonly number[];
}

/** What has been learnt from finished jobs. */
export interface PastRuns {
  timeOf(job: Job): RunForecast | undefined;
  memoryShortfallOf(job: Job): MemoryShortfall | undefined;
  tasksOf(job: Job): EndedTasks | undefined;
}

/** What runs of one job have in common: `fold_3` and `fold_12` are both `fold_*`. */
export function stemOf(name: string): string {
  return name.slice(0, 100).replace(/\d+(?:\.\d+)*/g, '*');
}
