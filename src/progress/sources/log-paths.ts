import { expandFilePattern } from '../../slurm/file-pattern.js';
import type { Bytes } from '../../util/text.js';
import { sisyphusLayout } from '../sisyphus/layout.js';
import type { JobRef } from './source.js';

/** The files that the job's output goes to, each once. */
export function logPaths(job: JobRef): Bytes[] {
  const isTask = job.arrayTaskId !== undefined;
  const paths = [job.stdOut, job.stdErr].flatMap((shown) => {
    // Up to 23.11 squeue shows an array task's default as slurm-<raw id>.out, which is not the file's name.
    const isDefault = isTask && shown === `${job.workDir}/slurm-${job.rawId}.out`;
    const pattern = isDefault ? 'slurm-%A_%a.out' : shown;
    // Where all of an array's tasks write to one file, a bar in it could be any task's.
    const isShared = isTask && !/%\d*[ajJ]/.test(pattern);
    if (pattern === '' || pattern === '/dev/null' || isShared) return [];
    // A script that came on standard input is shown as `sbatch`, but up to 22.05 at least its `%x` has no name.
    const names = job.nameBytes === 'sbatch' ? [job.nameBytes, '(null)'] : [job.nameBytes];
    return names.map((nameBytes) => expandFilePattern(pattern, { ...job, nameBytes }));
  });
  const workerLog = sisyphusLayout(job)?.workerLog;
  return [...new Set(workerLog === undefined ? paths : [workerLog, ...paths])];
}
