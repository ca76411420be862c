import { resolveScope } from '../../config/scope.js';
import type { FinishedJob } from '../../model/finished-job.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Collected, Collector, Deps } from '../../runtime/collector.js';
import { StateFile } from '../../runtime/state-file.js';
import { SlurmError } from '../../slurm/error.js';
import { messageOf } from '../../util/errors.js';
import { type Learnt, learntFrom } from './learnt.js';
import { HistoryLedger } from './ledger.js';
import type { HISTORY_SETTINGS } from './settings.js';
import { HISTORY_STATE } from './stored.js';

const PATIENCE_MS = 2000;
/** The last day is asked for first, so that it is there even if the rest takes too long or is refused. */
const FIRST_WINDOW = 86_400;

/** A command's history: what a daemon has saved, and the caller's own jobs since then. It never fails a command. */
export class QuickHistory implements Collector<Learnt> {
  readonly timeout = 30;
  readonly #deps: Deps<typeof HISTORY_SETTINGS>;
  #ledger: HistoryLedger | undefined;
  #learnt: Learnt | undefined;

  constructor(deps: Deps<typeof HISTORY_SETTINGS>) {
    this.#deps = deps;
  }

  async collect({ site }: Snapshot, signal: AbortSignal): Promise<Collected<Learnt>> {
    const { config, caller, clock, slurm } = this.#deps;
    const now = Math.floor(clock.wall());
    this.#ledger ??= await this.#open(now);
    const ledger = this.#ledger;
    const scope = resolveScope(config, caller, site);
    // None of the simulated users is the caller.
    const filter = config.demo ? scope : { ...scope, users: [caller.name] };
    const { from } = ledger.unread(now);
    const split = Math.max(now - FIRST_WINDOW, from);
    const windows = [{ from: split, to: now }, ...(split > from ? [{ from, to: split - 1 }] : [])];
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(new Error('sacct took more than 2s')), PATIENCE_MS);
    const answers: FinishedJob[][] = [];
    let fault: string | undefined;
    try {
      const either = AbortSignal.any([signal, patience.signal]);
      for (const window of windows) answers.push(await slurm.finished({ filter, window, site }, either));
    } catch (error) {
      if (error instanceof SlurmError && error.kind === 'unsupported' && ledger.history.jobs === 0) throw error;
      fault = messageOf(patience.signal.aborted ? patience.signal.reason : error);
    } finally {
      clearTimeout(timer);
    }
    await ledger.learn(answers.flat());
    if (answers.length > 0) ledger.read = now;
    this.#learnt = learntFrom(ledger.history, this.#learnt, fault);
    return { data: this.#learnt };
  }

  async #open(now: number): Promise<HistoryLedger> {
    const { config, state, warnings } = this.#deps;
    const ledger = new HistoryLedger(now - config['history.lookback']);
    if (state) await ledger.restore(await new StateFile(HISTORY_STATE, state, warnings).load());
    return ledger;
  }
}
