/** The labels from one of xplogger's records. What the record lacks is empty. */
export interface Experiment {
  readonly project: string;
  readonly mongoId: string;
  readonly gitIssueId: string;
  readonly scriptId: string;
}

/** Where the records are. */
export interface RecordStore {
  /** For messages. It holds no password. */
  readonly name: string;
  /** The records that are not yet analysed and have one of these ids. */
  find(ids: readonly (string | number)[], signal: AbortSignal): AsyncIterable<unknown> | Iterable<unknown>;
  close(): Promise<void> | void;
}

export interface Match {
  readonly experiment: Experiment;
  /** The lower, the better the id fits. */
  readonly rank: number;
}
