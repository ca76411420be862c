import { isReadFailure } from '../../model/outcomes.js';
import type { Finding } from '../../model/progress.js';
import { textToBytes } from '../../util/text.js';
import type { ParsedFraction } from '../fraction.js';
import { type SisyphusLayout, sisyphusLayout } from '../sisyphus/layout.js';
import { parseInfo, parsePercentDone, parseSubmitLog, type Submission } from '../sisyphus/records.js';
import { parseReturnnConfig } from '../sisyphus/returnn.js';
import { findTrainingProgress, type Training } from '../sisyphus/training.js';
import { PROGRESS_FILE } from './file.js';
import { type FileSpec, findingOf, type Source, type SourceContext } from './source.js';

const FINE_TUNING: FileSpec<ParsedFraction> = { ...PROGRESS_FILE, kind: 'percent', parse: parsePercentDone };

interface Records {
  readonly alias: string | undefined;
  readonly submission: Submission | undefined;
  readonly training: Training | undefined;
  /** Records that are there but could not be used. */
  readonly problems: readonly Finding[];
}

/** Reads the files that are written before a job starts. They seldom change, so only probes look again. */
function readRecords({ job, files }: SourceContext, layout: SisyphusLayout): Records {
  const problems: Finding[] = [];
  const read = <T>(name: string, parse: (content: Buffer) => T): T | undefined => {
    const path = `${layout.directory}/${name}`;
    const file = files.read(path, { kind: 'record', limit: 2 ** 20, parse, watch: () => false });
    if ('value' in file) return file.value;
    if (file.problem !== 'missing') problems.push({ path, outcome: file.problem });
    return undefined;
  };
  const info = read('info', parseInfo);
  const submission = read(`submit_log.${textToBytes(layout.task)}`, (content) =>
    parseSubmitLog(content, job.arrayJobId, job.arrayTaskId ?? 1),
  );
  const config = layout.task === 'run' ? read('output/returnn.config', parseReturnnConfig) : undefined;
  // A subclass can have any name, so the config has the last word.
  const looksLikeTraining =
    /^Returnn\w*Training/.test(layout.class) || (info?.hasReturnnConfig && info.epochs !== undefined);
  const isTraining = layout.task === 'run' && (config?.isTraining || looksLikeTraining);
  // `info` is rewritten when num_epochs is raised, and the config is not.
  const training = { epochs: info?.epochs ?? config?.epochs, learningRateFile: config?.learningRateFile };
  return { alias: info?.alias, submission, training: isTraining ? training : undefined, problems };
}

function baselineOf({ job }: SourceContext, { submission, training }: Records): number | undefined {
  // Slurm's own requeue goes past Sisyphus, and a job-wide fraction does not describe one of several tasks.
  if (!submission || job.restarts || submission.isParallel) return undefined;
  if (typeof submission.fraction === 'number') return submission.fraction;
  return submission.attempt === 1 || (training && submission.fraction === null) ? 0 : undefined;
}

/** Computes what the job's `completed_fraction()` would, from the files that it would read. */
export const sisyphusSource: Source = {
  name: 'sisyphus',

  describe(context) {
    const layout = sisyphusLayout(context.job);
    if (!layout) return;
    const { alias, submission, training } = readRecords(context, layout);
    context.learn({ sisyphus: { class: layout.class, task: layout.task, alias, attempt: submission?.attempt } });
    if (training) context.learn({ resumable: true });
  },

  *find(context) {
    const { job, files } = context;
    const layout = sisyphusLayout(job);
    if (!layout) return yield { outcome: 'not_applicable' };
    const records = readRecords(context, layout);
    yield* records.problems;
    if (records.problems.some(({ outcome }) => isReadFailure(outcome) && outcome !== 'not_permitted')) return;
    const baseline = baselineOf(context, records);
    if (records.training) yield findTrainingProgress(files, layout, records.training, baseline);

    const places: [string, FileSpec<ParsedFraction>][] = [
      ['work/progress.json', PROGRESS_FILE],
      ['output/run_dir/metrics.train.jsonl', FINE_TUNING],
    ];
    // What the helper in deploy/sisyphus publishes.
    if (!records.submission?.isParallel) places.push([`engine/completed_fraction.${job.rawId}`, PROGRESS_FILE]);
    for (const [name, spec] of places) {
      const path = `${layout.directory}/${name}`;
      yield findingOf(path, files.read(path, spec), baseline);
    }
  },
};
