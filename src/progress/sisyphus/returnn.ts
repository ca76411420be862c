import { decodeFile } from '../../util/text.js';

export interface ReturnnConfig {
  readonly isTraining: boolean;
  readonly epochs?: number;
  readonly learningRateFile?: string;
}

/** The config is Python. A setting counts at the start of a line, and a later one replaces an earlier. */
export function parseReturnnConfig(content: Buffer): ReturnnConfig {
  const text = decodeFile(content);
  const last = (pattern: RegExp): string | undefined => [...text.matchAll(pattern)].at(-1)?.[1];
  return {
    isTraining: last(/^task *= *['"](\w{1,40})['"]/gm) === 'train',
    epochs: Number(last(/^num_epochs *= *(\d{1,9})[ \t]*(?:#.*)?$/gm)) || undefined,
    learningRateFile: last(/^learning_rate_file *= *['"]([\w./+-]{1,1000})['"][ \t]*(?:#.*)?$/gm),
  };
}

/** The highest epoch that has scores. Future epochs are listed in advance, with `error={}`. */
export function parseFinishedEpochs(content: Buffer): number {
  const epochs = /^[{ \t]{0,16}(\d{1,9}): EpochData\([^\n]{0,200}?error=\{\s{0,64}[^\s}]/gm;
  let highest = 0;
  for (const [, epoch] of decodeFile(content).matchAll(epochs)) highest = Math.max(highest, Number(epoch));
  return highest;
}

const TRAINING_STEP =
  /(?:\bep (\d{1,9}) train|\btrain epoch (\d{1,9})), step \d+,[^\n]{0,5000}?\bcomplete (\d{1,3}(?:\.\d+)?)%/;

/** Epochs done, with the part of the current one, from the last training line at `log_verbosity = 5`. */
export function parseEpochsInLog(content: Buffer): number | undefined {
  for (const line of decodeFile(content).split('\n').reverse()) {
    const match = line.includes('complete ') ? TRAINING_STEP.exec(line) : null;
    if (match) return Math.max(Number(match[1] ?? match[2]) - 1, 0) + Math.min(Number(match[3]) / 100, 1);
  }
  return undefined;
}
