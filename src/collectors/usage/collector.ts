import { isPrivileged } from '../../config/scope.js';
import { count, MANY } from '../../config/setting.js';
import type { AttemptKey, Job } from '../../model/job.js';
import type { Site } from '../../model/site.js';
import type { Snapshot, UsageSweep } from '../../model/snapshot.js';
import type { Usage } from '../../model/usage.js';
import { memoryPressure } from '../../model/usage.js';
import type { Collected, Collector, Deps } from '../../runtime/collector.js';
import { SlurmError } from '../../slurm/error.js';
import { forEachPaced } from '../../util/pace.js';
import { UsageLedger } from './ledger.js';
import { planCycle } from './turns.js';

export const USAGE_SETTINGS = {
  'usage.max-jobs-per-cycle': count(100, 1, MANY, 'Most jobs that sstat is asked about per cycle'),
} as const;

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
export class UsageCollector implements Collector<UsageSweep> {
  readonly #interval: number;
  readonly timeout: number;
  readonly #deps: Deps<typeof USAGE_SETTINGS>;
  readonly #cycleSeconds: number;
  #entries = new Map<AttemptKey, Entry>();
  #nextTicket = 0;

  constructor(deps: Deps<typeof USAGE_SETTINGS>, interval: number) {
    this.#deps = deps;
    this.#interval = interval;
    this.#cycleSeconds = Math.max(this.#interval, deps.config['slurm.timeout']);
    this.timeout = this.#cycleSeconds + deps.config['slurm.timeout'] + 5;
  }

  async collect({ jobs, site, usage: last }: Snapshot, signal: AbortSignal): Promise<Collected<UsageSweep>> {
    const { config, clock } = this.#deps;
    if (site?.memoryAccounting === 'none') {
      throw new SlurmError('unsupported', 'JobAcctGatherType is not set, so Slurm measures no usage');
    }
    const { running, hiddenJobs } = await this.#sync(jobs?.list ?? [], site);
    const { chosen, cyclesPerSweep } = await planCycle(running, config['usage.max-jobs-per-cycle']);

    const started = clock.steady();
    const { asked, error } = await this.#askAll(chosen, started + this.#cycleSeconds, signal);
    const seconds = clock.steady() - started;
    const cycles = asked < chosen.length ? Math.max(cyclesPerSweep, running.length / asked) : cyclesPerSweep;
    // A cycle that failed says nothing of the pace, and an outage must not lengthen the life of old samples.
    const sweepSeconds = error
      ? (last?.sweepSeconds ?? cyclesPerSweep * this.#interval)
      : cycles * Math.max(this.#interval, seconds + this.#interval / 2);

    const samples = new Map<AttemptKey, Usage>();
    await forEachPaced(this.#entries, ([attempt, { ledger }]) => ledger.latest && samples.set(attempt, ledger.latest));
    const maxAge = Math.max(2 * sweepSeconds, SHORTEST_SAMPLE_LIFE);
    return { data: { samples, sweepSeconds, maxAge, visibleJobs: running.length, hiddenJobs }, error };
  }

  async #sync(jobs: readonly Job[], site: Site | undefined): Promise<{ running: Entry[]; hiddenJobs: number }> {
    const { caller } = this.#deps;
    const maySeeAll = isPrivileged(caller, site);
    const entries = new Map<AttemptKey, Entry>();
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
      if (asked > 0 && (this.#deps.clock.steady() > deadline || (errors.length >= 3 && !succeeded))) break;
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
    const { slurm, clock } = this.#deps;
    const ids = batch.map(({ job }) => job.rawId);
    const live = await slurm.liveSteps(ids, signal);
    for (const entry of batch) {
      const steps = live.get(entry.job.rawId);
      if (steps) entry.ledger.record(entry.job, steps, Math.floor(clock.wall()), clock.steady());
      entry.alone = false;
      entry.isNearLimit = memoryPressure(entry.job, entry.ledger.latest) >= NEAR_MEMORY_LIMIT;
    }
  }
}
