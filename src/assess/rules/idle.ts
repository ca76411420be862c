import { memoryFlag } from '../../slurm/sbatch-values.js';
import { formatBytes, formatDuration, plural } from '../../util/format.js';
import { type Finding, idleAfter, type RuleContext, type Situation } from './rule.js';

/** With fewer, there is little to give back. */
const SEVERAL_CPUS = 4;
/** What to ask for next time, as a multiple of what is used. */
const MARGIN = 2;
const LITTLE_MEMORY = 0.1;

export function idleGpusRule(situation: Situation, context: RuleContext): Finding | undefined {
  const { job, activity } = situation;
  if (activity?.noGpuSince === undefined || !job.gpus) return undefined;
  const unused = (job.elapsed ?? 0) - activity.noGpuSince;
  if (unused < idleAfter(situation, context)) return undefined;
  const message = `${plural(job.gpus, 'GPU')} unused for ${formatDuration(unused)}`;
  return { kind: 'idle', severity: 'warning', cause: 'gpus', message, advice: `scancel ${job.id}` };
}

export function idleCpusRule(situation: Situation, context: RuleContext): Finding | undefined {
  const { job, activity, usage } = situation;
  const { cpus = 0, nodes = 1, elapsed = 0, memory } = job;
  if (activity?.littleCpuSince === undefined || !usage || cpus < SEVERAL_CPUS) return undefined;
  // The CPUs of a job that works on its GPUs usually come with those.
  const usesGpus = usage.gpuUtilization !== undefined && activity.noGpuSince === undefined;
  const unused = elapsed - activity.littleCpuSince;
  if (usesGpus || unused < idleAfter(situation, context)) return undefined;

  const peak = usage.memoryPeak;
  const wastesMemory = peak !== undefined && memory !== undefined && peak < LITTLE_MEMORY * memory;
  const ofMemory = wastesMemory ? `, and ${formatBytes(peak)} of ${formatBytes(memory)}` : '';
  return {
    kind: 'idle',
    severity: 'info',
    cause: 'cpus',
    message: `has used under a tenth of its ${cpus} CPUs for ${formatDuration(unused)}${ofMemory}`,
    advice: wastesMemory && nodes === 1 ? memoryFlag(MARGIN * peak) : undefined,
  };
}
