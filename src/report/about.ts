import type { FinishedJob } from '../model/finished-job.js';
import type { LastKnown } from '../model/last-known.js';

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
}

export type Format = (jobs: AsyncIterable<FinishedJob>, about: About) => AsyncGenerator<string>;
