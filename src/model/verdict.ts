/** The `risk` label, the most urgent first. */
export const RISK_KINDS = ['time', 'memory', 'stalled', 'idle', 'never_runnable'] as const;
export type RiskKind = (typeof RISK_KINDS)[number];

/** A `warning` is worth a message to the job's owner. `info` is shown, and sent to nobody. */
export type Severity = 'warning' | 'info';

export interface Risk {
  readonly kind: RiskKind;
  readonly severity: Severity;
  /** What is wrong, with the figures. It may hold part of the job's name, and is text like that. */
  readonly message: string;
  /** A command or an sbatch option to paste. */
  readonly advice?: string;
  /** The Unix time at which the job is expected to be killed. */
  readonly deadline?: number;
}

/** The share of a time limit or a memory request from which a job is near it. */
export const NEAR_LIMIT = 0.9;
