/** Why Slurm gave no answer. Callers decide by this, and never by a message's words. */
export type SlurmErrorKind =
  /** The command is not on PATH. */
  | 'not_installed'
  /** The command finds no slurm.conf that it can read. */
  | 'not_configured'
  /** munge, or whatever stands for it, refused or is not running. */
  | 'unauthenticated'
  /** slurmctld, or for sacct slurmdbd, does not answer. */
  | 'unreachable'
  /** The caller may not ask this. */
  | 'denied'
  /** A user in the filter does not exist. */
  | 'unknown_user'
  /** The site lacks the feature, which is no fault. */
  | 'unsupported'
  /** The site's MaxQueryTimeRange refuses so wide a window. */
  | 'range_refused'
  | 'timeout'
  | 'too_large'
  /** Anything else, such as a crash or output that was cut off. */
  | 'failed';

export class SlurmError extends Error {
  readonly kind: SlurmErrorKind;
  /** What the user can do about it. */
  readonly fix: string;

  constructor(
    kind: SlurmErrorKind,
    message: string,
    fix = 'run the command by hand as this user, and see what it says',
  ) {
    super(message);
    this.kind = kind;
    this.fix = fix;
  }
}
