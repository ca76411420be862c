import type { FinishedView } from '../collectors/accounting/recent.js';
import type { Series } from '../collectors/accounting/tally.js';
import type { Match } from '../collectors/experiments/records.js';
import type { Progress } from '../collectors/progress/tracker.js';
import type { Usage } from '../collectors/usage/ledger.js';
import type { Job } from '../model/job.js';
import type { Site } from '../model/site.js';

export interface JobList {
  readonly jobs: readonly Job[];
  /** When squeue answered, in steady and in Unix time. */
  readonly polledAt: number;
  readonly timestamp: number;
  /** False once a later poll has failed. The list is still served, but nothing is asked on the strength of it. */
  readonly isCurrent: boolean;
}

export interface ProgressRound {
  /** By attempt. */
  readonly jobs: ReadonlyMap<string, Progress>;
  /** Seconds after which a read no longer supports an ETA or a stall figure. */
  readonly maxAge: number;
}

export interface UsageSweep {
  /** By attempt. */
  readonly samples: ReadonlyMap<string, Usage>;
  readonly sweepSeconds: number;
  /** Seconds after which a sample is no longer shown. */
  readonly maxAge: number;
  /** Running jobs that the caller may ask about, and those that it may not. */
  readonly visibleJobs: number;
  readonly hiddenJobs: number;
}

export interface Accounting {
  /** The finished jobs that get series of their own, and how many more there are. */
  readonly jobs: readonly FinishedView[];
  readonly omitted: number;
  readonly series: readonly Series[];
}

/** All that is known at one moment. Each collector replaces its own part, and nothing in it is ever changed. */
export interface Snapshot {
  readonly site?: Site;
  readonly queue?: JobList;
  readonly progress?: ProgressRound;
  readonly usage?: UsageSweep;
  readonly accounting?: Accounting;
  /** By job id. */
  readonly experiments?: ReadonlyMap<string, Match>;
}

export class Store {
  #snapshot: Snapshot = {};
  readonly #listeners: (() => void)[] = [];

  get snapshot(): Snapshot {
    return this.#snapshot;
  }

  update(parts: Snapshot): void {
    this.#snapshot = { ...this.#snapshot, ...parts };
    for (const listener of this.#listeners) listener();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }
}
