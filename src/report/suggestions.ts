import { type FinishedJob, shareOf } from '../model/finished-job.js';
import type { LastKnown } from '../model/last-known.js';
import { DEFAULT_SAMPLING_INTERVAL } from '../model/site.js';
import { MARGIN, MARGIN_AFTER_KILL, memoryFlag, timeFlag } from '../slurm/sbatch-values.js';
import { groupBy, maxKnown } from '../util/collections.js';
import { formatBytes, formatDuration, plural } from '../util/format.js';

export interface Advice {
  /** For sbatch. Absent where the runs support no figure. */
  readonly flag?: string;
  readonly reason: string;
}

export interface Suggestion {
  readonly user: string;
  readonly name: string;
  readonly runs: number;
  readonly time: Advice;
  readonly memory: Advice;
}

export const NO_SUGGESTIONS = 'No job was killed, and no name ran twice, so there are no suggestions.';

type Runs = readonly FinishedJob[];

type Recall = (job: FinishedJob) => LastKnown | undefined;

/** Only such a run shows all that the job needs. Any other gives a lower bound. */
function isComplete({ state, outOfMemory }: FinishedJob): boolean {
  return state === 'completed' && !outOfMemory;
}

function largest(runs: Runs, amountOf: (run: FinishedJob) => number | undefined): number {
  return maxKnown(runs.map(amountOf)) ?? 0;
}

function requestPerNode({ memory, nodes }: FinishedJob): number | undefined {
  return shareOf(memory, nodes);
}

/** The fullest node held no less than the largest task, or than the average node. */
function leastOnFullestNode({ memoryTaskPeak, memoryPeak, nodes }: FinishedJob): number | undefined {
  return maxKnown([memoryTaskPeak, shareOf(memoryPeak, nodes)]);
}

/** Undefined if the run's peak can be trusted. */
export function whyUnsampled(run: FinishedJob, siteInterval: number): string | undefined {
  const { elapsed = 0, memoryNodeBound, unsampledSeconds } = run;
  if (siteInterval === 0 && memoryNodeBound === undefined) {
    return 'this cluster samples memory only on request; submit with --acctg-freq=task=30';
  }
  // With a peak on such a cluster, the job set an interval of its own, which sacct does not show.
  const interval = siteInterval || DEFAULT_SAMPLING_INTERVAL;
  if (elapsed < 2 * interval) return `too short to have been sampled (under ${formatDuration(2 * interval)})`;
  if (memoryNodeBound === undefined) return 'Slurm recorded no memory use';
  return unsampledSeconds > Math.min(interval, elapsed / 10) ? 'a step ran without being sampled' : undefined;
}

/** What the runs that timed out were seen to need, unless a longer run has shown more since. */
function timeByForecast(runs: Runs, recall: Recall): Advice | undefined {
  const known = runs.filter(({ state }) => state === 'timeout').map((run) => recall(run) ?? {});
  const needs = maxKnown(known.map((each) => each.needs)) ?? 0;
  if (needs > largest(runs, ({ elapsed }) => elapsed)) {
    return { flag: timeFlag(needs * MARGIN), reason: `a run that timed out needed about ${formatDuration(needs)}` };
  }
  const hasOnlyStalled = known.length === runs.length && known.every(({ wasStalled }) => wasStalled);
  return hasOnlyStalled ? { reason: 'it had stalled, so more time would not have helped' } : undefined;
}

function memoryByForecast(runs: Runs, recall: Recall): Advice | undefined {
  const needs = largest(runs, (run) => (run.outOfMemory ? recall(run)?.needsBytes : undefined));
  if (needs <= largest(runs, requestPerNode)) return undefined;
  return {
    flag: memoryFlag(needs),
    reason: 'a run was killed while its memory grew; this covers that growth to its end',
  };
}

export function suggestTime(runs: Runs): Advice {
  const longest = largest(runs, ({ elapsed }) => elapsed);
  const killed = runs.filter(({ state }) => state === 'timeout');
  const fatalLimit = largest(killed, ({ timeLimit, elapsed }) => timeLimit ?? elapsed);
  // The reason names whatever set the figure.
  if (killed.length > 0 && fatalLimit * MARGIN_AFTER_KILL > longest * MARGIN) {
    return {
      flag: timeFlag(fatalLimit * MARGIN_AFTER_KILL),
      reason: `a guess: ${plural(killed.length, 'run')} timed out, so it needs more than ${formatDuration(fatalLimit)}`,
    };
  }
  const [complete, took] = [runs.filter(isComplete), formatDuration(longest)];
  if (complete.length === 0 && killed.length === 0) return { reason: `no run completed; it needs at least ${took}` };
  const flag = timeFlag(longest * MARGIN);
  if (largest(complete, ({ elapsed }) => elapsed) < longest) {
    return { flag, reason: `a guess: a run that did not complete took at least ${took}` };
  }
  const limit = runs.at(-1)?.timeLimit;
  return { flag, reason: `the longest run took ${took}${limit ? `; last asked for ${formatDuration(limit)}` : ''}` };
}

