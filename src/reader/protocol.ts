import type { Search } from '../progress/sources/index.js';
import type { JobRef, SourceSettings } from '../progress/sources/source.js';
import type { Bytes } from '../util/text.js';

/** The reader process's one argument. */
export interface ReaderSettings {
  /** Seconds per file operation. */
  readonly timeout: number;
  readonly sources: SourceSettings;
}

/** A reader keeps nothing about a job, so that it can be killed at any time. */
export interface ReadRequest {
  readonly job: JobRef;
  /** From this job's last reply. */
  readonly memo: string | undefined;
  /** Also look again at files that were missing or of no use. */
  readonly probe: boolean;
  /** Mount points that must not be touched. */
  readonly avoid: readonly Bytes[];
}

export interface ReadReply extends Search {
  /** What is known of the job's files. Only a reader looks inside. */
  readonly memo: string;
  /** Whether any file needs a look in a round that is not a probe. */
  readonly watching: boolean;
  /** The mount on which an operation timed out. The reader that says so has a stuck thread. */
  readonly stuckOn?: Bytes;
  /** A mount that the job needed and had to avoid. */
  readonly avoided?: Bytes;
}

export interface ToReader {
  readonly id: number;
  readonly request: ReadRequest;
}

/** Each message holds a list of these. `waiting` says that the file system, not the processor, holds the reader up. */
export type FromReader = { readonly id: number; readonly reply: ReadReply } | 'alive' | 'waiting';
