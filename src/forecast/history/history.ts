import { type FinishedJob, recordKeyOf } from '../../model/finished-job.js';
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
import { Trials } from './trials.js';

const SITE_RUNS = 64;
const STRANGER: Related = { user: [], limit: [], name: [], request: [] };

/** The assessment holds on to those of the queue anyway. With fewer, a long queue would push out its own. */
const MAX_FORECASTS = 100_000;

/** The time run, rounded down by up to 3%, so that like jobs and later polls share a forecast. */
function stepOf(elapsed: number, limit: number): number {
  if (elapsed <= 0) return 0;
  const unit = limit || 1;
  const step = (unit * 2 ** Math.floor(Math.log2(elapsed / unit))) / 32;
  return step * Math.floor(elapsed / step);
}

/** Bounded summaries of finished jobs, and the forecasts that follow from them. */
export class History {
  /** How many jobs it has learnt from. */
  jobs = 0;
  readonly #lists = new RunLists();
  readonly #arrays = new Arrays();
  readonly #odds = new Odds();
  readonly #ranges = new Ranges();
  readonly #trials = new Trials();
  /** By kind of job and time run, until the next job is learnt. */
  readonly #forecasts = new Map<string, RunForecast>();
  readonly #sample = new Sample();
  /** The latest run of each of the latest users. */
  readonly #site: Run[] = [];
  readonly #siteUsers: string[] = [];

  /** Jobs are best given in the order of their end. */
  learn(job: FinishedJob): void {
    const run = runOf(job);
    if (!run) return;
    for (const trial of this.#trials.take(recordKeyOf(job.rawId, job.submitTime), run.limit)) {
      this.#ranges.learn(trial, Math.min(run.elapsed, run.limit));
    }
    this.#odds.learn(run);
    this.#add(job.user, run);
    if (job.id.includes('_')) this.#arrays.add(job.user, job.arrayJobId, run);
    this.jobs++;
  }

  /** Notes the range of a running job, once in each quarter of its limit, to learn from the error when it ends. */
  watch(job: Job, now: number): void {
    const { timeLimit: limit, elapsed, rawId, submitTime = 0 } = job;
    if (!limit || elapsed === undefined || elapsed >= limit) return;
    this.#trials.watch(recordKeyOf(rawId, submitTime), limit, elapsed, now, () => {
      const request = requestOf(job);
      const related = this.#lists.relatedTo(job.user, request) ?? STRANGER;
      return this.#ranges.candidatesOf(this.#sample.fill(request, related, this.#site, elapsed));
    });
  }

  /** The view also shows what is learnt later. */
  view(): PastRuns {
    return {
      timeOf: (job) => this.#timeOf(job),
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
    return this.#forecast(requestOf(job), STRANGER, job.elapsed ?? 0);
  }

  *toStored(): Generator<HistoryRow> {
    const [reached, timedOut] = [[...this.#odds.reached], [...this.#odds.timedOut]];
    yield { learnt: { jobs: this.jobs, reached, timedOut, tallies: [...this.#ranges.tallies] } };
    for (const [user, runs] of this.#lists.byUser()) {
      yield {
        user: [user, runs.map((r) => [r.stem, r.limit, r.cpus, r.memory, r.ending, r.end, r.elapsed, r.peak])],
      };
    }
    for (const array of this.#arrays.tasks) yield { array };
  }

  restore({ learnt, user, array }: HistoryRow): void {
    if (array) this.#arrays.tasks.set(...array);
    for (const [stem, limit, cpus, memory, ending, end, elapsed, peak] of user?.[1] ?? []) {
      this.#add(user?.[0] ?? '', { stem, limit, cpus, memory, ending, end, elapsed, peak });
    }
    if (!learnt) return;
    this.jobs = learnt.jobs;
    this.#odds.reached.set(learnt.reached);
    this.#odds.timedOut.set(learnt.timedOut);
    this.#ranges.tallies.set(learnt.tallies);
  }

  #timeOf(job: Job): RunForecast | undefined {
    const { user, elapsed = 0 } = job;
    const request = requestOf(job);
    const step = stepOf(elapsed, request.limit);
    const key = `${step} ${request.limit} ${request.cpus} ${request.memory} ${user}/${request.stem}`;
    let forecast = this.#forecasts.get(key);
    if (!forecast) {
      const related = this.#lists.relatedTo(user, request);
      forecast = related && this.#forecast(request, related, step);
      if (!forecast) return undefined;
      if (this.#forecasts.size >= MAX_FORECASTS) this.#forecasts.clear();
      this.#forecasts.set(key, forecast);
    }
    return forecast.low >= elapsed ? forecast : { ...forecast, low: Math.min(elapsed, forecast.high) };
  }

  #add(user: string, run: Run): void {
    this.#lists.add(user, run);
    if (this.#forecasts.size > 0) this.#forecasts.clear();
    const known = this.#siteUsers.lastIndexOf(user);
    if (known >= 0 || this.#site.length === SITE_RUNS) {
      for (const list of [this.#site, this.#siteUsers]) list.splice(Math.max(known, 0), 1);
    }
    this.#site.push(run);
    this.#siteUsers.push(user);
  }

  #forecast(job: Request, related: Related, elapsed: number): RunForecast | undefined {
    const sample = this.#sample.fill(job, related, this.#site, elapsed);
    const range = this.#ranges.rangeOf(sample);
    if (!range) return undefined;
    const own = new OwnRuns(job, related);
    const { isFirm, isHabitual, needs } = own;
    let probability = job.limit > 0 ? this.#odds.chanceOf(sample) : undefined;
    if (isFirm && !sample.isGeneric) probability = Math.max(probability ?? 0, own.chance);
    const [low, high] = [range[0], isFirm ? job.limit : range[1]];
    return {
      basis: 'history',
      probability,
      low,
      high,
      isFirm,
      isHabitual,
      lacksPrecedent: !sample.hasPrecedent,
      needs,
      evidence: () => own.evidence(related),
    };
  }
}
