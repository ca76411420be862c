import { END_STATES, type FinishedJob } from '../model/finished-job.js';
import { getOrCreate } from '../util/collections.js';
import { forEachPaced } from '../util/pace.js';
import type { Bytes } from '../util/text.js';
import { rowAllowance } from './allowance.js';
import type { OutputParser, RunCommand } from './command.js';
import { commandFailure, SlurmError } from './error.js';
import { filterArguments, type JobFilter } from './filter.js';
import { type OnRejectedRow, RowError, RowSplitter, randomDelimiter, textKeeper } from './rows.js';
import { type JobRow, parseJobRow, parseStepRow, SACCT_FIELDS } from './sacct-row.js';
import { type Step, usageOfSteps } from './steps.js';

/** Unix times. A job belongs to it by its end, and both bounds are included. */
export interface Window {
  readonly from: number;
  readonly to: number;
}

interface Attempt {
  row: JobRow | undefined;
  readonly steps: Step[];
  hasRow: boolean;
  isWhole: boolean;
}

const DATABASE_ERROR =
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
  const allow = rowAllowance('sacct');
  let [read, rejected] = [0, 0];
  // Only the header tells a window without jobs under a wrapper's banner from garbage.
  let hasHeader = false;
  const reject: OnRejectedRow = (reason, id) => {
    rejected++;
    onRejected(reason, id);
  };

  const attemptFor = (rawId: number, isStep: boolean): Attempt => {
    if (!isStep && latest.get(rawId)?.hasRow) latest.delete(rawId);
    const attempt = getOrCreate(latest, rawId, () => ({ row: undefined, steps: [], hasRow: false, isWhole: true }));
    if (!isStep) attempts.push(Object.assign(attempt, { hasRow: true }));
    return attempt;
  };

  const onRow = (columns: Bytes[]): void => {
    // A wrapper script's banner or warning lands in front of the next row's id.
    const first = columns[0] ?? '';
    const id = first.slice(first.lastIndexOf('\n') + 1);
    if (first.trim() !== id) reject('a line is not a row');
    hasHeader ||= id === SACCT_FIELDS[0];
    if (id === SACCT_FIELDS[0]) return;
    const [, number, step] = /^(\d{1,10})(?:\.([\w+]{1,32}))?$/.exec(id) ?? [];
    if (number === undefined) return void reject('the job id cannot be read');
    const attempt = attemptFor(Number(number), step !== undefined);
    try {
      if (columns.length !== SACCT_FIELDS.length) throw new RowError('the number of fields is wrong');
      if (step === undefined) attempt.row = parseJobRow(Number(number), columns, keep);
      else attempt.steps.push(parseStepRow(step, columns));
      read++;
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      attempt.isWhole = false;
      reject(error.message, String(Number(number)));
    }
  };

  // A name that begins with a newline looks like the end of its row, so a short row waits for its rest.
  let short: Bytes[] = [];
  const onPiece = (piece: Bytes): void => {
    allow(piece.length);
    let columns = piece.split(delimiter);
    if (short.length > 0 && short.length + columns.length <= SACCT_FIELDS.length) {
      columns = [...short, `\n${columns[0]}`, ...columns.slice(1)];
    } else if (short.length > 0) onRow(short);
    short = columns.length < SACCT_FIELDS.length ? columns : [];
    if (short.length === 0) onRow(columns);
  };
  const splitter = new RowSplitter(`${delimiter}\n`, onPiece, () => reject('the row is too long'));

  return {
    write: (chunk) => splitter.write(chunk),
    end: (stderr) => {
      if (DATABASE_ERROR.test(stderr)) throw commandFailure('sacct', stderr);
      if (splitter.endsInsideRow(delimiter))
        throw new SlurmError('failed', "sacct's output stops in the middle of a row");
      if (short.length > 0) onRow(short);
      if (splitter.leftover()?.trim()) reject('a line is not a row');
      if (!hasHeader && read === 0 && rejected > 0 && attempts.length === 0) {
        throw new SlurmError('failed', 'sacct printed no row that can be read');
      }
      return joinSteps(attempts);
    },
  };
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
