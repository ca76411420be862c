import { isReadFailure } from '../../model/outcomes.js';
import type { Finding } from '../../model/progress.js';
import { fractionOf } from '../fraction.js';
import { type FileSpec, type JobFiles, TAIL_BYTES } from '../sources/source.js';
import type { SisyphusLayout } from './layout.js';
import { parseEpochsInLog, parseFinishedEpochs } from './returnn.js';

export interface Training {
  readonly epochs: number | undefined;
  readonly learningRateFile: string | undefined;
}

const DEFAULT_NAME = 'learning_rates';

/** It counts across attempts, because each finished epoch has a checkpoint. */
const LEARNING_RATES: FileSpec<number> = { kind: 'epochs', limit: 16 * 2 ** 20, parse: parseFinishedEpochs };

const TRAINING_LOG: FileSpec<number | null> = {
  kind: 'returnn',
  limit: TAIL_BYTES,
  part: 'new',
  thisAttempt: true,
  // During an evaluation, the new lines say nothing of the training.
  parse: (content, { previous }) => parseEpochsInLog(content) ?? previous ?? null,
  watch: (epochs) => epochs !== null,
};

/** Finished epochs over `num_epochs`, refined within the current epoch where the log allows. */
export function findTrainingProgress(
  files: JobFiles,
  { directory, workerLog }: SisyphusLayout,
  { epochs: total, learningRateFile: name = DEFAULT_NAME }: Training,
  baseline: number | undefined,
): Finding {
  const config = `${directory}/output/returnn.config`;
  if (total === undefined) return { path: config, outcome: 'no_progress' };
  const location = name.startsWith('/') ? name : `${directory}/work/${name}`;
  // Any other name is content of the config, and must not be shown.
  const path = name === DEFAULT_NAME ? location : config;

  const scores = files.read(location, LEARNING_RATES);
  if ('problem' in scores && scores.problem !== 'missing') return { path, outcome: scores.problem };
  const log = files.read(workerLog, TRAINING_LOG);
  // Whole epochs alone would look like a step back.
  if ('problem' in log && isReadFailure(log.problem) && log.problem !== 'not_permitted') {
    return { path: workerLog, outcome: log.problem };
  }

  let latest = 'value' in scores && scores.value > 0 ? scores : undefined;
  if ('value' in log && log.value !== null && log.value >= (latest?.value ?? 0)) latest = { ...log, value: log.value };
  if (!latest) return { path, outcome: 'problem' in scores ? 'missing' : 'no_progress' };
  const result = fractionOf(latest.value, total);
  if ('problem' in result) return { path, outcome: result.problem };
  return { path, outcome: 'ok', reading: { ...result, writtenAt: latest.writtenAt, series: total, baseline } };
}
