import type { Experiment } from '../collectors/experiments/records.js';
import type { Progress } from '../collectors/progress/tracker.js';
import type { Usage } from '../collectors/usage/ledger.js';
import type { Job } from '../model/job.js';
import { commentSaysResumable } from '../progress/sources/comment.js';
import type { Snapshot } from '../runtime/store.js';
import { forEachPaced } from '../util/pace.js';
import { type Forecast, forecastOf } from './forecast.js';
import { type Risk, risksOf } from './risks.js';

/** One job, with what every collector knows of it. */
export interface JobView {
  readonly job: Job;
  readonly progress: Progress | undefined;
  readonly forecast: Forecast | undefined;
  readonly usage: Usage | undefined;
  readonly experiment: Experiment | undefined;
  /** Running out of time is routine for it. */
  readonly resumable: boolean;
  readonly risks: readonly Risk[];
}

export function isResumable(job: Job, progress: Progress | undefined): boolean {
  return progress?.resumable === true || commentSaysResumable(job.comment);
}

export function viewOf(job: Job, snapshot: Snapshot, now: number): JobView {
  const progress = snapshot.progress?.jobs.get(job.attempt);
  const forecast = forecastOf(job, progress, now - (snapshot.progress?.maxAge ?? 0));
  const sample = snapshot.usage?.samples.get(job.attempt);
  const usage = sample && now - sample.sampledAt <= (snapshot.usage?.maxAge ?? 0) ? sample : undefined;
  const resumable = isResumable(job, progress);
  const experiment = snapshot.experiments?.get(job.id)?.experiment;
  const risks = risksOf({ job, progress, forecast, usage, resumable });
  return { job, progress, forecast, usage, experiment, resumable, risks };
}

/** `now` is steady time. */
export async function viewsOf(snapshot: Snapshot, now: number): Promise<JobView[]> {
  const views: JobView[] = [];
  await forEachPaced(snapshot.queue?.jobs ?? [], (job) => views.push(viewOf(job, snapshot, now)));
  return views;
}
