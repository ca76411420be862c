// What to do about a risk. Each piece is one line that can be pasted: any words in it stand behind a `#`.

import type { Job } from '../model/job.js';
import { mebibytesFor, memoryFlag, timeFlag, timeValue } from '../slurm/sbatch-values.js';

const SIGNAL = '--signal=B:USR1@300';

/** With an array's own number, scontrol would also try its running tasks, and fail for them. */
export function update({ id, pendingTasks }: Job, change: string): string {
  return `scontrol update JobId=${pendingTasks?.expression ? `'${id}_[${pendingTasks.expression}]'` : id} ${change}`;
}

/** Only an operator may raise the limit of a job that runs. */
export function moreTime(job: Job, seconds: number): string {
  const command = update(job, `TimeLimit=${timeValue(seconds)}`);
  if (job.phase === 'pending') return command;
  return `${command} # for an operator to run. Next time: ${timeFlag(seconds)}, or ${SIGNAL} to save a checkpoint`;
}

/** Nobody can give more memory to a job that runs. */
export function moreMemory(job: Job, bytesPerNode: number): string {
  return job.phase === 'pending'
    ? update(job, `MinMemoryNode=${mebibytesFor(bytesPerNode)}`)
    : memoryFlag(bytesPerNode);
}
