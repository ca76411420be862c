import type { FinishedJob } from '../model/finished-job.js';
import type { LastKnown } from '../model/last-known.js';
import type { Grouping } from './waste-totals.js';

/** What a format is told besides the jobs. */
export interface About {
  /** Unix times, both included. */
  readonly since: number;
  readonly until: number;
  readonly scope: string;
  readonly isDemo: boolean;
  /** Of the terminal, or Infinity. */
  readonly width: number;
  /** Seconds between Slurm's memory samples; 0 where it takes none while a job runs. */
  readonly samplingInterval: number;
  /** What a daemon knew of a job as it ran. */
  readonly lastKnown?: (job: FinishedJob) => LastKnown | undefined;
  /** Whether it goes on from where it stopped, so that a time-out loses nothing. */
  readonly isResumable?: (job: FinishedJob) => boolean;
  /** Asks for the waste of each group in place of the jobs. */
  readonly by?: Grouping;
}

export type Format = (jobs: AsyncIterable<FinishedJob>, about: About) => AsyncGenerator<string>;
