import { getOrCreate } from '../util/collections.js';
import { messageOf } from '../util/errors.js';
import { formatDuration } from '../util/format.js';
import type { Collector, CollectorContext, CollectorName } from './collector.js';
import { StatusLog } from './status-log.js';

export interface CollectorStatus {
  readonly name: CollectorName;
  readonly state: 'ok' | 'failed' | 'waiting' | 'unsupported';
  /** The error, or what the site lacks. */
  readonly detail?: string;
  readonly duration: number;
  /** Unix time. */
  readonly lastSuccess: number | undefined;
  readonly failuresInARow: number;
}

type RunnerContext = Pick<CollectorContext, 'store' | 'clock' | 'log'>;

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

/** Owns all scheduling. A collector never overlaps itself, and one that fails is tried less and less often. */
export class Runner {
  readonly #collectors: readonly Collector[];
  readonly #context: RunnerContext;
  readonly #statuses = new Map<CollectorName, CollectorStatus>();
  readonly #logs = new Map<CollectorName, StatusLog>();
  readonly #timers = new Map<Collector, NodeJS.Timeout>();
  readonly #underWay = new Set<AbortController>();
  #onRun: (status: CollectorStatus) => void = () => {};
  #stopped = false;

  constructor(collectors: readonly Collector[], context: RunnerContext) {
    this.#collectors = collectors;
    this.#context = context;
  }

  /** Of the collectors that have run. Waiting shows only once the jobs collector has failed, not during start-up. */
  get statuses(): CollectorStatus[] {
    const isOutage = this.#statuses.get('jobs')?.state === 'failed';
    return this.#collectors
      .flatMap(({ name }) => this.#statuses.get(name) ?? [])
      .filter(({ state, lastSuccess }) => state !== 'waiting' || isOutage || lastSuccess !== undefined);
  }

  /** Runs each collector once: the first, which the others may need, and then those side by side. */
  async runEach(): Promise<void> {
    for (const some of [this.#collectors.slice(0, 1), this.#collectors.slice(1)]) {
      if (!this.#stopped) await Promise.all(some.map((collector) => this.#run(collector)));
    }
  }

  /** Runs every collector on its schedule, and calls `onRun` after each run. */
  start(onRun: (status: CollectorStatus) => void): void {
    this.#onRun = onRun;
    this.#context.store.onChange(() => {
      if (!this.#context.store.snapshot.queue?.isCurrent) return;
      for (const collector of this.#timers.keys()) {
        if (this.#statuses.get(collector.name)?.state === 'waiting') this.#schedule(collector, 0);
      }
    });
    for (const collector of this.#collectors)
      this.#schedule(collector, this.#statuses.has(collector.name) ? collector.interval : 0);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const run of this.#underWay) run.abort(new Error('the exporter is stopping'));
    await Promise.all(this.#collectors.map((collector) => collector.close?.()));
  }

  #schedule(collector: Collector, seconds: number): void {
    if (this.#stopped) return;
    clearTimeout(this.#timers.get(collector));
    const onTime = async (): Promise<void> => {
      this.#timers.delete(collector);
      const status = await this.#run(collector);
      this.#schedule(collector, restAfter(status, collector.interval, Math.random()));
      if (!this.#stopped) this.#onRun(status);
    };
    this.#timers.set(collector, setTimeout(onTime, seconds * 1000));
  }

  async #run(collector: Collector): Promise<CollectorStatus> {
    const { clock, log } = this.#context;
    const { name } = collector;
    const before = this.#statuses.get(name);
    const run = new AbortController();
    const late = (): void => run.abort(new Error(`it did not finish within ${formatDuration(collector.timeout)}`));
    const timer = setTimeout(late, Math.min(collector.timeout * 1000, 2 ** 31 - 1));
    this.#underWay.add(run);
    const started = clock.steady();
    let outcome: Pick<CollectorStatus, 'state' | 'detail'>;
    try {
      const result = await collector.collect(run.signal);
      if (typeof result === 'object') outcome = { state: 'unsupported', detail: result.unsupported };
      else outcome = result === 'done' ? { state: 'ok' } : { state: 'waiting', detail: 'there is no current job list' };
    } catch (error) {
      outcome = { state: 'failed', detail: messageOf(run.signal.aborted ? run.signal.reason : error) };
    }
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
}
