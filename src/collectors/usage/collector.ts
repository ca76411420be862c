import { memoryPressure } from '../../assess/risks.js';
import { isPrivileged } from '../../config/scope.js';
import type { Job } from '../../model/job.js';
import {
  type Collector,
  type CollectorContext,
  type CollectResult,
  rejectedRowHandler,
} from '../../runtime/collector.js';
import { readLiveSteps } from '../../slurm/sstat.js';
import { forEachPaced } from '../../util/pace.js';
import { type Usage, UsageLedger } from './ledger.js';
import { planCycle } from './turns.js';

/** Jobs per sstat call. A dead node stalls a call for 10 s per job, and a call that times out gives nothing. */
const BATCH = 25;
const NEAR_MEMORY_LIMIT = 0.8;
const SHORTEST_SAMPLE_LIFE = 300;

interface Entry {
  job: Job;
  ticket: number;
  isNearLimit: boolean;
  /** Its last call failed. It is asked about alone until one succeeds, so that it cannot cost others their turn again. */
  alone: boolean;
  readonly ledger: UsageLedger;
}

/** Live memory, CPU time and GPU use from sstat, which is expensive, within a budget per cycle. */
export class UsageCollector implements Collector {
  readonly name = 'usage';
  readonly interval: number;
  readonly timeout: number;
  readonly #context: CollectorContext;
  readonly #cycleSeconds: number;
  #entries = new Map<string, Entry>();
  #nextTicket = 0;

  constructor(context: CollectorContext) {
    this.#context = context;
    this.interval = context.config['collector.usage.interval'];
    this.#cycleSeconds = Math.max(this.interval, context.config['slurm.timeout']);
    this.timeout = this.#cycleSeconds + context.config['slurm.timeout'] + 5;
  }

  async collect(signal: AbortSignal): Promise<CollectResult> {
    const { store, config, clock } = this.#context;
    const { queue, site } = store.snapshot;
    if (site?.memoryAccounting === 'none')
      return { unsupported: 'JobAcctGatherType is not set, so Slurm measures no usage' };
    if (!queue?.isCurrent) return 'waiting';
    const { running, hiddenJobs } = await this.#sync(queue.jobs);
    const { chosen, cyclesPerSweep } = await planCycle(running, config['usage.max-jobs-per-cycle']);

    const started = clock.steady();
    const { asked, error } = await this.#askAll(chosen, started + this.#cycleSeconds, signal);
    const seconds = clock.steady() - started;
    const cycles = asked < chosen.length ? Math.max(cyclesPerSweep, running.length / asked) : cyclesPerSweep;
    // A cycle that failed says nothing of the pace, and an outage must not lengthen the life of old samples.
    const sweepSeconds = error
      ? (store.snapshot.usage?.sweepSeconds ?? cyclesPerSweep * this.interval)
      : cycles * Math.max(this.interval, seconds + this.interval / 2);

    const samples = new Map<string, Usage>();
    await forEachPaced(this.#entries, ([attempt, { ledger }]) => ledger.latest && samples.set(attempt, ledger.latest));
    const maxAge = Math.max(2 * sweepSeconds, SHORTEST_SAMPLE_LIFE);
    store.update({ usage: { samples, sweepSeconds, maxAge, visibleJobs: running.length, hiddenJobs } });
    if (error) throw error;
    return 'done';
  }

  async #sync(jobs: readonly Job[]): Promise<{ running: Entry[]; hiddenJobs: number }> {
    const { caller, store } = this.#context;
    const maySeeAll = isPrivileged(caller, store.snapshot.site);
    const entries = new Map<string, Entry>();
    const running: Entry[] = [];
    let hiddenJobs = 0;
    await forEachPaced(jobs, (job) => {
      if (job.phase !== 'running' && job.phase !== 'suspended') return;
      if (!maySeeAll && job.uid !== caller.uid) return void hiddenJobs++;
      const entry = this.#entries.get(job.attempt) ?? {
        job,
        ticket: this.#nextTicket++,
        isNearLimit: false,
        alone: false,
        ledger: new UsageLedger(),
      };
      entry.job = job;
      entries.set(job.attempt, entry);
      if (job.phase === 'running') running.push(entry);
      else entry.ledger.pause();
    });
    this.#entries = entries;
    return { running, hiddenJobs };
  }

  /** `error` is set only if no call succeeded. */
  async #askAll(
    chosen: readonly Entry[],
    deadline: number,
    signal: AbortSignal,
  ): Promise<{ asked: number; error?: unknown }> {
    const batches: Entry[][] = [];
    const together = chosen.filter((entry) => !entry.alone);
    for (let start = 0; start < together.length; start += BATCH) batches.push(together.slice(start, start + BATCH));
    for (const entry of chosen) if (entry.alone) batches.push([entry]);

    let asked = 0;
    const errors: unknown[] = [];
    let succeeded = false;
    for (const batch of batches) {
      // Three failures and no success mean trouble with Slurm, not with a job.
      if (asked > 0 && (this.#context.clock.steady() > deadline || (errors.length >= 3 && !succeeded))) break;
      asked += batch.length;
      for (const entry of batch) entry.ticket = this.#nextTicket++;
      try {
        await this.#ask(batch, signal);
        succeeded = true;
      } catch (error) {
        signal.throwIfAborted();
        errors.push(error);
        for (const entry of batch) entry.alone = true;
      }
    }
    return { asked, error: succeeded ? undefined : errors[0] };
  }

  async #ask(batch: readonly Entry[], signal: AbortSignal): Promise<void> {
    const { run, clock } = this.#context;
    const ids = batch.map(({ job }) => job.rawId);
    const live = await readLiveSteps(run, ids, rejectedRowHandler(this.#context, 'sstat'), signal);
    for (const entry of batch) {
      const steps = live.get(entry.job.rawId);
      if (steps) entry.ledger.record(entry.job, steps, Math.floor(clock.wall()), clock.steady());
      entry.alone = false;
      entry.isNearLimit = memoryPressure(entry.job, entry.ledger.latest) >= NEAR_MEMORY_LIMIT;
    }
  }
}
