import { END_STATES, type EndState, type FinalUsage, type FinishedJob, recordKeyOf } from '../model/finished-job.js';
import { type Bytes, bytesToText } from '../util/text.js';
import { type Keep, RowError } from './rows.js';
import type { Step } from './steps.js';
import { allocatedGpus, allocatedMemory, parseRequest, parseTres } from './tres.js';
import {
  countArrayTasks,
  optionalText,
  parseAccount,
  parseCount,
  parseInteger,
  parseSize,
  parseSlurmDuration,
  plausible,
  realTimeLimit,
} from './values.js';

/** Fields that every release from 21.08 on has. */
export const SACCT_FIELDS = [
  'JobIDRaw',
  'JobID',
  'User',
  'UID',
  'Account',
  'Partition',
  'State',
  'ExitCode',
  'Priority',
  'Submit',
  'Eligible',
  'Start',
  'End',
  'ElapsedRaw',
  'TimelimitRaw',
  'NCPUS',
  'NNodes',
  'NTasks',
  'ReqMem',
  'ReqTRES',
  'AllocTRES',
  'TotalCPU',
  'MaxRSS',
  'TRESUsageInTot',
  'Comment',
  'JobName',
] as const;

export type SacctField = (typeof SACCT_FIELDS)[number];

/** A job's own row. Its usage is on the rows of its steps. */
export interface JobRow {
  readonly job: Omit<FinishedJob, keyof FinalUsage>;
  readonly totalCpu: number | undefined;
}

const COLUMN = Object.fromEntries(SACCT_FIELDS.map((field, index) => [field, index])) as Record<SacctField, number>;

function fieldsOf(columns: readonly Bytes[]): (field: SacctField) => Bytes {
  return (field) => columns[COLUMN[field]] ?? '';
}

/** Older records give it per node (`4000Mn`) or per CPU (`7Gc`). Unset, it is `0n`, `16?` or absurdly large. */
function requestedMemory(text: string, nodes: number | undefined, cpus: number | undefined): number | undefined {
  const [, amount, unit = 'M', per] = /^(\d{1,15}(?:\.\d+)?)([KMGTP])?([nc])?$/.exec(text) ?? [];
  if (amount === undefined) return undefined;
  const count = per === undefined ? 1 : per === 'n' ? nodes : cpus;
  return plausible((parseSize(amount + unit) ?? 0) * (count ?? 0)) || undefined;
}

function parseId(text: string): Pick<FinishedJob, 'id' | 'arrayJobId' | 'tasks'> {
  const [, number, task, expression] = /^(\d{1,10})(?:\+\d{1,10}|(_\d{1,10})|_\[([^\]]+)\]?)?$/.exec(text) ?? [];
  if (number === undefined) throw new RowError('the job id cannot be read');
  if (expression) return { id: number, arrayJobId: number, tasks: countArrayTasks(expression).count };
  return { id: text, arrayJobId: task ? number : text, tasks: 1 };
}

function span(from: number | undefined, to: number | undefined): number | undefined {
  return from === undefined || to === undefined ? undefined : Math.max(to - from, 0);
}

/** Undefined for an attempt that has not ended, which sacct can list beside an earlier one. */
export function parseJobRow(rawId: number, columns: readonly Bytes[], keep: Keep): JobRow | undefined {
  const raw = fieldsOf(columns);
  const text = (field: SacctField): string => bytesToText(keep(optionalText(raw(field))));
  const time = (field: SacctField): number | undefined => parseInteger(raw(field)) || undefined;

  // As in `CANCELLED by 1001`.
  const state = /^[A-Z_]+/.exec(raw('State'))?.[0].toLowerCase();
  const [submitTime, endTime] = [time('Submit'), time('End')];
  if (state === undefined) throw new RowError('the state cannot be read');
  if (!Object.hasOwn(END_STATES, state) || endTime === undefined) return undefined;
  if (submitTime === undefined) throw new RowError('the submit time is missing');

  // A job that was cancelled while pending can show its end as its start, and an eligible time that never came.
  const hasStarted = time('Start') !== undefined && (time('Start') !== endTime || raw('AllocTRES') !== '');
  const startTime = hasStarted ? time('Start') : undefined;
  const eligibleTime = (time('Eligible') ?? 0) <= endTime ? time('Eligible') : undefined;
  const [allocated, requested] = [parseRequest(raw('AllocTRES')), parseRequest(raw('ReqTRES'))];
  const nodes = parseCount(raw('NNodes')) || parseInteger(requested.get('node') ?? '');
  const cpus = parseCount(raw('NCPUS')) || parseInteger(requested.get('cpu') ?? '');
  const minutes = parseInteger(raw('TimelimitRaw'));
  const { id, arrayJobId, tasks } = parseId(keep(raw('JobID')));
  const job: JobRow['job'] = {
    id,
    arrayJobId,
    tasks,
    rawId,
    recordKey: recordKeyOf(rawId, submitTime),
    user: text('User') || raw('UID'),
    name: bytesToText(keep(raw('JobName'))),
    account: parseAccount(keep(raw('Account'))),
    partition: text('Partition'),
    comment: text('Comment'),
    state: state as EndState,
    exitCode: /^\d{1,5}:\d{1,5}$/.test(raw('ExitCode')) ? raw('ExitCode') : '',
    priority: parseInteger(raw('Priority')),
    submitTime,
    eligibleTime,
    startTime,
    endTime,
    held: span(submitTime, eligibleTime),
    waited: span(eligibleTime, startTime),
    elapsed: hasStarted ? parseInteger(raw('ElapsedRaw')) : undefined,
    timeLimit: realTimeLimit(minutes && minutes * 60),
    cpus,
    nodes,
    gpus: allocatedGpus(allocated) ?? allocatedGpus(requested) ?? 0,
    memory: allocatedMemory(allocated) ?? requestedMemory(raw('ReqMem'), nodes, cpus) ?? allocatedMemory(requested),
  };
  return { job, totalCpu: plausible(parseSlurmDuration(raw('TotalCPU'))) };
}

export function parseStepRow(name: string, columns: readonly Bytes[]): Step {
  const raw = fieldsOf(columns);
  const usage = parseTres(raw('TRESUsageInTot'));
  const tasks = parseCount(raw('NTasks')) || 1;
  const taskPeak = plausible(parseSize(raw('MaxRSS')));
  const end = parseInteger(raw('End')) || undefined;
  return {
    spansJob: /^(batch|extern|interactive)/.test(name),
    start: parseInteger(raw('Start')) ?? end ?? 0,
    end,
    tasks,
    nodes: parseCount(raw('NNodes')) || 1,
    memory: plausible(parseSize(usage.get('mem') ?? '')) ?? (taskPeak && taskPeak * tasks),
    taskPeak,
    cpuSeconds: plausible(parseSlurmDuration(usage.get('cpu') ?? '')),
    outOfMemory: raw('State').startsWith('OUT_OF_ME'),
  };
}
