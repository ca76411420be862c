import { timedOutSooner } from './own-runs.js';
import { isGeneric, type Request, type Run } from './run.js';
import type { Related } from './run-lists.js';

/** From the least like the job to the most. */
export const LEVELS = ['site', 'user', 'limit', 'name', 'request', 'submission'] as const;

const RUNS_PER_LEVEL = 16;
/** Each run weighs this much of the next. The site's are many users', so their order says little. */
const [DECAY, SITE_DECAY] = [0.8, 0.98];
/** More than the latest three runs weigh. */
const SEVERAL = 2.5;
/** Jobs submitted within this many seconds come from one script. */
const SAME_SUBMISSION = 60;

/** The runs of one level that got as far as the job has. */
export class Level {
  /** What each would take as this job, in seconds up to the limit, with the latest first. */
  readonly times = new Float64Array(RUNS_PER_LEVEL);
  readonly weights = new Float64Array(RUNS_PER_LEVEL);
  count = 0;
  weight = 0;
  /** The weight of those that would time out. */
  over = 0;
  isLatestOver = false;
  /** How many ended sooner than the job has run, and how many timed out under a shorter limit. */
  outlasted = 0;
  killedSooner = 0;
  /** Seconds since the latest ended. */
  age = 0;

  /** With `isScaled`, a run stands for the same share of the job's limit as it used of its own. */
  fill(runs: readonly Run[], job: Request, elapsed: number, now: number, name: (typeof LEVELS)[number]): void {
    this.count = this.weight = this.over = this.outlasted = this.killedSooner = this.age = 0;
    this.isLatestOver = false;
    const isScaled = name === 'site' || name === 'user';
    const limit = job.limit || Infinity;
    let weight = 1;
    for (let index = runs.length - 1; index >= 0 && this.count < RUNS_PER_LEVEL; index--) {
      const run = runs[index] as Run;
      if (run.end > now || (name === 'submission' && Math.abs(run.submit - job.submit) > SAME_SUBMISSION)) continue;
      if (name !== 'site' && timedOutSooner(run, job) && run.stem === job.stem) {
        this.killedSooner++;
        continue;
      }
      const time = isScaled && job.limit && run.limit ? (run.elapsed * limit) / run.limit : run.elapsed;
      const isOver = job.limit > 0 && (run.ending === 'timeout' || (time > limit && !isScaled && run.limit !== limit));
      if (!isOver && time < elapsed) {
        this.outlasted++;
        continue;
      }
      if (this.count === 0) {
        this.isLatestOver = isOver;
        this.age = now - run.end;
      }
      this.times[this.count] = isOver ? limit : Math.min(time, limit);
      this.weights[this.count++] = weight;
      this.weight += weight;
      if (isOver) this.over += weight;
      weight *= name === 'site' ? SITE_DECAY : DECAY;
    }
  }
}

/** The earlier runs that bear on one job. It is filled anew for each, so that a forecast allocates next to nothing. */
export class Sample {
  readonly levels: readonly Level[] = LEVELS.map(() => new Level());
  limit = 0;
  elapsed = 0;
  isGeneric = false;

  /** A run of the same name needed longer, or several others with the same limit did. */
  get hasPrecedent(): boolean {
    const [, , limit, name, request] = this.levels;
    return (limit?.over ?? 0) > (this.isGeneric ? 0 : SEVERAL) || (name?.over ?? 0) + (request?.over ?? 0) > 0;
  }

  /** Only runs that had ended by `now` count. */
  fill(job: Request, related: Related, site: readonly Run[], elapsed: number, now: number): this {
    this.limit = job.limit;
    this.elapsed = elapsed;
    this.isGeneric = isGeneric(job.stem);
    for (let index = 0; index < LEVELS.length; index++) {
      const name = LEVELS[index] ?? 'site';
      const runs = name === 'site' ? site : related[name === 'submission' ? 'request' : name];
      this.levels[index]?.fill(runs, job, elapsed, name === 'site' ? Infinity : now, name);
    }
    return this;
  }
}
