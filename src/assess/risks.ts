import type { Usage } from '../collectors/usage/ledger.js';
import type { Job } from '../model/job.js';
import type { JobView } from './assess.js';

export type Risk = 'time' | 'memory' | 'stalled';

/** The share of a time limit or a memory request from which a job is near it. */
export const NEAR_LIMIT = 0.9;
/** A job has stalled when it has been still for this many of its usual gaps, and for this long. */
export const STALL_GAPS = 4;
export const STALL_SECONDS = 900;

const NO_RISKS: readonly Risk[] = [];

/** The share of its memory that the job uses. Slurm enforces it per node, and one task alone can fill one. */
export function memoryPressure({ memory, nodes }: Job, usage: Usage | undefined): number {
  if (!memory || !usage) return 0;
  const fullestNode = nodes && nodes > 1 ? Math.min(usage.memoryTaskPeak ?? 0, usage.memoryUsed ?? 0) * nodes : 0;
  return Math.max(usage.memoryUsed ?? 0, fullestNode) / memory;
}

type Evidence = Omit<JobView, 'risks' | 'experiment'>;

function isShortOfTime({ job, progress, forecast, resumable }: Evidence): boolean {
  if (resumable || !job.timeLimit) return false;
  if (forecast?.overrun !== undefined && forecast.overrun > 0) return true;
  // An ETA from a log is a lower bound, so it never gives the all-clear.
  const willFinish = forecast?.overrun !== undefined && progress?.source !== 'log';
  return !willFinish && (job.elapsed ?? 0) >= NEAR_LIMIT * job.timeLimit;
}

function hasStalled({ progress, forecast }: Evidence): boolean {
  if (forecast?.interval === undefined || progress?.fraction === 1) return false;
  return forecast.stalled > Math.max(STALL_GAPS * forecast.interval, STALL_SECONDS);
}

export function risksOf(evidence: Evidence): readonly Risk[] {
  if (evidence.job.phase !== 'running') return NO_RISKS;
  const risks: Risk[] = [];
  if (isShortOfTime(evidence)) risks.push('time');
  if (memoryPressure(evidence.job, evidence.usage) >= NEAR_LIMIT) risks.push('memory');
  if (hasStalled(evidence)) risks.push('stalled');
  return risks.length > 0 ? risks : NO_RISKS;
}
