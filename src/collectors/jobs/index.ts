import { setTimeout as sleep } from 'node:timers/promises';
import { describeScope, resolveScope } from '../../config/scope.js';
import {
  type Collector,
  type CollectorContext,
  type CollectResult,
  rejectedRowHandler,
} from '../../runtime/collector.js';
import { readSite } from '../../slurm/site.js';
import { readQueue } from '../../slurm/squeue.js';
import { messageOf } from '../../util/errors.js';

const SITE_REFRESH = 3600;
const POLLS_PER_SITE_RETRY = 10;

/** One squeue call per poll, and the cluster's configuration once an hour. */
export class JobsCollector implements Collector {
  readonly name = 'jobs';
  readonly interval: number;
  readonly timeout: number;
  readonly #context: CollectorContext;
  readonly #closing = new AbortController();
  #expiry: NodeJS.Timeout | undefined;
  #siteDueAt: number;

  constructor(context: CollectorContext) {
    this.#context = context;
    this.interval = context.config['collector.jobs.interval'];
    this.timeout = 2 * context.config['slurm.timeout'] + 5;
    this.#siteDueAt = context.clock.steady() + (context.store.snapshot.site ? SITE_REFRESH : 0);
  }

  async collect(signal: AbortSignal): Promise<CollectResult> {
    const { store } = this.#context;
    try {
      await this.#poll(signal);
    } catch (error) {
      const { queue } = store.snapshot;
      if (queue?.isCurrent) store.update({ queue: { ...queue, isCurrent: false } });
      throw error;
    }
    return 'done';
  }

  close(): void {
    clearTimeout(this.#expiry);
    this.#closing.abort();
  }

  async #poll(signal: AbortSignal): Promise<void> {
    const { config, caller, store, run, clock, warnings } = this.#context;
    const scope = resolveScope(config, caller, store.snapshot.site);
    const { jobs, unknownUsers } = await readQueue(run, scope, rejectedRowHandler(this.#context, 'squeue'), signal);
    const queue = { jobs, polledAt: clock.steady(), timestamp: clock.wall(), isCurrent: true };
    for (const user of unknownUsers) warnings.warn(user, { user }, 'squeue does not know a user in --slurm.user');

    // Between two polls that succeed the list never expires, whatever the settings.
    const maxAge = Math.max(config['collector.jobs.max-age'], 2 * this.interval);
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => store.update({ queue: undefined }), maxAge * 1000).unref();
    store.update({ queue });
    if (clock.steady() < this.#siteDueAt) return;
    this.#siteDueAt = Number.POSITIVE_INFINITY;
    // An scontrol that hangs must not hold up the next poll.
    const patience = sleep((this.interval / 2) * 1000, undefined, { ref: false });
    await Promise.race([this.#refreshSite(this.#closing.signal), patience]);
  }

  async #refreshSite(signal: AbortSignal): Promise<void> {
    const { config, caller, store, run, clock, log, warnings } = this.#context;
    const scope = (): string => describeScope(resolveScope(config, caller, store.snapshot.site));
    const before = scope();
    try {
      store.update({ site: await readSite(run, signal) });
      this.#siteDueAt = clock.steady() + SITE_REFRESH;
    } catch (error) {
      this.#siteDueAt = clock.steady() + Math.min(POLLS_PER_SITE_RETRY * this.interval, SITE_REFRESH);
      if (!signal.aborted)
        warnings.warn('site', { cause: messageOf(error) }, "cannot read the cluster's configuration");
    }
    if (scope() !== before) log.info({ scope: scope() }, 'scope changed, now that SlurmUser is known');
  }
}
