import type { FinishedJob } from '../../model/finished-job.js';
import type { Job } from '../../model/job.js';
import type { PastRuns, RunForecast } from '../../model/past-runs.js';
import { Arrays } from './arrays.js';
import { Odds } from './odds.js';
import { memoryShortfall, OwnRuns } from './own-runs.js';
import { Ranges } from './ranges.js';
import { type Request, type Run, requestOf, runOf } from './run.js';
import { type Related, RunLists } from './run-lists.js';
import { Sample } from './sample.js';
import type { HistoryRow } from './schema.js';

/** The shares of its limit at which a finished job is forecast in hindsight, to learn from the error. */
const CHECKPOINTS = [0, 0.25, 0.5, 0.75];
const SITE_RUNS = 64;
const STRANGER: Related = { user: [], limit: [], name: [], request: [] };

/** Bounded summaries of finished jobs, and the forecasts that follow from them. */
export class History {
  /** How many jobs it has learnt from. */
  jobs = 0;
  readonly #lists = new RunLists();
  readonly #arrays = new Arrays();
  readonly #odds = new Odds();
  readonly #ranges = new Ranges();
  readonly #sample = new Sample();
  /** The latest run of each of the latest users. */
  readonly #site: Run[] = [];
  readonly #siteUsers: string[] = [];

  /** Jobs are best given in the order of their end. */
  learn(job: FinishedJob): void {
    const run = runOf(job);
    if (!run) return;
    const related = this.#lists.relatedTo(job.user, run) ?? STRANGER;
    for (const share of run.limit > 0 ? CHECKPOINTS : []) {
      const elapsed = share * run.limit;
      if (share > 0 && run.elapsed <= elapsed) break;
      const sample = this.#sample.fill(run, related, this.#site, elapsed, run.end - run.elapsed + elapsed);
      this.#odds.learn(sample, run.ending === 'timeout');
      this.#ranges.learn(sample, Math.min(run.elapsed, run.limit));
    }
    this.#add(job.user, run);
    if (job.id.includes('_')) this.#arrays.add(job.user, job.arrayJobId, run);
    this.jobs++;
  }

  /** `now` is Unix time. The view also shows what is learnt later. */
  viewAt(now: () => number): PastRuns {
    return {
      timeOf: (job) => {
        const request = requestOf(job);
        const related = this.#lists.relatedTo(job.user, request);
        return related && this.#forecast(request, related, job.elapsed ?? 0, now());
      },
      memoryShortfallOf: (job) => {
        const request = requestOf(job);
        const related = this.#lists.relatedTo(job.user, request);
        return related && memoryShortfall(request, related);
      },
      tasksOf: ({ user, arrayJobId }) => this.#arrays.of(user, arrayJobId),
    };
  }

  /** From other users' jobs alone. That is no knowledge of this job, so only a replay shows it. */
  guess(job: Job): RunForecast | undefined {
    return this.#forecast(requestOf(job), STRANGER, job.elapsed ?? 0, 0);
  }

  *toStored(): Generator<HistoryRow> {
    const { weights, squares } = this.#odds;
    yield {
      learnt: { jobs: this.jobs, weights: [...weights], squares: [...squares], masses: [...this.#ranges.masses] },
    };
    for (const [user, runs] of this.#lists.byUser()) {
      yield {
        user: [
          user,
          runs.map((r) => [r.stem, r.limit, r.cpus, r.memory, r.submit, r.ending, r.end, r.elapsed, r.peak]),
        ],
      };
    }
    for (const array of this.#arrays.tasks) yield { array };
  }

  restore({ learnt, user, array }: HistoryRow): void {
    if (array) this.#arrays.tasks.set(...array);
    for (const [stem, limit, cpus, memory, submit, ending, end, elapsed, peak] of user?.[1] ?? []) {
      this.#add(user?.[0] ?? '', { stem, limit, cpus, memory, submit, ending, end, elapsed, peak });
    }
    if (!learnt) return;
    this.jobs = learnt.jobs;
    this.#odds.weights.set(learnt.weights);
    this.#odds.squares.set(learnt.squares);
    this.#ranges.masses.set(learnt.masses);
  }

  #add(user: string, run: Run): void {
    this.#lists.add(user, run);
    const known = this.#siteUsers.lastIndexOf(user);
    if (known >= 0 || this.#site.length === SITE_RUNS) {
      for (const list of [this.#site, this.#siteUsers]) list.splice(Math.max(known, 0), 1);
    }
    this.#site.push(run);
    this.#siteUsers.push(user);
  }

  #forecast(job: Request, related: Related, elapsed: number, now: number): RunForecast | undefined {
    // This host's clock may be behind Slurm's.
    const sample = this.#sample.fill(job, related, this.#site, elapsed, Math.max(now, related.user.at(-1)?.end ?? 0));
    const range = this.#ranges.rangeOf(sample);
    if (!range) return undefined;
    const own = new OwnRuns(job, related);
    const { isFirm, isHabitual, needs } = own;
    let probability = job.limit > 0 ? this.#odds.chanceOf(sample) : undefined;
    if (isFirm && !sample.isGeneric) probability = Math.max(probability ?? 0, own.chance);
    // A time-out is called likely only if runs of the owner's can be shown for it.
    if (probability && !sample.hasPrecedent) probability = Math.min(probability, 0.49);
    const [low, high] = range;
    return {
      basis: 'history',
      probability,
      low,
      high,
      isFirm,
      isHabitual,
      needs,
      evidence: () => own.evidence(related),
    };
  }
}
