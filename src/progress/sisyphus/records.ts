import { cut, decodeFile } from '../../util/text.js';
import { fractionOf, type ParsedFraction, parseJsonObject } from '../fraction.js';

// Sisyphus writes Python literals. They are searched for the few values needed, and never evaluated.

export interface JobInfo {
  readonly alias?: string;
  readonly epochs?: number;
  readonly hasReturnnConfig: boolean;
}

export function parseInfo(content: Buffer): JobInfo {
  const text = decodeFile(content);
  const alias = /^ALIAS: (.+)$/m.exec(text)?.[1]?.trim();
  return {
    alias: alias && cut(alias, 256),
    epochs: Number(/^PARAMETER: num_epochs: (\d{1,9})[ \t]*$/m.exec(text)?.[1]) || undefined,
    hasReturnnConfig: /^PARAMETER: returnn_config: /m.test(text),
  };
}

export interface Submission {
  /** Counted from 1. Absent if the log does not list this Slurm job. */
  readonly attempt?: number;
  /** At submission: null where the job gave None, and absent where Sisyphus did not record it yet. */
  readonly fraction?: number | null;
  /** The task has several ids that run side by side. */
  readonly isParallel: boolean;
}

/** Each line of `submit_log.TASK` is one submission: `([task ids], {…, 'engine_info': [([task ids], 'slurm id')], …})`. */
export function parseSubmitLog(content: Buffer, arrayJobId: number, taskId: number): Submission {
  let attempts = 0;
  let isParallel = false;
  let own: Omit<Submission, 'isParallel'> = {};
  for (const line of decodeFile(content).split('\n')) {
    const ids = /^\s*\(\[([\d, ]+)\],/.exec(line)?.[1]?.split(',').map(Number) ?? [];
    isParallel ||= ids.some((id) => id !== taskId);
    if (!ids.includes(taskId)) continue;
    attempts++;
    if (![...line.matchAll(/\], b?'?(\d{1,10})'?\)/g)].some(([, id]) => Number(id) === arrayJobId)) continue;
    const recorded = /'completed_fraction': (?:np\.float\d+\()?(None|[\d.e-]{1,30})/.exec(line)?.[1];
    const fraction = Number(recorded) >= 0 && Number(recorded) <= 1 ? Number(recorded) : undefined;
    own = { attempt: attempts, fraction: recorded === 'None' ? null : fraction };
  }
  return { ...own, isParallel };
}

/** The last line of a fine-tuning job's metrics that is whole and has `percent_done`. */
export function parsePercentDone(content: Buffer): ParsedFraction {
  for (const line of decodeFile(content).split('\n').reverse()) {
    const percent = line.includes('percent_done') ? parseJsonObject(line)?.percent_done : undefined;
    if (typeof percent === 'number') return fractionOf(percent, 100);
  }
  return { problem: 'incomplete' };
}
