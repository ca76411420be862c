import { z } from 'zod';
import { type FinishedJob, recordKeyOf } from '../model/finished-job.js';
import { isMuted, type LastKnown } from '../model/last-known.js';
import { StateFile, type StateFormat, type StateLocation } from '../runtime/state-file.js';
import { keepNewest } from '../util/collections.js';
import type { WarningLog } from '../util/log.js';
import type { AssessedJob } from './assess.js';
import { projectedMemory } from './rules/memory.js';
import type { Trail } from './trail.js';

const [MOST_JOBS, MOST_TRAILS] = [20_000, 2000];

const figure = z.number().nonnegative().optional();
const flag = z.boolean().optional();
const FORMAT: StateFormat<[string, LastKnown]> = {
  name: 'last-known',
  version: 1,
  row: z.tuple([
    z.string(),
    z.object({ fraction: figure, needs: figure, needsBytes: figure, wasStalled: flag, isRoutine: flag, isMuted: flag }),
  ]),
};

/** Undefined for a job in which nothing was amiss. */
function summaryOf(assessed: AssessedJob): LastKnown | undefined {
  const { job, progress, outlook, past, resumable, foundSince, risks } = assessed;
  if (Object.keys(foundSince).length === 0 && !isMuted(job)) return undefined;
  const wasStalled = risks.some(({ kind, severity }) => kind === 'stalled' && severity === 'warning');
  const needs = [outlook?.end, past?.needs].find((seconds = 0) => seconds > (job.timeLimit ?? Infinity));
  return {
    fraction: progress?.fraction,
    needs: wasStalled ? undefined : needs,
    needsBytes: projectedMemory(assessed),
    wasStalled: wasStalled || undefined,
    isRoutine: resumable || (past?.isHabitual && past.needs === undefined) || undefined,
    isMuted: isMuted(job) || undefined,
  };
}

/** Keeps what was known of the jobs that stopped running while something was amiss, the latest 20,000 of them. */
export class LastKnownStore {
  readonly #file: StateFile<[string, LastKnown]> | undefined;
  /** These are not stored. */
  readonly #trails = new Map<string, Trail>();
  #jobs = new Map<string, LastKnown>();

  constructor(location?: StateLocation, warnings?: WarningLog) {
    this.#file = location && warnings && new StateFile(FORMAT, location, warnings);
  }

  async load(): Promise<this> {
    this.#jobs = new Map([...((await this.#file?.load()) ?? []), ...this.#jobs]);
    return this;
  }

  of({ rawId, submitTime }: { readonly rawId: number; readonly submitTime: number }): LastKnown | undefined {
    return this.#jobs.get(recordKeyOf(rawId, submitTime));
  }

  trailOf({ rawId, submitTime }: FinishedJob): Trail | undefined {
    return this.#trails.get(recordKeyOf(rawId, submitTime));
  }

  /** Each job is as it was last seen running. */
  add(stopped: readonly AssessedJob[]): void {
    let hasChanged = false;
    for (const assessed of stopped) {
      const [key, summary] = [recordKeyOf(assessed.job.rawId, assessed.job.submitTime ?? 0), summaryOf(assessed)];
      hasChanged = this.#jobs.delete(key) || summary !== undefined || hasChanged;
      if (summary) this.#jobs.set(key, summary);
      if (assessed.trail) this.#trails.set(key, assessed.trail);
    }
    keepNewest(this.#jobs, MOST_JOBS);
    keepNewest(this.#trails, MOST_TRAILS);
    if (hasChanged) void this.#file?.save(() => [...this.#jobs]);
  }
}
