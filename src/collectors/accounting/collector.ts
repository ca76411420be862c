import { setTimeout } from 'node:timers/promises';
import { resolveScope } from '../../config/scope.js';
import { count, MANY, time } from '../../config/setting.js';
import type { Accounting } from '../../model/accounting.js';
import type { FinishedJob } from '../../model/finished-job.js';
import type { Site } from '../../model/site.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Collected, Collector, Deps } from '../../runtime/collector.js';
import { StateFile } from '../../runtime/state-file.js';
import { SlurmError } from '../../slurm/error.js';
import type { Window } from '../../slurm/sacct.js';
import { Slicer } from '../../slurm/slicer.js';
import { forEachPaced } from '../../util/pace.js';
import { AccountingLedger } from './ledger.js';
import { SlurmClock } from './slurm-clock.js';
import { ACCOUNTING_STATE, type StoredAccounting } from './stored.js';
import { WasteCounter } from './waste.js';

export const ACCOUNTING_SETTINGS = {
  'accounting.retention': time(
    '1h',
    'How long a finished job keeps its series; also how far back the first poll looks',
    '1d',
  ),
  'jobs.max-finished': count(2000, 0, MANY, 'Finished jobs that get series of their own'),
  'waste.max-associations': count(1000, 0, MANY, 'Pairs of user and account that get waste counters of their own'),
} as const;

const WIDEST_SLICE = 8 * 3600;
/** Only a catch-up needs more than one. */
const MAX_CALLS_PER_POLL = 8;
const SAVE_PATIENCE_MS = 3000;

/** Finished jobs from sacct: each poll reads a short, overlapping window. */
export class AccountingCollector implements Collector<Accounting> {
  readonly #interval: number;
  readonly timeout: number;
  readonly #deps: Deps<typeof ACCOUNTING_SETTINGS>;
  readonly #ask: (window: Window, signal: AbortSignal) => Promise<FinishedJob[]>;
  readonly #slicer: Slicer;
  readonly #slurmClock: SlurmClock;
  readonly #state: StateFile<StoredAccounting> | undefined;
  readonly #waste: WasteCounter;
  #site: Site | undefined;
  #ledger: AccountingLedger | undefined;
  /** Until then the counters could be lower than they were before a restart, which would read as a reset. */
  #hasCaughtUp = false;

  constructor(deps: Deps<typeof ACCOUNTING_SETTINGS>, interval: number) {
    const { config, caller, slurm, state, warnings } = deps;
    this.#deps = deps;
    this.#interval = interval;
    this.timeout = 2 * config['slurm.timeout'] + 10;
    this.#state = state && !state.readOnly ? new StateFile(ACCOUNTING_STATE, state, warnings) : undefined;
    this.#ask = (window, signal) =>
      slurm.finished({ filter: resolveScope(config, caller, this.#site), window, site: this.#site }, signal);
    this.#slicer = new Slicer(this.#ask, WIDEST_SLICE);
    this.#waste = new WasteCounter(config['waste.max-associations']);
    this.#slurmClock = new SlurmClock(deps.clock);
  }

  async collect(inputs: Snapshot, signal: AbortSignal): Promise<Collected<Accounting>> {
    const { config } = this.#deps;
    this.#site = inputs.site;
    const limits = { retention: config['accounting.retention'], cap: config['jobs.max-finished'] };
    this.#ledger ??= new AccountingLedger(limits, this.#now(), await this.#state?.load());
    const ledger = this.#ledger;
    await ledger.recent.watch(inputs, this.#now());
    await this.#waste.watch(inputs, this.#deps.clock.steady());
    try {
      await this.#read(ledger, signal);
    } catch (error) {
      if (error instanceof SlurmError && error.kind === 'unsupported') throw error;
      ledger.position.fail();
      return { data: await this.#saveAndShow(ledger, inputs.accounting), error };
    }
    return { data: await this.#saveAndShow(ledger, inputs.accounting) };
  }

  #now(): number {
    return this.#slurmClock.now();
  }

  async #read(ledger: AccountingLedger, signal: AbortSignal): Promise<void> {
    const { clock, config } = this.#deps;
    this.#slurmClock.followUnlessStepped();
    const proof = this.#slurmClock.proofWindow(this.#interval);
    if (proof) this.#followStep(ledger, await this.#ask(proof, signal));
    const [now, deadline] = [this.#now(), clock.steady() + config['slurm.timeout']];
    for (let calls = 0; calls < MAX_CALLS_PER_POLL && clock.steady() < deadline; calls++) {
      const slice = await this.#slicer.next(ledger.position.next(now), signal);
      // A recheck can come upon the new time first. The next poll reads the slice again, by the right clock.
      if (this.#followStep(ledger, slice.jobs)) return;
      if (slice.jobs.some((job) => ledger.isNew(job))) this.#slurmClock.confirm();
      await ledger.enter(slice, now, clock.steady());
      if (slice.to < now) continue;
      this.#hasCaughtUp = true;
      return;
    }
  }

  /** Takes over this host's stepped clock if one of the jobs has newly ended by it. Returns whether it did. */
  #followStep(ledger: AccountingLedger, jobs: readonly FinishedJob[]): boolean {
    const window = this.#slurmClock.proofWindow(this.#interval);
    const isProof = (job: FinishedJob): boolean =>
      window !== undefined && job.endTime >= window.from && job.endTime <= window.to && ledger.isNew(job);
    if (!jobs.some(isProof)) return false;
    this.#slurmClock.follow();
    return true;
  }

  async #saveAndShow(ledger: AccountingLedger, last: Accounting | undefined): Promise<Accounting | undefined> {
    const { warnings } = this.#deps;
    await ledger.expire(this.#now());
    if (this.#state) {
      // Saved first, so that a crash never takes back a count that was shown. A slow disk is not waited for.
      const rows = await ledger.toStored();
      await Promise.race([this.#state.save(() => rows), setTimeout(SAVE_PATIENCE_MS, undefined, { ref: false })]);
    }
    if (!this.#hasCaughtUp) return last;
    if (ledger.tally.hasOverflowed)
      warnings.warn('tally', {}, 'too many accounts and partitions; further ones count as "(other)"');
    const newlyEnded = ledger.takeNewlyEnded();
    await forEachPaced(newlyEnded, (job) => this.#waste.add(job, ledger.recent.isResumable(job)));
    return {
      jobs: ledger.recent.views,
      omitted: ledger.recent.omitted,
      series: ledger.tally.show(),
      waste: this.#waste.show(),
      omittedWaste: this.#waste.omitted,
      newlyEnded,
      covers: { from: this.#now() - this.#deps.config['accounting.retention'], to: ledger.position.marks.read },
    };
  }
}
