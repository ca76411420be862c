import type { Config } from '../config/settings.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Clock } from '../util/clock.js';
import { type Assessment, assess, type VerdictChange } from './assess.js';
import { type Selection, selectJobs } from './selection.js';

/** The parts of a snapshot that a verdict rests on. */
const INPUTS = ['site', 'jobs', 'progress', 'usage', 'experiments', 'history'] as const;

interface Deps {
  readonly config: Pick<Config, 'risk.hold' | 'risk.idle-after' | 'jobs.max-running' | 'jobs.max-pending'>;
  readonly clock: Clock;
}

/** Assesses each snapshot once, after the one before, however many outputs ask for it. */
export class Assessor {
  readonly #deps: Deps;
  readonly #onChanges: (changes: readonly VerdictChange[]) => void;
  #previous: Assessment | undefined;
  #latest: { readonly snapshot: Snapshot; readonly selection: Promise<Selection> } | undefined;

  constructor(deps: Deps, onChanges: (changes: readonly VerdictChange[]) => void = () => {}) {
    this.#deps = deps;
    this.#onChanges = onChanges;
  }

  /** The assessed jobs within the caps. It is the same object until one of its inputs is replaced. */
  jobsOf(snapshot: Snapshot): Promise<Selection> {
    const latest = this.#latest;
    if (latest && INPUTS.every((part) => latest.snapshot[part] === snapshot[part])) return latest.selection;
    const next = (): Promise<Selection> => this.#assess(snapshot);
    const selection = latest?.selection.then(next, next) ?? next();
    this.#latest = { snapshot, selection };
    return selection;
  }

  async #assess(snapshot: Snapshot): Promise<Selection> {
    const { config, clock } = this.#deps;
    const assessment = await assess(snapshot, this.#previous, clock.steady(), config);
    this.#previous = assessment;
    this.#onChanges(assessment.changes);
    return selectJobs(assessment.jobs, config);
  }
}
