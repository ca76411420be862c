import { expandFilePattern } from '../../slurm/file-pattern.js';
import type { Bytes } from '../../util/text.js';
import { followLog, type LogState } from '../logs/follow.js';
import { sisyphusLayout } from '../sisyphus/layout.js';
import { type FileSpec, type JobRef, type Source, TAIL_BYTES } from './source.js';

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

/** Progress bars and step counters in the tail of the job's output. It is a guess, so it ranks last. */
export const logSource: Source = {
  name: 'log',
  async *find({ job, files, settings }) {
    const paths = logPaths(job);
    if (paths.length === 0) yield { outcome: 'not_applicable' };
    for (const path of paths) {
      // Slurm marks the end of an attempt in standard error only. Elsewhere, only new lines are known to be this attempt's.
      const mayBeOld = Boolean(job.restarts) && paths.length > 1 && path !== paths.at(-1);
      const spec: FileSpec<LogState> = {
        kind: 'log',
        limit: TAIL_BYTES,
        tail: true,
        thisAttempt: true,
        parse: (content, excerpt) => {
          const skipsAll = mayBeOld && excerpt.previous === undefined && excerpt.previousSize === 0;
          const previousSize = skipsAll ? excerpt.start + content.length : excerpt.previousSize;
          return followLog(content, { ...excerpt, previousSize }, settings.logPatterns);
        },
        watch: ({ main, isEmptied }) => main !== undefined || isEmptied === true,
      };
      const file = await files.read(path, spec);
      if ('problem' in file) {
        yield { path, outcome: file.problem };
        continue;
      }
      const { main, isLatest, isEmptied, isTooSlow } = file.value;
      if (isTooSlow) yield { path, outcome: 'slow_pattern' };
      if (!main) {
        yield { path, outcome: isEmptied ? 'incomplete' : 'no_progress' };
        continue;
      }
      const writtenAt = isLatest ? file.writtenAt : undefined;
      const fraction = main.done / main.total;
      yield { path, outcome: 'ok', reading: { fraction, covers: 'unsure', series: main.key, writtenAt } };
    }
  },
};
