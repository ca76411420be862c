import { getOrCreate } from '../util/collections.js';
import { rowAllowance } from './allowance.js';
import type { OutputParser, RunCommand } from './command.js';
import { commandFailure, SlurmError } from './error.js';
import { type OnRejectedRow, RowError, RowSplitter } from './rows.js';
import { parseTres } from './tres.js';
import { parseInteger, parseSize, parseSlurmDuration, plausible } from './values.js';

/** What one step uses now, over all its tasks and nodes. */
export interface StepUsage {
  readonly memory: number | undefined;
  /** The peak of the step's largest task. */
  readonly taskPeak: number | undefined;
  readonly cpuSeconds: number | undefined;
  /** A percentage summed over GPUs, so 200 is valid. */
  readonly gpuPercent: number | undefined;
  readonly gpuMemory: number | undefined;
}

/** Steps by name, by raw job id. A job is missing if Slurm could not report on all its steps. */
export type LiveSteps = ReadonlyMap<number, ReadonlyMap<string, StepUsage>>;

export const SSTAT_FIELDS = ['JobID', 'NTasks', 'MaxRSS', 'TRESUsageInTot'] as const;

/** Far more steps than one call's jobs can run at once. */
const MAX_ROWS = 100_000;

const FAILURE = /Unable to contact slurm controller|Invalid user id|Socket timed out|authentication error/;

function parseStep(maxRss: string, usage: string): StepUsage {
  const tres = parseTres(usage);
  return {
    memory: plausible(parseSize(tres.get('mem') ?? '')),
    taskPeak: plausible(parseSize(maxRss)),
    cpuSeconds: plausible(parseSlurmDuration(tres.get('cpu') ?? '')),
    gpuPercent: parseInteger(tres.get('gres/gpuutil') ?? ''),
    gpuMemory: plausible(parseSize(tres.get('gres/gpumem') ?? '')),
  };
}

export function sstatParser(onRejected: OnRejectedRow): OutputParser<LiveSteps> {
  const jobs = new Map<number, Map<string, StepUsage>>();
  // A sum that lacks one step would be a wrong number, so such a job gets none.
  const incomplete = new Set<number>();
  const allow = rowAllowance('sstat', MAX_ROWS);
  let rejected = 0;
  // Only the header tells jobs without steps under a wrapper's banner from garbage.
  let hasHeader = false;

  const onRow = (row: string): void => {
    allow(row.length);
    const isHeader = row.startsWith(`${SSTAT_FIELDS[0]}|`);
    hasHeader ||= isHeader;
    if (isHeader || row.trim() === '') return;
    const [step = '', , maxRss = '', usage, ...extra] = row.split('|');
    const [, id, name] = /^(\d{1,10})(?:\+\d+)?\.([\w+]{1,32})$/.exec(step) ?? [];
    try {
      if (name === undefined || usage === undefined || extra.length > 0) throw new RowError('a line is not a row');
      // Keyed by name, because asking for an array's own number repeats the rows of its other tasks.
      getOrCreate(jobs, Number(id), () => new Map<string, StepUsage>()).set(name, parseStep(maxRss, usage));
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      rejected++;
      // A warning without a newline lands in front of the id.
      const owner = id ?? /(\d{1,10})(?:\+\d{1,10})?\.[\w+]{1,32}$/.exec(step.slice(-64))?.[1];
      if (owner) incomplete.add(Number(owner));
      onRejected(error.message, id);
    }
  };
  const splitter = new RowSplitter('\n', onRow, () => onRejected('the row is too long'));

  return {
    write: (chunk) => splitter.write(chunk),
    end: (stderr) => {
      if (splitter.leftover() !== '') throw new SlurmError('failed', "sstat's output stops in the middle of a row");
      if (jobs.size === 0 && (hasHeader ? incomplete.size : rejected) > 0)
        throw new SlurmError('failed', 'sstat printed no row that can be read');
      // sstat exits with 0 whatever happened. A job that has just ended is routine; these are not.
      if (jobs.size === 0 && FAILURE.test(stderr)) {
        throw commandFailure('sstat', stderr);
      }
      for (const [, id] of stderr.matchAll(/problem getting step_layout for (?:StepId=)?(\d+)/g)) {
        incomplete.add(Number(id));
      }
      for (const id of incomplete) jobs.delete(id);
      return jobs;
    },
  };
}

export function readLiveSteps(
  run: RunCommand,
  rawIds: readonly number[],
  onRejected: OnRejectedRow,
  signal: AbortSignal,
): Promise<LiveSteps> {
  const args = ['-a', '-P', '--noconvert', '-j', rawIds.join(','), '-o', SSTAT_FIELDS.join(',')];
  return run('sstat', args, sstatParser(onRejected), signal);
}
