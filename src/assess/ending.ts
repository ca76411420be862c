import type { FinishedView } from '../model/accounting.js';
import { type FinishedJob, shareOf } from '../model/finished-job.js';
import type { LastKnown } from '../model/last-known.js';
import type { Risk } from '../model/verdict.js';
import { MARGIN, MARGIN_AFTER_KILL, memoryFlag, timeFlag } from '../slurm/sbatch-values.js';
import { formatBytes, formatDuration, formatMoment } from '../util/format.js';

const GUESS = ' # a guess: nothing shows how much more it needed';

function howFar({ fraction }: LastKnown): string {
  return fraction === undefined ? '' : ` at ${Math.floor(100 * fraction)}%`;
}

function outOfTime(job: FinishedJob, known: LastKnown): Risk {
  const { timeLimit = job.elapsed ?? 0, endTime } = job;
  const { needs, wasStalled, isRoutine } = known;
  const killed = `ran out of time${howFar(known)} on ${formatMoment(endTime)}, after ${formatDuration(timeLimit)}`;
  const risk = { kind: 'time', severity: 'warning' } as const;
  if (wasStalled) return { ...risk, message: `${killed}. It had stalled, so more time would not have helped` };
  if (isRoutine) return { ...risk, severity: 'info', message: `${killed}, which is routine for it` };
  if (needs === undefined) return { ...risk, message: killed, advice: timeFlag(MARGIN_AFTER_KILL * timeLimit) + GUESS };
  return { ...risk, message: `${killed}; it needed about ${formatDuration(needs)}`, advice: timeFlag(MARGIN * needs) };
}

function outOfMemory(job: FinishedJob, known: LastKnown): Risk {
  const request = shareOf(job.memory, job.nodes);
  const { needsBytes } = known;
  const what = job.state === 'completed' ? 'had a step that ran' : 'ran';
  const held = request === undefined ? '' : `, with ${formatBytes(request)}${job.nodes === 1 ? '' : ' a node'}`;
  const message = `${what} out of memory${howFar(known)}, and ended on ${formatMoment(job.endTime)}${held}`;
  const guess = request === undefined ? undefined : memoryFlag(MARGIN_AFTER_KILL * request) + GUESS;
  return { kind: 'memory', severity: 'warning', message, advice: needsBytes ? memoryFlag(needsBytes) : guess };
}

/** The verdict on a job that was killed for time or for memory, with what to ask for next time. */
export function deathOf(job: FinishedJob, known: LastKnown = {}): Risk | undefined {
  if (job.state === 'timeout') return outOfTime(job, known);
  return job.outOfMemory ? outOfMemory(job, known) : undefined;
}

export interface EndedJob {
  readonly job: FinishedJob;
  readonly known: LastKnown | undefined;
  readonly death: Risk | undefined;
}

export function endedJob({ job, resumable }: FinishedView, known: LastKnown | undefined): EndedJob {
  return { job, known, death: deathOf(job, resumable ? { ...known, isRoutine: true } : known) };
}
