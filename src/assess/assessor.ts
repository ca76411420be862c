import type { Config } from '../config/settings.js';
import type { FinishedJob } from '../model/finished-job.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Clock } from '../util/clock.js';
import { type Assessment, assess } from './assess.js';
import { type EndedJob, endedJob } from './ending.js';
import { LastKnownStore } from './last-known.js';
import { type Selection, selectJobs } from './selection.js';

/** The parts of a snapshot that call for a new verdict. */
const INPUTS = ['site', 'jobs', 'progress', 'usage', 'experiments'] as const;
/** These do so when they first come. After that they wait for one of the others. */
const SLOW_INPUTS = ['history', 'limits', 'reservations'] as const;

interface Deps {
  readonly config: Pick<Config, 'risk.hold' | 'risk.idle-after' | 'jobs.max-running' | 'jobs.max-pending'>;
  readonly clock: Clock;
}

/** Assesses each snapshot once, after the one before, however many outputs ask for it. */
export class Assessor {
  readonly #deps: Deps;
  readonly #listeners: ((assessment: Assessment) => void)[] = [];
  readonly lastKnown: LastKnownStore;
  readonly #endedJobs = new WeakMap<FinishedJob, { readonly ended: EndedJob; readonly resumable: boolean }>();
  #ended: readonly EndedJob[] = [];
  #previous: Assessment | undefined;
  #latest: { readonly snapshot: Snapshot; readonly selection: Promise<Selection> } | undefined;

  constructor(deps: Deps, lastKnown = new LastKnownStore()) {
    this.#deps = deps;
    this.lastKnown = lastKnown;
  }

  onAssessment(listener: (assessment: Assessment) => void): void {
    this.#listeners.push(listener);
  }

  /** The jobs that ended lately, with their verdicts. It is the same list until one of them changes. */
  async endedOf(snapshot: Snapshot): Promise<readonly EndedJob[] | undefined> {
    await this.jobsOf(snapshot);
    const jobs = snapshot.accounting?.jobs.map((view) => {
      const [known, last] = [this.lastKnown.of(view.job), this.#endedJobs.get(view.job)];
      if (last && last.ended.known === known && last.resumable === view.resumable) return last.ended;
      const ended = endedJob(view, known);
      this.#endedJobs.set(view.job, { ended, resumable: view.resumable });
      return ended;
    });
    if (!jobs) return undefined;
    if (jobs.length !== this.#ended.length || jobs.some((job, index) => job !== this.#ended[index])) this.#ended = jobs;
    return this.#ended;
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
