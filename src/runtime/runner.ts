import type { CollectorStatus } from '../model/collector-status.js';
import type { JobList } from '../model/snapshot.js';
import { SlurmError } from '../slurm/error.js';
import { getOrCreate } from '../util/collections.js';
import { messageOf } from '../util/errors.js';
import { formatDuration } from '../util/format.js';
import { type Collector, CollectorError, type Deps } from './collector.js';
import { patienceWith, restAfter, restUntilList } from './schedule.js';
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

function failure(error: unknown): Outcome {
  const fix = error instanceof SlurmError || error instanceof CollectorError ? error.fix : undefined;
  return { state: 'failed', detail: messageOf(error), fix };
}

/**
 * Runs the collectors, and puts their data into the store. A collector never overlaps itself, and one that fails is
 * tried less and less often.
 */
export class Runner {
  /** Resolves once the collectors that started with the latest job list are done, or have had their time. */
  caughtUp: Promise<unknown> = Promise.resolve();
  readonly #tasks: readonly Task[];
  readonly #context: RunnerContext;
  readonly #statuses = new Map<string, CollectorStatus>();
  readonly #logs = new Map<string, StatusLog>();
  readonly #timers = new Map<Task, NodeJS.Timeout>();
  /** The steady time from which a new job list starts a task that is waiting for its timer. */
  readonly #readyAt = new Map<Task, number>();
  readonly #listInterval: number;
  readonly #expiries = new Map<Task, NodeJS.Timeout>();
  readonly #underWay = new Set<AbortController>();
  #onRun: (status: CollectorStatus) => void = () => {};
  #stopped = false;

  constructor(tasks: readonly Task[], context: RunnerContext) {
    this.#tasks = tasks;
    this.#context = context;
    this.#listInterval = tasks.find(({ name }) => name === 'jobs')?.interval ?? Infinity;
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
    let list: JobList | undefined;
    this.#context.store.onChange(() => {
      const { snapshot } = this.#context.store;
      for (const task of this.#tasks) {
        if (task.collector.notice?.(snapshot) && this.#timers.has(task)) this.#schedule(task, 0);
      }
      if (!snapshot.jobs?.isCurrent || snapshot.jobs === list) return;
      list = snapshot.jobs;
      this.#startWith(list);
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
    this.#timers.set(
      task,
      setTimeout(() => this.#runAndSchedule(task), seconds * 1000),
    );
  }

  async #runAndSchedule(task: Task): Promise<void> {
    clearTimeout(this.#timers.get(task));
    this.#timers.delete(task);
    this.#readyAt.delete(task);
    const status = await this.run(task);
    const now = this.#context.clock.steady();
    if (task.needsJobs && status.state === 'ok' && task.interval >= this.#listInterval) {
      const [shortest, longest] = restUntilList(status, task.interval, this.#listInterval);
      this.#readyAt.set(task, now + shortest);
      this.#schedule(task, longest);
    } else {
      if (status.state === 'waiting') this.#readyAt.set(task, now);
      this.#schedule(task, restAfter(status, task.interval, Math.random()));
    }
    if (!this.#stopped) this.#onRun(status);
  }

  /** Collectors that start with a new list work on fresh jobs, and their data is assessed together with it. */
  #startWith({ list }: JobList): void {
    if (this.#stopped) return;
    const now = this.#context.clock.steady();
    const runs = [...this.#readyAt].filter(([, at]) => at <= now).map(([task]) => this.#runAndSchedule(task));
    this.caughtUp = new Promise((resolve) => {
      setTimeout(resolve, 1000 * patienceWith(list.length, this.#listInterval)).unref();
      void Promise.all(runs).then(resolve);
    });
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
