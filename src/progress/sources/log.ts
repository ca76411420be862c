import type { Finding } from '../../model/progress.js';
import { memoized } from '../../util/collections.js';
import type { Bytes } from '../../util/text.js';
import { followLog, type LogState, positionOf } from '../logs/follow.js';
import { isErrorLog, logPaths, logSearches, whyNoLogPath } from './log-paths.js';
import { type FileSpec, type Source, type SourceContext, TAIL_BYTES } from './source.js';

const pathsOf = memoized(logPaths);

/** Logs whose names cannot be worked out, as of a job that was renamed. Two that fit could be anyone's. */
function* searchedPaths({ job, files }: SourceContext): Generator<Bytes> {
  for (const [index, { directory, matches }] of logSearches(job).entries()) {
    const found = files.list(directory, `log ${index}`, (names) => names.filter(matches).slice(0, 2));
    if ('value' in found && found.value.length === 1) yield `${directory}/${found.value[0]}`;
  }
}

function* findIn(path: Bytes, { job, files, settings }: SourceContext): Generator<Finding> {
  const spec: FileSpec<LogState> = {
    kind: 'log',
    limit: TAIL_BYTES,
    part: 'new',
    thisAttempt: true,
    parse: (content, excerpt) => {
      // Where no mark ends the earlier attempt, only new lines are known to be this one's.
      const isFirstLook = excerpt.previous === undefined && excerpt.previousSize === 0;
      const skipsAll = isFirstLook && Boolean(job.restarts) && !isErrorLog(path, job);
      const previousSize = skipsAll ? excerpt.start + content.length : excerpt.previousSize;
      return followLog(
        content,
        { ...excerpt, previousSize },
        {
          patterns: settings.logPatterns,
          read: (start, length) => files.peek(path, length, start),
          sibling: () => undefined,
          siblings: () => [],
        },
      );
    },
    watch: (state) => positionOf(state) !== undefined || state.isEmptied === true,
  };
  const file = files.read(path, spec);
  if ('problem' in file) return yield { path, outcome: file.problem };
  const { isEmptied, isTooSlow } = file.value;
  const position = positionOf(file.value);
  if (isTooSlow) yield { path, outcome: 'slow_pattern' };
  if (position?.fraction === undefined) return yield { path, outcome: isEmptied ? 'incomplete' : 'no_progress' };
  const { fraction, covers, series, isLatest } = position;
  const writtenAt = isLatest ? file.writtenAt : undefined;
  yield { path, outcome: 'ok', reading: { fraction, covers, series, writtenAt } };
}

/** Progress bars and step counters in the tail of the job's output. It is a guess, so it ranks last. */
export const logSource: Source = {
  name: 'log',
  *find(context) {
    const paths = pathsOf(context.job);
    if (paths.length === 0) return yield { outcome: whyNoLogPath(context.job) };
    let isMissing = true;
    for (const path of paths) {
      for (const finding of findIn(path, context)) {
        isMissing &&= finding.outcome === 'missing';
        yield finding;
      }
    }
    if (isMissing) for (const path of searchedPaths(context)) yield* findIn(path, context);
  },
};
