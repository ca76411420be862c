import type { PatternJob } from '../../slurm/file-pattern.js';
import type { Job } from '../../slurm/job.js';
import type { Bytes } from '../../util/text.js';
import type { Problem } from '../outcomes.js';

/** The `source` label. */
export type SourceName = 'file' | 'comment';

/** The part of a job that the reader process gets. */
export type JobRef = PatternJob & Pick<Job, 'uid' | 'gid' | 'startTime' | 'comment' | 'stdOut' | 'stdErr'>;

export interface SourceSettings {
  readonly filePatterns: readonly string[];
}

export interface Reading {
  readonly fraction: number;
  /** Unix time, where the source can tell. */
  readonly writtenAt?: number;
}

/** The result of looking in one place. It never holds a file's content. */
export type Finding = { readonly path?: Bytes } & (
  | { readonly outcome: 'ok'; readonly reading: Reading }
  | { readonly outcome: Problem }
);

/** What a source learns about a job besides its progress. */
export interface Facts {
  readonly resumable?: boolean;
}

export interface FileSpec<T> {
  readonly limit: number;
  /** Of a larger file, read the last `limit` bytes. Without this, it is refused. */
  readonly tail?: boolean;
  /** Refuse a file that was last written before this attempt of the job started. */
  readonly thisAttempt?: boolean;
  /** Runs only when the file has changed. The result must survive JSON. */
  parse(content: Buffer, isTail: boolean): T;
}

export type FileResult<T> = { readonly value: T; readonly writtenAt: number } | { readonly problem: Problem };

/** A source's only way to a job's files. It checks the owner, the type and the size, and survives a hung mount. */
export interface JobFiles {
  read<T>(path: Bytes, spec: FileSpec<T>): Promise<FileResult<T>>;
}

export interface SourceContext {
  readonly job: JobRef;
  readonly files: JobFiles;
  readonly settings: SourceSettings;
  /** Records a fact, whether or not this source gives the progress. */
  learn(facts: Facts): void;
}

export interface Source {
  readonly name: SourceName;
  /** Yields a finding for each place it looks. It is not resumed after an `ok`. */
  find(context: SourceContext): AsyncIterable<Finding> | Iterable<Finding>;
}
