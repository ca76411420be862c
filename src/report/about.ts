import type { FinishedJob } from '../model/finished-job.js';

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
}

export type Format = (jobs: AsyncIterable<FinishedJob>, about: About) => AsyncGenerator<string>;
