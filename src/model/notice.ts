import type { RiskKind, Severity } from './verdict.js';

/** One thing to tell about one job. */
export interface Notice {
  /** It is told once for each key. */
  readonly key: string;
  /** Notices with one topic are told together, with a count. */
  readonly topic: string;
  readonly status: 'firing' | 'resolved' | 'ended';
  /** Undefined for a job that ended well. */
  readonly risk: RiskKind | undefined;
  readonly severity: Severity;
  /** What became of the job, in a few words: `will run out of time`. */
  readonly headline: string;
  readonly message: string;
  readonly advice: string | undefined;
  readonly jobId: string;
  /** The array's number, for one of its tasks. */
  readonly arrayId?: string;
  readonly user: string;
  readonly name: string;
  /** How many jobs or tasks it stands for. */
  readonly count: number;
  readonly submitTime: number;
  /** The Unix time after which it is no use. */
  readonly deadline?: number;
  /** It is not for the job's owner, but for those who run the daemon. */
  readonly isForOperators?: boolean;
}
