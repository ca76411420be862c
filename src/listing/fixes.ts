import type { FullConfig } from '../collectors/index.js';
import type { Job } from '../model/job.js';
import type { Outcome } from '../model/outcomes.js';
import type { SourceFinding } from '../model/progress.js';
import { reportingLine } from '../progress/reporting-line.js';
import type { Fix } from './views.js';

/** What would make the job's log tell its progress. */
function logFixes({ id, comment }: Job, has: (...outcomes: Outcome[]) => boolean): Fix[] {
  if (has('no_total', 'no_epoch_total')) {
    // A comment cannot be added to. One that the job has is left to the shell to fetch, since it may hold anything.
    const kept = comment === '' ? '' : `$(squeue -h -j ${id} -o %k) `;
    const text = `The log has a position. With N as the number of ${has('no_epoch_total') ? 'epochs' : 'steps'} in all, this gives the progress:`;
    return [{ text, code: `scontrol update JobId=${id} Comment="${kept}total=N"` }];
  }
  const unbuffer = {
    text: 'To have output written at once: `python -u`, `srun -u`, or in LAMMPS `thermo_modify flush yes`.',
    code: null,
  };
  const pattern = {
    text: 'If the log shows its progress in words of its own, give the exporter a pattern for them:',
    code: String.raw`--progress.log-pattern='sweep (?<done>\d+) of (?<total>\d+)'`,
  };
  return [...(has('buffered') ? [unbuffer] : []), ...(has('no_progress') ? [pattern] : [])];
}

/** By the first source that is switched on. */
export function reportingFix(config?: FullConfig): Fix {
  const text = 'To report progress, add this to the job script, where it has done some of its work:';
  if (!config || config['progress.source.file']) return { text, code: reportingLine(config?.['progress.file']?.[0]) };
  const viaComment = 'scontrol update JobId=$SLURM_JOB_ID Comment="progress=$done/$total"';
  return { text, code: config['progress.source.comment'] ? viaComment : 'echo "step $done/$total"' };
}

/** For a job without progress. They name no path of the job's. */
export function fixesFor(job: Job, findings: readonly SourceFinding[], config: FullConfig): Fix[] {
  const has = (...outcomes: Outcome[]): boolean => findings.some(({ outcome }) => outcomes.includes(outcome));
  return has('not_permitted') ? [] : [...logFixes(job, has), reportingFix(config)];
}
