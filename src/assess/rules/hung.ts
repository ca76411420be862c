import { formatDuration } from '../../util/format.js';
import { waitsByDesign } from '../waiting.js';
import { type Finding, idleAfter, type RuleContext, type Situation } from './rule.js';

/** No progress, no output and no CPU. It needs nothing of the job but that Slurm measures it. */
export function hungRule(situation: Situation, context: RuleContext): Finding | undefined {
  const { job, progress, forecast, usage, activity } = situation;
  if (activity?.noCpuSince === undefined || job.elapsed === undefined) return undefined;
  const patience = idleAfter(situation, context);
  // The log of a job that reports its progress in another way is not read.
  const outputIdle = progress?.outputIdle ?? forecast?.stalled;
  const usesGpus = usage?.gpuUtilization !== undefined && activity.noGpuSince === undefined;
  if (usesGpus || (forecast?.stalled ?? Infinity) < patience || (outputIdle ?? Infinity) < patience) return undefined;
  const noCpu = job.elapsed - activity.noCpuSince;
  // Of a job that had stopped before it was first seen, only the log tells since when.
  const still = outputIdle === undefined ? noCpu : activity.wasSeenWorking ? Math.min(noCpu, outputIdle) : outputIdle;
  if (still < patience || waitsByDesign(situation, context.queue)) return undefined;
  // With its log out of sight, it may be waiting for something and saying so.
  if (outputIdle === undefined) {
    return { kind: 'stalled', severity: 'info', cause: 'no_cpu', message: `no CPU use for ${formatDuration(still)}` };
  }
  const message = `no ${progress?.outputIdle === undefined ? 'progress' : 'output'} for ${formatDuration(outputIdle)}, and no CPU use`;
  return { kind: 'stalled', severity: 'warning', cause: 'hung', message, advice: `scancel ${job.id}` };
}
