import { commentSaysResumable } from '../progress/sources/comment.js';
import type { Progress } from '../progress/tracker.js';
import type { Job } from '../slurm/job.js';
import type { Usage } from '../usage/ledger.js';
import { forEachPaced } from '../util/pace.js';
import type { Snapshot } from './store.js';

/** One job, with what every collector knows of it. */
export interface JobView {
  readonly job: Job;
  readonly progress: Progress | undefined;
  readonly usage: Usage | undefined;
  /** Running out of time is routine for it. */
  readonly resumable: boolean;
  readonly risks: readonly Risk[];
}

export type Risk = 'time' | 'memory';

const NEAR_LIMIT = 0.9;
const NO_RISKS: readonly Risk[] = [];

/** The share of its memory that the job uses. Slurm enforces it per node, and one task alone can fill one. */
export function memoryPressure({ memory, nodes }: Job, usage: Usage | undefined): number {
  if (!memory || !usage) return 0;
  const fullestNode = nodes && nodes > 1 ? Math.min(usage.memoryTaskPeak ?? 0, usage.memoryUsed ?? 0) * nodes : 0;
  return Math.max(usage.memoryUsed ?? 0, fullestNode) / memory;
}

function risksOf(job: Job, usage: Usage | undefined): readonly Risk[] {
  if (job.phase !== 'running') return NO_RISKS;
  const risks: Risk[] = [];
  if (job.timeLimit && (job.elapsed ?? 0) >= NEAR_LIMIT * job.timeLimit) risks.push('time');
  if (memoryPressure(job, usage) >= NEAR_LIMIT) risks.push('memory');
  return risks.length > 0 ? risks : NO_RISKS;
}

export function viewOf(job: Job, snapshot: Snapshot, now: number): JobView {
  const progress = snapshot.progress?.get(job.attempt);
  const sample = snapshot.usage?.samples.get(job.attempt);
  const usage = sample && now - sample.sampledAt <= (snapshot.usage?.maxAge ?? 0) ? sample : undefined;
  const resumable = progress?.resumable === true || commentSaysResumable(job.comment);
  return { job, progress, usage, resumable, risks: risksOf(job, usage) };
}

/** `now` is steady time. */
export async function viewsOf(snapshot: Snapshot, now: number): Promise<JobView[]> {
  const views: JobView[] = [];
  await forEachPaced(snapshot.queue?.jobs ?? [], (job) => views.push(viewOf(job, snapshot, now)));
  return views;
}
