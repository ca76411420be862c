import { setTimeout } from 'node:timers/promises';
import { resolveScope } from '../../config/scope.js';
import type { Accounting } from '../../model/accounting.js';
import type { Site } from '../../model/site.js';
import type { JobList, Snapshot } from '../../model/snapshot.js';
import type { Collected, Collector, Deps } from '../../runtime/collector.js';
import { StateFile } from '../../runtime/state-file.js';
import { SlurmError } from '../../slurm/error.js';
import { Slicer } from '../../slurm/slicer.js';
import { forEachPaced } from '../../util/pace.js';
import { type Learnt, learntFrom } from './learnt.js';
import { HistoryLedger } from './ledger.js';
import type { HISTORY_SETTINGS } from './settings.js';
import { HISTORY_STATE, type StoredHistory } from './stored.js';

const WIDEST_SLICE = 2 * 86_400;
/** Seconds after which a run leaves the remaining slices to the next. */
const RUN_BUDGET = 30;
/** What is lost with an unsaved state is read again from sacct. */
const SAVE_INTERVAL = 3600;

/** The daemon's history. It reads the past in slices, and from then on learns from the accounting collector's polls. */
export class HistoryCollector implements Collector<Learnt> {
  readonly timeout: number;
  readonly #deps: Deps<typeof HISTORY_SETTINGS>;
  readonly #hasAccounting: boolean;
  readonly #slicer: Slicer;
  readonly #state: StateFile<StoredHistory> | undefined;
  #site: Site | undefined;
  #scope = '';
  #ledger: HistoryLedger | undefined;
  #learnt: Learnt | undefined;
  #lastPoll: Accounting | undefined;
  /** Accounting polls that are still to be learnt from. */
  #polls: Pick<Accounting, 'newlyEnded' | 'covers'>[] = [];
  #isBehind = true;
  #saved = { at: -Infinity, jobs: -1, isBehind: true };

  constructor(deps: Deps<typeof HISTORY_SETTINGS>, hasAccounting: boolean) {
    const { config, caller, slurm, state, warnings } = deps;
    this.#deps = deps;
    this.#hasAccounting = hasAccounting;
    this.timeout = RUN_BUDGET + 3 * config['slurm.timeout'] + 30;
    this.#state = state && new StateFile(HISTORY_STATE, state, warnings);
    this.#slicer = new Slicer(
      (window, signal) =>
        slurm.finished({ filter: resolveScope(config, caller, this.#site), window, site: this.#site }, signal),
      WIDEST_SLICE,
    );
  }

  notice({ accounting }: Snapshot): boolean {
    if (!accounting || accounting === this.#lastPoll) return false;
    this.#lastPoll = accounting;
    this.#polls.push({ newlyEnded: accounting.newlyEnded, covers: accounting.covers });
    return !this.#isBehind && accounting.newlyEnded.length > 0;
  }

  async collect({ site, jobs }: Snapshot, signal: AbortSignal): Promise<Collected<Learnt>> {
    this.#site = site;
    const ledger = await this.#open();
    let error: unknown;
    try {
      if (!this.#isBehind) await this.#follow(ledger);
      if (this.#isBehind || !this.#hasAccounting) await this.#catchUp(ledger, signal);
    } catch (thrown) {
      if (thrown instanceof SlurmError && thrown.kind === 'unsupported') throw thrown;
      error = thrown;
    }
    if (!this.#isBehind && jobs?.isCurrent) await this.#watch(ledger, jobs);
    this.#learnt = learntFrom(ledger.history, this.#learnt);
    if (error === undefined) await this.#saveIfDue(ledger);
    return { data: this.#learnt, error };
  }

  /** What was learnt under another filter or lookback is not used. */
  async #open(): Promise<HistoryLedger> {
    const { config, caller, clock } = this.#deps;
    const scope = JSON.stringify([resolveScope(config, caller, this.#site), config['history.lookback']]);
    if (this.#ledger && scope === this.#scope) return this.#ledger;
    const ledger = new HistoryLedger(Math.floor(clock.wall()) - config['history.lookback']);
    const rows = (await this.#state?.load()) ?? [];
    if (rows[0]?.position?.scope === scope) await ledger.restore(rows);
    [this.#ledger, this.#scope, this.#isBehind, this.#learnt] = [ledger, scope, true, undefined];
    return ledger;
  }

  #watch({ history }: HistoryLedger, { list, timestamp }: JobList): Promise<void> {
    return forEachPaced(list, (job) => job.phase === 'running' && history.watch(job, timestamp));
  }

  async #follow(ledger: HistoryLedger): Promise<void> {
    for (let poll = this.#polls.shift(); poll; poll = this.#polls.shift()) {
      // After an outage longer than its retention, the accounting collector hands on only the latest jobs.
      this.#isBehind = poll.covers.from > ledger.read;
      if (this.#isBehind) return;
      await ledger.learn(poll.newlyEnded);
      ledger.read = Math.max(ledger.read, poll.covers.to);
    }
  }

  async #catchUp(ledger: HistoryLedger, signal: AbortSignal): Promise<void> {
    const { clock } = this.#deps;
    const deadline = clock.steady() + RUN_BUDGET;
    for (let { from } = ledger.unread(Math.floor(clock.wall())); clock.steady() < deadline; from = ledger.read + 1) {
      // What they hold is in the database by now, so the slices will bring it.
      this.#polls = [];
      const [started, now] = [clock.steady(), Math.floor(clock.wall())];
      const { to, jobs } = await this.#slicer.next({ from: Math.min(from, now), to: now }, signal);
      const took = clock.steady() - started;
      await ledger.learn(jobs);
      ledger.read = to;
      this.#isBehind = to < now;
      if (!this.#isBehind) return this.#follow(ledger);
      // slurmdbd rests for as long as it worked.
      await setTimeout(1000 * took, undefined, { signal });
    }
  }

  async #saveIfDue(ledger: HistoryLedger): Promise<void> {
    const [at, { jobs }, isBehind, saved] = [this.#deps.clock.steady(), ledger.history, this.#isBehind, this.#saved];
    const isDue = saved.isBehind || at - saved.at >= (jobs === saved.jobs ? 24 : 1) * SAVE_INTERVAL;
    if (!this.#state || !isDue) return;
    this.#saved = { at, jobs, isBehind };
    // Nothing is learnt meanwhile, so the rows agree with each other.
    await this.#state.save(() => ledger.toStored(this.#scope));
  }
}
