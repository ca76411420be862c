import { END_STATES, type FinishedJob } from '../model/finished-job.js';
import { getOrCreate } from '../util/collections.js';
import { forEachPaced } from '../util/pace.js';
import type { Bytes } from '../util/text.js';
import type { OutputParser, RunCommand } from './command.js';
import { SlurmError } from './error.js';
import { filterArguments, type JobFilter } from './filter.js';
import { type OnRejectedRow, RowError, randomDelimiter, textKeeper } from './rows.js';
import { type JobRow, parseJobRow, parseStepRow, SACCT_FIELDS } from './sacct-row.js';
import { type Step, usageOfSteps } from './steps.js';
import { tableParser } from './table.js';

/** Unix times. A job belongs to it by its end, and both bounds are included. */
export interface Window {
  readonly from: number;
  readonly to: number;
}

/** One run of a job, while its rows are being gathered. */
interface Attempt {
  row: JobRow | undefined;
  readonly steps: Step[];
  /** The job's own row was seen, even if it could not be read. */
  hasRow: boolean;
  /** None of its rows was skipped, so sums over its steps are right. */
  isWhole: boolean;
}

const ROW_ID = /^(\d{1,10})(?:\.([\w+]{1,32}))?$/;
const FAILURE =
  /Problem talking to the database|error: slurmdbd:|DBD_GET_JOBS|Too wide of a date range|Invalid user id/;

export function sacctArguments(filter: JobFilter, { from, to }: Window, delimiter: string): string[] {
  return [
    ...(filter.users.length > 0 ? [] : ['-a']),
    ...['-p', '-D', '--noconvert', `--delimiter=${delimiter}`],
    // Unix times, because a local time is ambiguous when the clocks go back.
    ...['-S', `uts${from}`, '-E', `uts${to}`, `--state=${Object.values(END_STATES).join(',')}`],
    ...filterArguments(filter),
    ...['-o', SACCT_FIELDS.join(',')],
  ];
}

async function joinSteps(attempts: readonly Attempt[]): Promise<FinishedJob[]> {
  const jobs: FinishedJob[] = [];
  await forEachPaced(attempts, ({ row, steps, isWhole }) => {
    if (!row) return;
    const usage = usageOfSteps(steps, row.totalCpu, isWhole);
    jobs.push(Object.assign(row.job, usage, { outOfMemory: usage.outOfMemory || row.job.state === 'out_of_memory' }));
  });
  return jobs;
}

export function sacctParser(delimiter: string, onRejected: OnRejectedRow): OutputParser<Promise<FinishedJob[]>> {
  const attempts: Attempt[] = [];
  /** By raw id. The attempts of a requeued job share one, and each is followed by its own steps. */
  const latest = new Map<number, Attempt>();
  const keep = textKeeper();

  const attemptFor = (rawId: number, isStep: boolean): Attempt => {
    if (!isStep && latest.get(rawId)?.hasRow) latest.delete(rawId);
    const attempt = getOrCreate(latest, rawId, () => ({ row: undefined, steps: [], hasRow: false, isWhole: true }));
    if (!isStep) attempts.push(Object.assign(attempt, { hasRow: true }));
    return attempt;
  };

  const readRow = (columns: Bytes[]): void => {
    const [, number, step] = ROW_ID.exec(columns[0] ?? '') ?? [];
    if (number === undefined) throw new RowError('the job id cannot be read');
    const attempt = attemptFor(Number(number), step !== undefined);
    if (columns.length !== SACCT_FIELDS.length) throw new RowError('the number of fields is wrong');
    if (step === undefined) attempt.row = parseJobRow(Number(number), columns, keep);
    else attempt.steps.push(parseStepRow(step, columns));
  };

  return tableParser(
    {
      command: 'sacct',
      heading: SACCT_FIELDS[0],
      delimiter,
      rowEnd: `${delimiter}\n`,
      // A name that begins with a newline looks like the end of its row.
      rejoinTo: SACCT_FIELDS.length,
      failure: FAILURE,
      readRow,
      onSkipped: (id) => {
        const attempt = latest.get(Number(ROW_ID.exec(id)?.[1]));
        if (attempt) attempt.isWhole = false;
      },
      // A window that fails is asked for again, so one whose only job is unreadable must not fail.
      isGarbage: (hasHeader, rowsRead) => !hasHeader && rowsRead === 0 && attempts.length === 0,
      result: () => joinSteps(attempts),
    },
    onRejected,
  );
}

/** The attempts that ended in the window, from one call. */
export async function readFinishedJobs(
  run: RunCommand,
  filter: JobFilter,
  window: Window,
  onRejected: OnRejectedRow,
  signal: AbortSignal,
): Promise<FinishedJob[]> {
  const delimiter = randomDelimiter();
  try {
    const jobs = await run(
      'sacct',
      sacctArguments(filter, window, delimiter),
      sacctParser(delimiter, onRejected),
      signal,
    );
    return jobs.filter(({ endTime }) => endTime >= window.from && endTime <= window.to);
  } catch (error) {
    // A site that keeps no accounting need not install sacct.
    const isMissing = error instanceof SlurmError && error.kind === 'not_installed';
    throw isMissing ? new SlurmError('unsupported', error.message, error.fix) : error;
  }
}
