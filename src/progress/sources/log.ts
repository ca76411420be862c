import { followLog, type LogState } from '../logs/follow.js';
import { logPaths, whyNoLogPath } from './log-paths.js';
import { type FileSpec, type Source, TAIL_BYTES } from './source.js';

/** Progress bars and step counters in the tail of the job's output. It is a guess, so it ranks last. */
export const logSource: Source = {
  name: 'log',
  async *find({ job, files, settings }) {
    const paths = logPaths(job);
    if (paths.length === 0) yield { outcome: whyNoLogPath(job) };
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
