import { isReadFailure } from '../../model/outcomes.js';
import type { Finding } from '../../model/progress.js';
import { maxKnown, memoized } from '../../util/collections.js';
import type { Bytes } from '../../util/text.js';
import { findingOfLog, readLog } from './log-file.js';
import { isErrorLog, logPaths, logSearches, whyNoLogPath } from './log-paths.js';
import { findInOwnLogs } from './own-logs.js';
import type { Source, SourceContext } from './source.js';

const pathsOf = memoized(logPaths);

/** Logs whose names cannot be worked out, as of a job that was renamed. Two that fit could be anyone's. */
function searchedPaths({ job, files }: SourceContext): Bytes[] {
  return logSearches(job).flatMap(({ directory, matches }, index) => {
    const found = files.list(directory, `log ${index}`, (names) => names.filter(matches).slice(0, 2));
    return 'value' in found && found.value.length === 1 ? [`${directory}/${found.value[0]}`] : [];
  });
}

function coversJob(finding: Finding): boolean {
  return finding.outcome === 'ok' && finding.reading.covers === 'job';
}

/** Standard output may count the epochs while standard error has a bar for each, so the first answer need not be the best. */
function findIn(paths: readonly Bytes[], context: SourceContext): Finding[] {
  const { job } = context;
  const findings: Finding[] = [];
  let outputAt: number | undefined;
  for (const path of paths) {
    const file = readLog(path, context, Boolean(job.restarts) && !isErrorLog(path, job));
    const finding = findingOfLog(path, file, job.comment);
    if (finding.outcome === 'ok' && 'value' in file && file.value.configured?.isTooSlow)
      findings.push({ path, outcome: 'slow_pattern' });
    findings.push(finding);
    outputAt = maxKnown([
      outputAt,
      'value' in file ? file.writtenAt : file.problem === 'leftover' ? job.startTime : undefined,
    ]);
    if (coversJob(finding)) break;
  }
  const best = findings.find(coversJob) ?? findings.find(({ outcome }) => outcome === 'ok');
  if (!best && outputAt !== undefined) context.learn({ outputAt });
  return best ? [...findings.filter(({ outcome }) => outcome !== 'ok'), best] : findings;
}

/** What the job's programs print: in Slurm's output files, or else in their own. It is a guess, so it ranks last. */
export const logSource: Source = {
  name: 'log',
  *find(context) {
    const paths = pathsOf(context.job);
    if (paths.length === 0) yield { outcome: whyNoLogPath(context.job) };
    const findings = findIn(paths, context);
    yield* findings;
    const isMissing = paths.length > 0 && findings.every(({ outcome }) => outcome === 'missing');
    const searched = isMissing ? searchedPaths(context) : [];
    yield* findIn(searched, context);
    if (!findings.some(({ outcome }) => isReadFailure(outcome))) yield* findInOwnLogs(context, [...paths, ...searched]);
  },
};
