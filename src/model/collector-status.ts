/** How a collector's last run went. */
export interface CollectorStatus {
  readonly name: string;
  readonly state: 'ok' | 'failed' | 'waiting' | 'unsupported';
  /** The error, or what the site lacks. */
  readonly detail?: string;
  /** What the user can do about the error. */
  readonly fix?: string;
  readonly duration: number;
  /** Unix time. */
  readonly lastSuccess: number | undefined;
  readonly failuresInARow: number;
}
