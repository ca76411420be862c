import type { RecordStore } from '../collectors/experiments/records.js';
import type { Caller } from '../config/scope.js';
import type { Config } from '../config/settings.js';
import type { Telemetry } from '../prometheus/telemetry.js';
import type { CommandName, RunCommand } from '../slurm/command.js';
import type { OnRejectedRow } from '../slurm/rows.js';
import type { Clock } from '../util/clock.js';
import type { Logger, WarningLog } from '../util/log.js';
import type { StateLocation } from './state-file.js';
import type { Store } from './store.js';

export type CollectorName = 'jobs' | 'progress' | 'usage' | 'accounting' | 'experiments';

export type CollectResult =
  | 'done'
  /** It needs a current job list, and runs again as soon as there is one. */
  | 'waiting'
  /** The site lacks the feature, which is no fault. The text says what is missing. */
  | { readonly unsupported: string };

/** A collector fetches, and puts its part into the store. When and how often is the runner's business. */
export interface Collector {
  readonly name: CollectorName;
  /** Seconds. */
  readonly interval: number;
  readonly timeout: number;
  /** Throws on failure. */
  collect(signal: AbortSignal): Promise<CollectResult>;
  close?(): Promise<void> | void;
}

export interface CollectorContext {
  readonly config: Config;
  readonly caller: Caller;
  readonly store: Store;
  /** Set with --state.dir. */
  readonly state: StateLocation | undefined;
  readonly run: RunCommand;
  /** Set with --demo. */
  readonly simulatedRecords?: RecordStore;
  readonly clock: Clock;
  readonly telemetry: Telemetry;
  readonly log: Logger;
  readonly warnings: WarningLog;
}

export function rejectedRowHandler({ telemetry, warnings }: CollectorContext, command: CommandName): OnRejectedRow {
  return (reason, job) => {
    telemetry.rejectedRows.inc({ command });
    warnings.warn(`${command} ${job} ${reason}`, { command, job, reason }, 'skipped a row that cannot be read');
  };
}
