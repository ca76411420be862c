import { timedOutSooner } from './own-runs.js';
import { isGeneric, type Request, type Run } from './run.js';
import { type Related, TELLING_RUNS } from './run-lists.js';

/** What runs have in common with a job, from the least to the most. */
export const LIKENESSES = ['site', 'user', 'limit', 'name', 'request'] as const;
type Likeness = (typeof LIKENESSES)[number];

/** Each run weighs this much of the next. */
const DECAY = 0.9;
/** More than the latest three runs weigh. */
const SEVERAL = 3;

/** The runs of one likeness that got as far as the job has. */
export class Level {
  readonly likeness: Likeness;
  /** What each would take as this job, in seconds up to the limit, with the latest first. */
  readonly times = new Float64Array(TELLING_RUNS);
  readonly weights = new Float64Array(TELLING_RUNS);
  count = 0;
  weight = 0;
  /** The weight of those that would time out. */
  over = 0;

  constructor(likeness: Likeness) {
    this.likeness = likeness;
  }

  fill(runs: readonly Run[], job: Request, elapsed: number, hasGenericName: boolean): void {
    this.count = this.weight = this.over = 0;
    const { likeness } = this;
    // A run of some other job stands for the same share of this job's limit as it used of its own.
    const isScaled = likeness === 'site' || likeness === 'user';
    // Where the name says which job it is, a time-out under a shorter limit is only a lower bound.
    const skipsLowerBounds = likeness === 'name' || (likeness === 'user' && !hasGenericName);
    const limit = job.limit || Infinity;
    let weight = 1;
    for (let index = runs.length - 1; index >= 0 && this.count < TELLING_RUNS; index--) {
      const run = runs[index] as Run;
      if (skipsLowerBounds && timedOutSooner(run, job) && run.stem === job.stem) continue;
      const time = isScaled && job.limit && run.limit ? (run.elapsed * limit) / run.limit : run.elapsed;
      const isOver = job.limit > 0 && (run.ending === 'timeout' || (time > limit && !isScaled && run.limit !== limit));
      if (!isOver && time < elapsed) continue;
      this.times[this.count] = isOver ? limit : Math.min(time, limit);
      this.weights[this.count++] = weight;
      this.weight += weight;
      if (isOver) this.over += weight;
      weight *= DECAY;
    }
  }
}

/** The earlier runs that bear on one job. It is filled anew for each, so that a forecast allocates next to nothing. */
export class Sample {
  readonly levels: readonly Level[] = LIKENESSES.map((likeness) => new Level(likeness));
  limit = 0;
  elapsed = 0;
  isGeneric = false;

  /** A run of the same name needed longer, or several others with the same limit did. */
  get hasPrecedent(): boolean {
    const [, , limit, name, request] = this.levels;
    return (limit?.over ?? 0) > (this.isGeneric ? 0 : SEVERAL) || (name?.over ?? 0) + (request?.over ?? 0) > 0;
  }

  /** The same request has run several times. */
  get isFamiliar(): boolean {
    return (this.levels[LIKENESSES.indexOf('request')]?.weight ?? 0) > SEVERAL;
  }

  /** It is past the first moments, in which many jobs fail. */
  get isUnderWay(): boolean {
    return this.elapsed > this.limit / 20;
  }

  fill(job: Request, related: Related, site: readonly Run[], elapsed: number): this {
    this.limit = job.limit;
    this.elapsed = elapsed;
    this.isGeneric = isGeneric(job.stem);
    for (const level of this.levels) {
      const { likeness } = level;
      const runs = likeness === 'site' ? site : related[likeness];
      level.fill(runs, job, elapsed, this.isGeneric);
    }
    return this;
  }
}