/** A run that was not killed got by with its request, however loose the bound or inflated the reading. */
function isAboveRequest(run: FinishedJob): boolean {
  return !run.outOfMemory && (run.memoryNodeBound ?? 0) > (requestPerNode(run) ?? Infinity);
}

function memoryToAskFor(run: FinishedJob): number | undefined {
  return isAboveRequest(run) ? requestPerNode(run) : (run.memoryNodeBound ?? 0) * MARGIN;
}

function memoryOfFullestRun(runs: Runs, interval: number): Advice {
  // A reading from too few samples can only be too low, so it still counts where it is the highest.
  const needed = largest(runs, memoryToAskFor);
  const decisive = runs.filter((run) => memoryToAskFor(run) === needed);
  const bound = formatBytes(largest(decisive, ({ memoryNodeBound }) => memoryNodeBound));
  const flag = memoryFlag(needed);
  if (!decisive.some(isComplete)) {
    return { flag, reason: `a guess: a run that did not complete had reached up to ${bound} on a node` };
  }
  const request = runs.map(requestPerNode).at(-1);
  const asked = request ? `; last asked for ${formatBytes(request)}` : '';
  const missed = runs.filter((run) => whyUnsampled(run, interval) !== undefined).length;
  const caveat = missed > 0 ? `; ${plural(missed, 'run')} had too few samples` : '';
  return { flag, reason: `the fullest node held up to ${bound}${asked}${caveat}` };
}

/** It needs no samples: the limit is the evidence. */
function memoryAfterKill(killed: Runs, runs: Runs, interval: number): Advice {
  const limit = largest(killed, (run) => requestPerNode(run) ?? leastOnFullestNode(run));
  const what = `${plural(killed.length, 'run')} ran out of memory`;
  if (limit === 0) return { reason: `${what}, at a limit that Slurm did not record` };
  const held = largest(killed, leastOnFullestNode);
  const afterKill = Math.max(limit * MARGIN_AFTER_KILL, held * MARGIN);
  const survivors = runs.filter(({ outOfMemory }) => !outOfMemory);
  if (largest(survivors, memoryToAskFor) > afterKill) return memoryOfFullestRun(survivors, interval);
  const passed = held * MARGIN > limit * MARGIN_AFTER_KILL ? held : limit;
  return {
    flag: memoryFlag(afterKill),
    reason: `a guess: ${what}, so it needs more than ${formatBytes(passed)} per node`,
  };
}

export function suggestMemory(runs: Runs, interval: number): Advice {
  const killed = runs.filter(({ outOfMemory }) => outOfMemory);
  if (killed.length > 0) return memoryAfterKill(killed, runs, interval);

  const sampled = runs.filter((run) => whyUnsampled(run, interval) === undefined);
  const complete = sampled.filter(isComplete);
  if (complete.length === 0) {
    const witness = runs.findLast(isComplete) ?? (sampled.length === 0 ? runs.at(-1) : undefined);
    const least = formatBytes(largest(sampled, leastOnFullestNode));
    const unsampled = witness && whyUnsampled(witness, interval);
    return { reason: unsampled ?? `no run completed; it needs at least ${least} per node` };
  }

  const above = runs.filter(isAboveRequest);
  const enough = largest(above, requestPerNode);
  if (above.length > 0 && runs.every((run) => isAboveRequest(run) || (run.memoryNodeBound ?? 0) <= enough)) {
    const [asked, most] = [enough, largest(above, ({ memoryNodeBound }) => memoryNodeBound)].map(formatBytes);
    return { reason: `no lower figure than the ${asked} asked for can be shown: a node may have held up to ${most}` };
  }

  return memoryOfFullestRun(runs, interval);
}

/** For each name that one user ran more than once or lost a run of, the most frequent first. `jobs` are in order of their end. */
export function suggest(jobs: Runs, samplingInterval: number, recall: Recall = () => undefined): Suggestion[] {
  const started = jobs.filter(({ startTime }) => startTime !== undefined);
  const suggestions: Suggestion[] = [];
  for (const [user, own] of groupBy(started, (job) => job.user)) {
    for (const [name, runs] of groupBy(own, (job) => job.name)) {
      if (runs.length < 2 && !runs.some(({ state, outOfMemory }) => state === 'timeout' || outOfMemory)) continue;
      const time = timeByForecast(runs, recall) ?? suggestTime(runs);
      const memory = memoryByForecast(runs, recall) ?? suggestMemory(runs, samplingInterval);
      suggestions.push({ user, name, runs: runs.length, time, memory });
    }
  }
  return suggestions.sort((a, b) => b.runs - a.runs);
}
