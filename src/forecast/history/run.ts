import { z } from 'zod';
import { type FinishedJob, shareOf } from '../../model/finished-job.js';
import { stemOf } from '../../model/past-runs.js';
import { DEFAULT_SAMPLING_INTERVAL } from '../../model/site.js';
import { maxKnown } from '../../util/collections.js';

export const MIB = 2 ** 20;

/** What a job asked for. Times are in seconds and memory in MiB per node. 0 is unknown, or no limit. */
export interface Request {
  readonly stem: string;
  readonly limit: number;
  readonly cpus: number;
  readonly memory: number;
}

export const ENDING = z.enum(['completed', 'timeout', 'out_of_memory', 'other']);

/** The little that is kept of a finished job. */
export interface Run extends Request {
  readonly ending: z.infer<typeof ENDING>;
  readonly end: number;
  readonly elapsed: number;
  /** The least that its fullest node held, in MiB; 0 if it was not sampled. */
  readonly peak: number;
}

type Submitted = Pick<FinishedJob, 'name' | 'timeLimit' | 'cpus' | 'memory' | 'nodes'>;

/** Names that tools and habits give to jobs that have nothing else in common. */
const GENERIC_NAME =
  /^[\W_]*(?:sbatch|wrap|(?:ba|z|t?c)?sh|srun|salloc|interactive|python|job|test|run|script|submit|slurm|batch|allocation|null)?[\W_]*(?:\.(?:sh|slurm|sbatch|job))?$/i;

export function isGeneric(stem: string): boolean {
  return GENERIC_NAME.test(stem);
}

export function requestOf({ name, timeLimit, cpus, memory, nodes }: Submitted): Request {
  return {
    stem: stemOf(name),
    limit: timeLimit ?? 0,
    cpus: cpus ?? 0,
    memory: Math.round((shareOf(memory, nodes) ?? 0) / MIB),
  };
}

function endingOf({ state, outOfMemory }: FinishedJob): Run['ending'] {
  if (state === 'timeout') return state;
  if (outOfMemory) return 'out_of_memory';
  return state === 'completed' ? state : 'other';
}

/** Undefined for a job that never started. */
export function runOf(job: FinishedJob): Run | undefined {
  const { elapsed, endTime: end, memoryTaskPeak, memoryPeak, nodes } = job;
  if (elapsed === undefined) return undefined;
  const { stem, limit, cpus, memory } = requestOf(job);
  const isSampled = elapsed >= 2 * DEFAULT_SAMPLING_INTERVAL;
  const peak = isSampled ? Math.round((maxKnown([memoryTaskPeak, shareOf(memoryPeak, nodes)]) ?? 0) / MIB) : 0;
  return { stem, limit, cpus, memory, ending: endingOf(job), end, elapsed, peak };
}
