import { type Caller, isPrivileged } from '../config/scope.js';
import type { Site } from '../model/site.js';
import type { SlurmClient } from '../slurm/client.js';
import type { Clock } from '../util/clock.js';
import type { Store } from './store.js';

const REFRESH_SECONDS = 3600;

/** Keeps the cluster's configuration in the snapshot. It seldom changes, so it is read once an hour. */
export class SiteCache {
  readonly #slurm: SlurmClient;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #caller: Caller;
  #dueAt = Number.NEGATIVE_INFINITY;

  constructor(slurm: SlurmClient, store: Store, clock: Clock, caller: Caller) {
    this.#slurm = slurm;
    this.#store = store;
    this.#clock = clock;
    this.#caller = caller;
  }

  /** Resolves to the configuration if it was due. After a failure, which it throws, it is due again in `retrySeconds`. */
  async refreshIfDue(retrySeconds: number, signal: AbortSignal): Promise<Site | undefined> {
    if (this.#clock.steady() < this.#dueAt) return undefined;
    this.#dueAt = Number.POSITIVE_INFINITY;
    try {
      const site = await this.#slurm.site(signal);
      this.#dueAt = this.#clock.steady() + REFRESH_SECONDS;
      this.#store.update({ site: { ...site, callerRights: this.#store.snapshot.site?.callerRights } });
      if (site.privateData.length > 0 && !isPrivileged(this.#caller, site)) await this.#addRights(site, signal);
      return site;
    } catch (error) {
      this.#dueAt = this.#clock.steady() + Math.min(retrySeconds, REFRESH_SECONDS);
      throw error;
    }
  }

  async #addRights(site: Site, signal: AbortSignal): Promise<void> {
    // A site may have no accounting database. Without an answer, the outputs say only that jobs may be hidden.
    const callerRights = await this.#slurm.rights(this.#caller.name, signal).catch(() => undefined);
    if (callerRights) this.#store.update({ site: { ...site, callerRights } });
  }
}
