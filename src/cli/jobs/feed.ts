import type { Search } from '../../listing/explain.js';
import type { Listing } from '../../listing/listing.js';

/** Where the `jobs` command gets its listings: from Slurm, or from a daemon. */
export interface Feed {
  first(): Promise<Listing>;
  /** After `first`, calls back with each new listing until it is closed. */
  follow(onListing: (listing: Listing) => void): void;
  /** A listing that holds this job if Slurm has it, and what a look at its files found. */
  look(jobId: string): Promise<{ listing: Listing; search?: Search }>;
  /** A listing with the jobs that ended lately. */
  ended(): Promise<Listing>;
  close(): Promise<void>;
}

/** As users type it, or by the raw number of an array's task. */
export function findJob<T>(
  jobs: readonly T[],
  wanted: string,
  idsOf: (job: T) => readonly [string, number],
): T | undefined {
  return jobs.find((job) => idsOf(job)[0] === wanted) ?? jobs.find((job) => String(idsOf(job)[1]) === wanted);
}

/** Whether two ids belong to one array or one heterogeneous job. */
export function areRelated(a: string, b: string): boolean {
  return a.split(/[_+]/)[0] === b.split(/[_+]/)[0];
}
