import type { Job } from '../model/job.js';
import { type Bytes, textToBytes } from '../util/text.js';

export type PatternJob = Pick<
  Job,
  'rawId' | 'arrayJobId' | 'arrayTaskId' | 'user' | 'nameBytes' | 'batchHost' | 'restarts' | 'workDir'
>;

/** What Slurm puts for `%a` outside an array. */
const NO_TASK = 4_294_967_294;
const MAX_PADDING = 10;

/** Expands sbatch's `%` patterns as they come out for the batch script, and anchors the path at the working directory. */
export function expandFilePattern(pattern: Bytes, job: PatternJob): Bytes {
  const task = job.arrayTaskId ?? NO_TASK;
  const values: Record<string, number | Bytes> = {
    A: job.arrayJobId,
    a: task,
    b: task % 10,
    J: job.rawId,
    j: job.rawId,
    N: job.batchHost.split('.')[0] ?? '',
    n: 0,
    r: job.restarts ?? 0,
    s: 'batch',
    t: 0,
    u: textToBytes(job.user),
    x: job.nameBytes,
  };
  const expanded = pattern.includes('\\')
    ? pattern.replace(/\\(\\?)/g, '$1')
    : pattern.replace(/%%|%(\d*)([A-Za-z])/g, (whole, width: string, letter: string) => {
        if (whole === '%%') return '%';
        const value = values[letter] ?? whole;
        return typeof value === 'string' ? value : String(value).padStart(Math.min(Number(width), MAX_PADDING), '0');
      });
  return expanded.startsWith('/') ? expanded : `${job.workDir.replace(/\/$/, '')}/${expanded}`;
}
