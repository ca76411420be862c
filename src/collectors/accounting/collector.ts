import { setTimeout } from 'node:timers/promises';
import { resolveScope } from '../../config/scope.js';
import type { FinishedJob } from '../../model/finished-job.js';
import {
  type Collector,
  type CollectorContext,
  type CollectResult,
  rejectedRowHandler,
} from '../../runtime/collector.js';
import { StateFile } from '../../runtime/state-file.js';
import { SlurmError } from '../../slurm/error.js';
import { readFinishedJobs, type Window } from '../../slurm/sacct.js';
import { Slicer } from '../../slurm/slicer.js';
import { Books } from './ledger.js';
import { SlurmClock } from './slurm-clock.js';
import { ACCOUNTING_STATE, type StoredAccounting } from './stored.js';

const WIDEST_SLICE = 8 * 3600;
/** Only a catch-up needs more than one. */
const MAX_CALLS_PER_POLL = 8;
const SAVE_PATIENCE_MS = 3000;

/** Finished jobs from sacct: one call per poll over a short, overlapping window. */
export class AccountingCollector implements Collector {
  readonly name = 'accounting';
  readonly interval: number;
  readonly timeout: number;
  readonly #context: CollectorContext;
  readonly #ask: (window: Window, signal: AbortSignal) => Promise<FinishedJob[]>;
  readonly #slicer: Slicer;
  readonly #slurmClock: SlurmClock;
  readonly #state: StateFile<StoredAccounting> | undefined;
  #books: Books | undefined;
  /** Until then the counters could be lower than they were before a restart, which would read as a reset. */
  #hasCaughtUp = false;

  constructor(context: CollectorContext) {
    const { config, caller, store, run, state, warnings } = context;
    this.#context = context;
    this.interval = config['collector.accounting.interval'];
    this.timeout = 2 * config['slurm.timeout'] + 10;
    this.#state = state && !state.readOnly ? new StateFile(ACCOUNTING_STATE, state, warnings) : undefined;
    const onRejected = rejectedRowHandler(context, 'sacct');
    this.#ask = (window, signal) =>
      readFinishedJobs(run, resolveScope(config, caller, store.snapshot.site), window, onRejected, signal);
    this.#slicer = new Slicer(this.#ask, WIDEST_SLICE);
    this.#slurmClock = new SlurmClock(context.clock);
  }

  async collect(signal: AbortSignal): Promise<CollectResult> {
    const { config, store } = this.#context;
    const keeping = { retention: config['accounting.retention'], cap: config['jobs.max-finished'] };
    this.#books ??= new Books(keeping, this.#now(), await this.#state?.load());
    const books = this.#books;
    await books.recent.watch(store.snapshot, this.#now());
    try {
      await this.#read(books, signal);
    } catch (error) {
      if (error instanceof SlurmError && error.kind === 'unsupported') {
        if (store.snapshot.accounting) store.update({ accounting: undefined });
        return { unsupported: error.message };
      }
      books.position.fail();
      await this.#publish(books);
      throw error;
    }
    await this.#publish(books);
    return 'done';
  }

  #now(): number {
    return this.#slurmClock.now();
  }

  async #read(books: Books, signal: AbortSignal): Promise<void> {
    const { clock, config } = this.#context;
    const doubt = this.#slurmClock.doubt(this.interval);
    if (doubt) this.#followStep(books, await this.#ask(doubt, signal));
    const [now, deadline] = [this.#now(), clock.steady() + config['slurm.timeout']];
    for (let calls = 0; calls < MAX_CALLS_PER_POLL && clock.steady() < deadline; calls++) {
      const slice = await this.#slicer.next(books.position.next(now), signal);
      // A recheck can come upon the new time first. The next poll reads the slice again, by the right clock.
      if (this.#followStep(books, slice.jobs)) return;
      if (slice.jobs.some((job) => books.isNew(job))) this.#slurmClock.confirm();
      await books.enter(slice, now, clock.steady());
      if (slice.to < now) continue;
      this.#hasCaughtUp = true;
      return;
    }
  }

  /** Takes over this host's stepped clock if one of the jobs has newly ended by it. Returns whether it did. */
  #followStep(books: Books, jobs: readonly FinishedJob[]): boolean {
    const doubt = this.#slurmClock.doubt(this.interval);
    const isProof = (job: FinishedJob): boolean =>
      doubt !== undefined && job.endTime >= doubt.from && job.endTime <= doubt.to && books.isNew(job);
    if (!jobs.some(isProof)) return false;
    this.#slurmClock.follow();
    return true;
  }

  async #publish(books: Books): Promise<void> {
    const { store, warnings } = this.#context;
    await books.expire(this.#now());
    if (this.#state) {
      // Saved first, so that a crash never takes back a count that was shown. A slow disk is not waited for.
      const rows = await books.toStored();
      await Promise.race([this.#state.save(() => rows), setTimeout(SAVE_PATIENCE_MS, undefined, { ref: false })]);
    }
    if (!this.#hasCaughtUp) return;
    if (books.tally.hasOverflowed)
      warnings.warn('tally', {}, 'too many accounts and partitions; further ones count as "(other)"');
    store.update({
      accounting: { jobs: books.recent.views, omitted: books.recent.omitted, series: books.tally.show() },
    });
  }
}
