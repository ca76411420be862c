import { expandFilePattern } from '../../slurm/file-pattern.js';
import { type Bytes, bytesToText } from '../../util/text.js';
import type { JobRef } from '../sources/source.js';

export interface SisyphusLayout {
  readonly directory: Bytes;
  readonly class: string;
  readonly task: string;
  /** Where the worker's own output goes; of a multi-node job, that of rank 0. */
  readonly workerLog: Bytes;
}

/**
 * Recognises a Sisyphus job from squeue's fields alone. Every submission is an array whose output goes to
 * `…/Class.hash/engine/`. Sites shorten the job's name, so only the task is taken from it.
 */
export function sisyphusLayout(job: JobRef): SisyphusLayout | undefined {
  if (job.arrayTaskId === undefined || !job.stdOut.includes('engine/')) return undefined;
  const output = expandFilePattern(job.stdOut, job) ?? '';
  const [, directory, name] = /^(.*\/([A-Za-z_]\w*)\.[^/]+)\/engine\/[^/]+$/s.exec(output) ?? [];
  if (directory === undefined || name === undefined) return undefined;
  const task = bytesToText(job.nameBytes.slice(job.nameBytes.lastIndexOf('.') + 1));
  return { directory, class: name, task, workerLog: output.replace(/\.batch$/, '') };
}
