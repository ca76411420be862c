import type { Config } from '../config/settings.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Clock } from '../util/clock.js';
import { type Assessment, assess } from './assess.js';
import { type EndedJob, endedJob } from './ending.js';
import { LastKnownStore } from './last-known.js';
import { type Selection, selectJobs } from './selection.js';

/** The parts of a snapshot that call for a new verdict. Limits and reservations wait for the next poll of squeue, unless they are new. */
const INPUTS = ['site', 'jobs', 'progress', 'usage', 'experiments', 'history'] as const;

const SLOW_INPUTS = ['limits', 'reservations'] as const;

interface Deps {
  readonly config: Pick<Config, 'risk.hold' | 'risk.idle-after' | 'jobs.max-running' | 'jobs.max-pending'>;
  readonly clock: Clock;
}

/** Assesses each snapshot once, after the one before, however many outputs ask for it. */
export class Assessor {
  readonly #deps: Deps;
  readonly #listeners: ((assessment: Assessment) => void)[] = [];
  readonly lastKnown: LastKnownStore;
  #ended: { readonly views: unknown; readonly selection: unknown; readonly jobs: readonly EndedJob[] } | undefined;
  #previous: Assessment | undefined;
  #latest: { readonly snapshot: Snapshot; readonly selection: Promise<Selection> } | undefined;

  constructor(deps: Deps, lastKnown = new LastKnownStore()) {
    this.#deps = deps;
    this.lastKnown = lastKnown;
  }

  onAssessment(listener: (assessment: Assessment) => void): void {
    this.#listeners.push(listener);
  }

  /** The jobs that ended lately, with their verdicts. It is the same list until the snapshot's jobs are replaced. */
  async endedOf(snapshot: Snapshot): Promise<readonly EndedJob[] | undefined> {
    const [views, selection] = [snapshot.accounting?.jobs, await this.jobsOf(snapshot)];
    if (!views) return undefined;
    if (this.#ended?.views !== views || this.#ended.selection !== selection) {
      this.#ended = { views, selection, jobs: views.map((view) => endedJob(view, this.lastKnown.of(view.job))) };
    }
    return this.#ended.jobs;
  }

  /** The assessed jobs within the caps. It is the same object until one of its inputs is replaced. */
  jobsOf(snapshot: Snapshot): Promise<Selection> {
    const latest = this.#latest;
    if (
      latest &&
      INPUTS.every((part) => latest.snapshot[part] === snapshot[part]) &&
      SLOW_INPUTS.every((part) => part in latest.snapshot === part in snapshot)
    )
      return latest.selection;
    const next = (): Promise<Selection> => this.#assess(snapshot);
    const selection = latest?.selection.then(next, next) ?? next();
    this.#latest = { snapshot, selection };
    return selection;
  }

  async #assess(snapshot: Snapshot): Promise<Selection> {
    const { config, clock } = this.#deps;
    const assessment = await assess(snapshot, this.#previous, clock.steady(), config);
    this.#previous = assessment;
    this.lastKnown.add(assessment.stopped);
    for (const listener of this.#listeners) listener(assessment);
    return selectJobs(assessment.jobs, config);
  }
}
