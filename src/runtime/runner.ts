import type { CollectorStatus } from '../model/collector-status.js';
import { SlurmError } from '../slurm/error.js';
import { getOrCreate } from '../util/collections.js';
import { messageOf } from '../util/errors.js';
import { formatDuration } from '../util/format.js';
import { type Collector, CollectorError, type Deps } from './collector.js';
import { StatusLog } from './status-log.js';
import type { Store } from './store.js';

/** A collector, and when to run it. Times are in seconds. */
export interface Task {
  readonly name: string;
  readonly collector: Collector<unknown>;
  readonly needsJobs?: boolean;
  readonly interval: number;
  readonly maxAge?: number;
}

type RunnerContext = Pick<Deps, 'clock' | 'log'> & { readonly store: Store };
type Outcome = Pick<CollectorStatus, 'state' | 'detail' | 'fix'>;

const JITTER = 0.1;
const MAX_BACK_OFF = 4;
/** A site can gain a feature, but not often. */
const UNSUPPORTED_RETRY = 3600;

/** Seconds to rest after a run. `random` is from 0 to 1. */
export function restAfter(status: CollectorStatus, interval: number, random: number): number {
  if (status.state === 'unsupported') return Math.max(interval, UNSUPPORTED_RETRY);
  const backOff = Math.min(2 ** Math.max(status.failuresInARow - 1, 0), MAX_BACK_OFF);
  // However slow a run was, the cluster gets half an interval of peace.
  const rest = Math.max(interval * backOff - status.duration, interval / 2);
  return rest * (1 + JITTER * (2 * random - 1));
}

function failure(error: unknown): Outcome {
  const fix = error instanceof SlurmError || error instanceof CollectorError ? error.fix : undefined;
  return { state: 'failed', detail: messageOf(error), fix };
}

/**
 * Runs the collectors, and puts their data into the store. A collector never overlaps itself, and one that fails is
 * tried less and less often.
 */
export class Runner {
  readonly #tasks: readonly Task[];
  readonly #context: RunnerContext;
  readonly #statuses = new Map<string, CollectorStatus>();
  readonly #logs = new Map<string, StatusLog>();
  readonly #timers = new Map<Task, NodeJS.Timeout>();
  readonly #expiries = new Map<Task, NodeJS.Timeout>();
  readonly #underWay = new Set<AbortController>();
  #onRun: (status: CollectorStatus) => void = () => {};
  #stopped = false;

  constructor(tasks: readonly Task[], context: RunnerContext) {
    this.#tasks = tasks;
    this.#context = context;
  }

  /** Of the collectors that have run. Waiting shows only once the jobs collector has failed, not during start-up. */
  get statuses(): CollectorStatus[] {
    const isOutage = this.#statuses.get('jobs')?.state === 'failed';
    return this.#tasks
      .flatMap(({ name }) => this.#statuses.get(name) ?? [])
      .filter(({ state, lastSuccess }) => state !== 'waiting' || isOutage || lastSuccess !== undefined);
  }

  /** Some collector has yet to finish its first run. */
  get isStarting(): boolean {
    return this.statuses.length < this.#tasks.length;
  }

  /** Runs each collector once: the first, which the others may need, and then those side by side. */
  async runEach(): Promise<void> {
    for (const some of [this.#tasks.slice(0, 1), this.#tasks.slice(1)]) {
      if (!this.#stopped) await Promise.all(some.map((task) => this.run(task)));
    }
  }

  /** Runs every collector on its schedule, and calls `onRun` after each run. */
  start(onRun: (status: CollectorStatus) => void): void {
    this.#onRun = onRun;
    this.#context.store.onChange(() => {
      const { snapshot } = this.#context.store;
      for (const task of this.#tasks) {
        if (task.collector.notice?.(snapshot) && this.#timers.has(task)) this.#schedule(task, 0);
      }
      if (!snapshot.jobs?.isCurrent) return;
      for (const task of this.#timers.keys()) {
        if (this.#statuses.get(task.name)?.state === 'waiting') this.#schedule(task, 0);
      }
    });
    for (const task of this.#tasks) this.#schedule(task, this.#statuses.has(task.name) ? task.interval : 0);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const timer of [...this.#timers.values(), ...this.#expiries.values()]) clearTimeout(timer);
    for (const run of this.#underWay) run.abort(new Error('the exporter is stopping'));
    await Promise.all(this.#tasks.map(({ collector }) => collector.close?.()));
  }

  /** Runs one collector now. */
  async run(task: Task): Promise<CollectorStatus> {
    const { clock, log } = this.#context;
    const { name, collector } = task;
    const before = this.#statuses.get(name);
    const run = new AbortController();
    const late = (): void => run.abort(new Error(`it did not finish within ${formatDuration(collector.timeout)}`));
    const timer = setTimeout(late, Math.min(collector.timeout * 1000, 2 ** 31 - 1));
    this.#underWay.add(run);
    const started = clock.steady();
    const outcome = await this.#collect(task, run.signal);
    clearTimeout(timer);
    this.#underWay.delete(run);

    const status: CollectorStatus = {
      name,
      ...outcome,
      duration: clock.steady() - started,
      lastSuccess: outcome.state === 'ok' ? clock.wall() : before?.lastSuccess,
      failuresInARow: outcome.state === 'failed' ? (before?.failuresInARow ?? 0) + 1 : 0,
    };
    this.#statuses.set(name, status);
    if (!this.#stopped) getOrCreate(this.#logs, name, () => new StatusLog(log)).report(status, clock.steady());
    return status;
  }

  #schedule(task: Task, seconds: number): void {
    if (this.#stopped) return;
    clearTimeout(this.#timers.get(task));
    const onTime = async (): Promise<void> => {
      this.#timers.delete(task);
      const status = await this.run(task);
      this.#schedule(task, restAfter(status, task.interval, Math.random()));
      if (!this.#stopped) this.#onRun(status);
    };
    this.#timers.set(task, setTimeout(onTime, seconds * 1000));
  }

  async #collect(task: Task, signal: AbortSignal): Promise<Outcome> {
    const { snapshot } = this.#context.store;
    if (task.needsJobs && !snapshot.jobs?.isCurrent)
      return { state: 'waiting', detail: 'there is no current job list' };
    try {
      const { data, error } = await task.collector.collect(snapshot, signal);
      // Data that expired during a run that failed must not come back.
      if (error === undefined || task.maxAge === undefined || this.#expiries.has(task)) this.#publish(task, data);
      if (error !== undefined) throw error;
      this.#postponeExpiry(task);
      return { state: 'ok' };
    } catch (error) {
      if (!(error instanceof SlurmError && error.kind === 'unsupported')) {
        return failure(signal.aborted ? signal.reason : error);
      }
      this.#publish(task, undefined);
      return { state: 'unsupported', detail: error.message };
    }
  }

  #publish({ name }: Task, data: unknown): void {
    const { store } = this.#context;
    if (store.snapshot[name] !== data) store.update({ [name]: data });
  }

  #postponeExpiry(task: Task): void {
    if (task.maxAge === undefined) return;
    const expire = (): void => {
      this.#expiries.delete(task);
      this.#publish(task, undefined);
    };
    clearTimeout(this.#expiries.get(task));
    // Between two runs that succeed the data never expires, whatever the settings.
    this.#expiries.set(task, setTimeout(expire, 1000 * Math.max(task.maxAge, 2 * task.interval)).unref());
  }
}
